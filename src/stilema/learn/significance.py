"""Tests of whether one style's works differ from the others', many at a time.

Importing SciPy's tests would take longer than all the rest of a chorale's report.
"""

import math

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
    totals, row = np.unique(hits.sum(axis=0), return_inverse=True)
    p_values = np.empty(hits.shape)
    for style, own in enumerate(works):
        possible = np.arange(own + 1)
        ways = _log_choose(own, possible) + _log_choose(
            works.sum() - own, totals[:, None] - possible
        )
        chance = np.exp(ways - _log_choose(works.sum(), totals)[:, None])
        tails = np.minimum(chance.cumsum(axis=1), chance[:, ::-1].cumsum(axis=1)[:, ::-1])
        p_values[style] = 2 * tails[row, hits[style]]
    return np.minimum(p_values, 1)


def mann_whitney(own: np.ndarray, others: np.ndarray) -> float:
    """The two-sided p-value by the normal curve, corrected for ties and for continuity.

    Where one side is small and most values tie, that curve is far too bold. So the result is never
    less than twice the chance of drawing these very values.
    """
    _, place, ties = np.unique(np.r_[own, others], return_inverse=True, return_counts=True)
    ranks, count = (ties.cumsum() - (ties - 1) / 2)[place], len(place)
    excess = abs(ranks[: len(own)].sum() - len(own) * (count + 1) / 2) - 0.5
    if excess <= 0:
        return 1.0
    normal = math.erfc(excess / math.sqrt(2 * len(own) * len(others) * ranks.var(ddof=1) / count))
    drawn = np.bincount(place[: len(own)], minlength=len(ties))
    ways = math.prod(map(math.comb, ties.tolist(), drawn.tolist()))
    return min(max(normal, 2 * ways / math.comb(count, len(own))), 1.0)


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value of so uneven a split of the cases that were not tied."""
    ways = _log_choose(wins + losses, np.arange(min(wins, losses) + 1))
    return min(2 * float(np.exp(ways - (wins + losses) * math.log(2)).sum()), 1.0)


def _log_choose(n: int, k: np.ndarray) -> np.ndarray:
    """Minus infinity where there is no way to choose `k` of `n`."""
    log_factorial, within = np.log(np.r_[1, 1 : n + 1]).cumsum(), k.clip(0, n)
    ways = log_factorial[n] - log_factorial[within] - log_factorial[n - within]
    return np.where(k == within, ways, -np.inf)
