"""Is this playing like a style's training windows at all?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.live.examples import TrainingSet


@dataclass(frozen=True, eq=False)
class OutlierTest:
    mean: np.ndarray
    inverse_deviation: np.ndarray
    limit: np.ndarray

    @classmethod
    def fit(cls, training: TrainingSet) -> OutlierTest:
        from stilema.learn.gaussian import NormalizedDistance

        model = NormalizedDistance.fit(training.features[:, :13], training.ratings, floor=0.3)
        own = model.distances(training.features[:, :13])[
            np.arange(len(training.style)), training.style
        ]
        return cls(
            model.mean,
            model.inverse_deviation,
            np.array([max(np.quantile(own, 0.98) * 1.5, 8) ** 2]),
        )

    def familiar(self, features: np.ndarray) -> np.ndarray:
        steps = (features[:, None, :13] - self.mean) * self.inverse_deviation
        return np.vecdot(steps, steps) <= self.limit
