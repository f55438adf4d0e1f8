"""Classifiers that know each style by its mean and spread.

`membership` is cases × styles: how much each case counts as an example of each style.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

# A feature that never varies within a style gets this share of its spread over all styles.
DEVIATION_FLOOR = 0.1


def style_means(features: np.ndarray, membership: np.ndarray) -> np.ndarray:
    return membership.T @ features / membership.sum(axis=0)[:, None]


def inverse_spread(features: np.ndarray) -> np.ndarray:
    """One over each feature's deviation, or 0 for one that never varies and so tells nothing."""
    spread = features.std(axis=0, dtype=np.float64)
    return np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0)


@dataclass(frozen=True, eq=False)
class NormalizedDistance:
    """Dannenberg, Thom and Watson's Bayesian rule: the least distance in standard deviations.

    Unlike Gaussian naive Bayes it has no term for the logarithm of the variance.
    """

    mean: np.ndarray
    inverse_deviation: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, membership: np.ndarray) -> NormalizedDistance:
        mean = style_means(features, membership)
        deviation = np.sqrt(np.abs(style_means(features**2, membership) - mean**2))
        scale = inverse_spread(features)
        return cls(mean, scale / np.maximum(deviation * scale, DEVIATION_FLOOR))

    def distances(self, features: np.ndarray) -> np.ndarray:
        """Cases × styles."""
        steps = (features[:, None] - self.mean) * self.inverse_deviation
        return np.sqrt(np.vecdot(steps, steps))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Negative log distances, so that a difference of scores is a ratio of distances."""
        return -np.log(self.distances(features) + 1e-3)


@dataclass(frozen=True, eq=False)
class LinearDiscriminant:
    """Rubine's classifier: style means, one pooled covariance and equal priors."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, membership: np.ndarray) -> LinearDiscriminant:
        scale = inverse_spread(features)
        centre = features.mean(axis=0)
        scaled = (features - centre) * scale
        mean = style_means(scaled, membership)
        scatter = (scaled.T * membership.sum(axis=1)) @ scaled
        scatter -= (mean.T * membership.sum(axis=0)) @ mean
        # Without bends, pitch repeats key number, and the covariance alone has no inverse.
        covariance = scatter / membership.sum() + 1e-4 * np.eye(len(scale))
        weights = np.linalg.solve(covariance, mean.T)
        bias = -np.vecdot(mean, weights.T) / 2
        weights *= scale[:, None]
        return cls(weights, bias - centre @ weights)

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Minus the logarithm of how far each discriminant is behind the best.

        The order is the same, but the huge values of a few odd cases cannot spoil calibration.
        """
        values = features @ self.weights + self.bias
        return -np.log1p(values.max(axis=1, keepdims=True) - values)
