"""Tests of whether one style's works differ from the others', many at a time."""

import numpy as np


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction: each result bounds the chance of even one false finding among all."""
    flat = p_values.ravel()
    order = np.argsort(flat)
    corrected = np.empty(len(flat))
    corrected[order] = np.maximum.accumulate(flat[order] * np.arange(len(flat), 0, -1))
    return np.minimum(corrected, 1).reshape(p_values.shape)


def fisher_by_style(hits: np.ndarray, works: np.ndarray) -> np.ndarray:
    """Fisher's exact test (twice the lesser tail) of each style against all the others.

    `hits` is styles × features: how many of each style's `works` have each feature.
    """
    from scipy.special import gammaln

    def log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    totals, row = np.unique(hits.sum(axis=0), return_inverse=True)
    p_values = np.empty(hits.shape)
    for style, own in enumerate(works):
        possible = np.arange(own + 1)
        ways = log_choose(own, possible) + log_choose(works.sum() - own, totals[:, None] - possible)
        chance = np.exp(ways - log_choose(works.sum(), totals)[:, None])
        tails = np.minimum(chance.cumsum(axis=1), chance[:, ::-1].cumsum(axis=1)[:, ::-1])
        p_values[style] = 2 * tails[row, hits[style]]
    return np.minimum(p_values, 1)


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value of so uneven a split of the cases that were not tied."""
    from scipy.special import bdtr

    return min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)
