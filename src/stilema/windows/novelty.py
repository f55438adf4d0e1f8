"""Is a window like a style's takes at all? Probabilities only rank the styles.

Two tests must both pass. The network, which has learned what sets each style apart from the others
and from anything else, must favour the style over anything else. And on the broad measures the
window must lie near the style, which catches what the network was never shown.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stilema.learn.gaussian import style_means
from stilema.windows.training_set import TrainingSet

# The limits are set by this share of a style's held-out windows.
USUAL_SHARE = 0.95
# Few takes show little of a style's range, so log-odds may be lower by this over their number.
LOG_ODDS_SLACK = 0.4
# How many times their squared distance a window may lie from the style.
REACH = 2.0
# Each measure may stray by these shares of its variance in the takes and in anything else.
OWN_SLACK, ELSE_SLACK = 0.1, 0.01


@dataclass(frozen=True, eq=False)
class Novelty:
    """`whitening` makes distance on the broad `columns` Euclidean. The rest has a row per style."""

    columns: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    furthest: np.ndarray
    least_log_odds: np.ndarray

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        held_out: np.ndarray,
        else_variance: np.ndarray,
        broad: Sequence[int],
    ) -> Novelty:
        """`training` has only the `broad` columns, and `else_variance` is theirs in anything else.

        `held_out` are its windows' scores by an `EnsembleScorer` that never saw their takes.
        """
        columns = np.array(broad)
        measures, ratings = training.features.astype(float), training.ratings
        # A controller that the takes never moved may be touched, though not played throughout.
        share = np.where(np.ptp(measures, axis=0) > 0, ELSE_SLACK, 1)
        slack = OWN_SLACK * measures.var(axis=0) + share * else_variance

        def geometry(rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
            means = style_means(measures[rows], ratings[rows])
            strays = measures[rows] - means[training.style[rows]]
            covariance = strays.T @ strays / len(strays) + np.diag(slack + 1e-9)
            whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
            return whitening, means @ whitening

        def usual(values: np.ndarray) -> np.ndarray:
            return np.quantile(values, USUAL_SHARE, axis=0, weights=ratings, method="inverted_cdf")

        distances = np.empty(ratings.shape)
        for seen, unseen in training.splits():
            distances[unseen] = _squared_distances(measures[unseen], *geometry(seen))
        # A style may itself resemble anything else, as random notes do, and must still be named.
        best = held_out[:, -1].max(axis=1, keepdims=True).repeat(ratings.shape[1], axis=1)
        takes = np.count_nonzero(ratings[training.first_rows], axis=0)
        least_log_odds = np.minimum(-usual(-best), 0) - LOG_ODDS_SLACK / takes
        return cls(columns, *geometry(slice(None)), REACH * usual(distances), least_log_odds)

    def strangeness(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Windows × styles: by how much the worse of the two tests fails."""
        distances = _squared_distances(features[:, self.columns], self.whitening, self.centres)
        return np.maximum(beyond(distances, self.furthest), self.least_log_odds - scores[:, -1])


def beyond(squared_distances: np.ndarray, limits: np.ndarray | float) -> np.ndarray:
    """How far they lie beyond their limits, on about the scale of log-odds."""
    return 2 * np.log((squared_distances + 1e-9) / (limits + 1e-9))


def _squared_distances(
    measures: np.ndarray, whitening: np.ndarray, centres: np.ndarray
) -> np.ndarray:
    steps = (measures @ whitening)[:, None] - centres
    return np.vecdot(steps, steps)
