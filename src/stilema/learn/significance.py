"""The exact tests that go with the paper's tables."""

import numpy as np
from numpy.typing import ArrayLike

SIGNIFICANT = 0.05


def fisher_test(hits: np.ndarray, cases: np.ndarray) -> float:
    """Twice the chance of so many `hits` or more in the first of two sides, if both were alike."""
    own = np.arange(hits[0], min(hits.sum(), cases[0]) + 1)
    ways = log_choose(cases[0], own) + log_choose(cases[1], hits.sum() - own)
    return min(2 * float(np.exp(ways - log_choose(cases.sum(), hits.sum())).sum()), 1.0)


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value of so uneven a split of the cases that were not tied."""
    ways = log_choose(wins + losses, np.arange(min(wins, losses) + 1))
    return min(2 * float(np.exp(ways - (wins + losses) * np.log(2)).sum()), 1.0)


def log_choose(n: ArrayLike, k: ArrayLike) -> np.ndarray:
    n, k = np.asarray(n, int), np.asarray(k, int)
    log_factorial = np.log(np.r_[1, 1 : n.max(initial=0) + 1]).cumsum()
    return log_factorial[n] - log_factorial[k] - log_factorial[n - k]
