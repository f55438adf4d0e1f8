"""From which probability to name a style, judged by the errors on held-out takes."""

from __future__ import annotations

import numpy as np

MOST_WRONG = 0.1
CANDIDATES = np.arange(50, 100) / 100
# What holds for only the few most confident cases is luck.
LEAST_NAMED = 0.04
# Only half the errors are allowed where the held-out error rate has this standard error. Fewer
# groups than this are mostly tested on stretches of their takes, which count too.
VAGUE, LEAST_GROUPS = 0.06, 16
# With one take a style, what is held out is another stretch of the same take, and flatters. Then
# the log-odds must reach this share of those of a clear case. It wanes with the number of takes.
CLEAR_SHARE, CLEAR_QUANTILE = 0.4, 0.9


def threshold_from_errors(
    probabilities: np.ndarray,
    is_wrong: np.ndarray,
    weights: np.ndarray,
    group: np.ndarray,
    *,
    groups_per_style: float,
) -> float:
    """The lowest threshold at which at most a tenth of the names are wrong; 1 if there is none.

    `probabilities` are those of each case's likeliest style, calibrated on these same errors. The
    cases of a `group` err together, so a count of the errors above a threshold is noisy. The rate
    that the probabilities imply decides, and the count can overrule it by a standard error.
    """
    group = np.unique(group, return_inverse=True)[1]
    named, wrong = np.zeros((2, group.max() + 1, len(CANDIDATES)))
    reached = (probabilities[:, None] >= CANDIDATES) * weights[:, None]
    np.add.at(named, group, reached)
    np.add.at(wrong, group[is_wrong], reached[is_wrong])
    total = named.sum(axis=0) + 1e-12
    counted, implied = wrong.sum(axis=0) / total, (1 - probabilities) @ reached / total
    standard_error = np.linalg.norm(wrong - counted * named, axis=0) / total
    overall = np.average(is_wrong, weights=weights)
    variance = overall * (1 - overall) / max(len(named), LEAST_GROUPS)
    allowed = MOST_WRONG / (1 + variance / VAGUE**2)
    clear = np.quantile(probabilities, CLEAR_QUANTILE)
    is_safe = (
        (implied <= allowed)
        & (counted - standard_error <= MOST_WRONG)
        & (total >= LEAST_NAMED * weights.sum())
        & (log_odds(CANDIDATES) >= log_odds(clear) * CLEAR_SHARE / groups_per_style**0.5)
    )
    return float(CANDIDATES[is_safe].min(initial=1))


def log_odds(probability: np.ndarray | float) -> np.ndarray:
    probability = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(probability / (1 - probability))
