"""Is this playing like a style's training windows at all?

Probabilities only rank the styles, and so does the paper's distance ratio. This test measures how
far a window lies from each style on the paper's 13 features. It serves the paper's
methods, and the default method's models of extractor version 1.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from stilema.learn.gaussian import style_means
from stilema.playing.paper_features import on_even_scales
from stilema.windows.novelty import beyond
from stilema.windows.training_set import TrainingSet

# How far each feature strays between takes of any one style. A few takes would understate it.
LEAST_DEVIATION = np.array([3, 0.25, 0.2, 3, 9, 1.5, 0.35, 0.35, 1.5, 5, 0.25, 1, 1])
# A style's limit is this many times the distance within which this share of its windows lie.
MARGIN, SHARE = 1.15, 0.97
LEAST_LIMIT = 5.5


@dataclass(frozen=True, eq=False)
class OutlierTest:
    """`mean` and `unit` are styles × `columns`. A window within one unit resembles the style."""

    columns: np.ndarray
    mean: np.ndarray
    unit: np.ndarray

    @classmethod
    def fit(cls, training: TrainingSet, columns: list[int]) -> OutlierTest:
        """Set each style's limit by the distances of its held-out windows."""
        profile = on_even_scales(training.features[:, columns].astype(float))
        distance = np.empty(training.ratings.shape)
        for seen, unseen in training.splits():
            unlimited = cls._of(columns, profile[seen], training.ratings[seen])
            distance[unseen] = np.sqrt(unlimited._squared_distances(profile[unseen]))
        usual = np.quantile(
            distance, SHARE, axis=0, weights=training.ratings, method="inverted_cdf"
        )
        whole = cls._of(columns, profile, training.ratings)
        return replace(whole, unit=whole.unit * np.maximum(MARGIN * usual, LEAST_LIMIT)[:, None])

    def strangeness(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Windows × styles."""
        return beyond(self._squared_distances(on_even_scales(features[:, self.columns])), 1)

    @classmethod
    def _of(cls, columns: list[int], profile: np.ndarray, ratings: np.ndarray) -> OutlierTest:
        mean = style_means(profile, ratings)
        unit = np.sqrt(style_means(profile**2, ratings) - mean**2 + LEAST_DEVIATION**2)
        return cls(np.array(columns), mean, unit)

    def _squared_distances(self, profile: np.ndarray) -> np.ndarray:
        steps = (profile[:, None] - self.mean) / self.unit
        return np.vecdot(steps, steps)
