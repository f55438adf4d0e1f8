"""Is a window like a style's takes at all? Probabilities only rank the styles.

On the broad measures the window must lie near the style. Where a network has learned what sets each
style apart from anything else, it must also favour the style.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
ANY_LOG_ODDS = -1e9


@dataclass(frozen=True, eq=False)
class Novelty:
    """The test of whether a window is foreign, with limits set by held-out windows.

    A broad column with a `log_offset` above 0 is compared by ratio. `whitening` makes distance on
    the `columns` Euclidean, for all styles or for each. The rest has a row per style.
    """

    columns: np.ndarray
    log_offset: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    furthest: np.ndarray
    least_log_odds: np.ndarray

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        columns: Sequence[int],
        slack: np.ndarray,
        log_offset: np.ndarray | float = 0,
    ) -> Novelty:
        """`training` has only the broad `columns`. Each may stray by a variance of `slack` more."""
        log_offset = np.zeros(len(columns)) + log_offset
        measures, ratings = by_ratio(training.features.astype(float), log_offset), training.ratings
        slack = slack + OWN_SLACK * measures.var(axis=0)

        def geometry(rows: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
            means = style_means(measures[rows], ratings[rows])
            strays = measures[rows] - means[training.style[rows]]
            covariance = strays.T @ strays / len(strays) + np.diag(slack + 1e-9)
            whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
            return whitening, means @ whitening

        distances = np.empty(ratings.shape)
        for seen, unseen in training.splits():
            distances[unseen] = _squared_distances(measures[unseen], *geometry(seen))
        furthest = REACH * _usual(distances, ratings)
        any_log_odds = np.full(len(furthest), ANY_LOG_ODDS)
        return cls(np.array(columns), log_offset, *geometry(slice(None)), furthest, any_log_odds)

    def with_network(
        self, training: TrainingSet, held_out: np.ndarray, tolerance: float
    ) -> Novelty:
        """`held_out` are the windows' scores by an `EnsembleScorer` that never saw their takes.

        Both limits let a strangeness of `tolerance` more pass.
        """
        ratings = training.ratings
        # A style may itself resemble anything else, as random notes do, and must still be named.
        best = held_out[:, -1].max(axis=1, keepdims=True).repeat(ratings.shape[1], axis=1)
        takes = np.count_nonzero(ratings[training.first_rows], axis=0)
        least = np.minimum(-_usual(-best, ratings), 0) - LOG_ODDS_SLACK / takes
        return replace(
            self, furthest=self.furthest * np.exp(tolerance / 2), least_log_odds=least - tolerance
        )

    def at_least(self, distance: float) -> Novelty:
        return replace(self, furthest=np.maximum(self.furthest, distance**2))

    def strangeness(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Windows × styles, on about the scale of log-odds: above 0 where the test fails."""
        measures = by_ratio(features[:, self.columns], self.log_offset)
        distances = _squared_distances(measures, self.whitening, self.centres)
        beyond = 2 * np.log((distances + 1e-9) / (self.furthest + 1e-9))
        return np.maximum(beyond, self.least_log_odds - scores[:, -1])


def slack_for(measures: np.ndarray, of_anything_else: np.ndarray) -> np.ndarray:
    # A controller that the takes never moved may be touched, though not played throughout.
    return np.where(np.ptp(measures, axis=0) > 0, ELSE_SLACK, 1) * of_anything_else.var(axis=0)


def by_ratio(measures: np.ndarray, log_offset: np.ndarray) -> np.ndarray:
    """With logarithms where there is an offset, so that a step means the same anywhere."""
    return np.log(measures + log_offset, out=measures.copy(), where=log_offset > 0)


def _usual(values: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    return np.quantile(values, USUAL_SHARE, axis=0, weights=ratings, method="inverted_cdf")


def _squared_distances(
    measures: np.ndarray, whitening: np.ndarray, centres: np.ndarray
) -> np.ndarray:
    steps = measures @ whitening - centres[:, None]
    return np.vecdot(steps, steps).T
