"""A linear discriminant among the candidates, on what sets whole works apart from the background.

A work is its residual and its manner, each of unit length. With few works, a candidate's weights
are simply their mean. With more, the directions in which one candidate's works scatter count less.
See Friedman, "Regularized Discriminant Analysis" (1989).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.attribution.background import Background, Profile
from stilema.learn.folds import even_sample
from stilema.learn.method import ArrayLearner, Labels

# The manner's weight beside the residual's, for one work a style. It falls with this power of their
# number, as the mean of the residuals comes out of its noise.
MANNER_WEIGHT, MANNER_DECAY = 0.12, 0.2
# Added to the scatter in every direction. A work's own squared length is about 1.
SHRINKAGE = 0.2
# The cost is cubic in the works that the scatter is measured on.
SCATTER_WORKS = 250


@dataclass(frozen=True, eq=False)
class Discriminant(ArrayLearner):
    """A regularized linear discriminant.

    `residuals` is patterns × samples × styles, and `manners` is axes × samples × styles.

    Each sample is a set of training works.
    """

    background: Background
    residuals: np.ndarray
    manners: np.ndarray

    @classmethod
    def fit(
        cls,
        background: Background,
        profiles: Sequence[Profile],
        labels: Labels,
        members: np.ndarray,
    ) -> Discriminant:
        """`members` is samples × works: whether each work is in each sample."""
        style, styles = labels.style, labels.style_count
        own = members[:, None] & (style == np.arange(styles)[:, None])
        means = np.concatenate(own / own.sum(axis=2, keepdims=True))
        works = even_sample(style, np.ones(len(style)), SCATTER_WORKS)
        # The weights lie in the span of the means and these works, so all is solved there.
        mixtures = np.r_[means, works[:, None] == np.arange(len(style))]
        residuals = background.residuals(profiles, mixtures)
        manners = mixtures @ np.array([one.manner for one in profiles])
        manner_weight = MANNER_WEIGHT / np.median(np.bincount(style)) ** MANNER_DECAY
        gram = residuals @ residuals.T + manner_weight * manners @ manners.T
        basis, solutions = np.eye(len(gram)), []
        for sample, member in enumerate(members[:, works]):
            mean = basis[sample * styles : (sample + 1) * styles]
            deviations = basis[len(means) :][member] - mean[style[works[member]]]
            along = deviations @ gram
            scatter = along @ deviations.T + SHRINKAGE * np.eye(len(along))
            weights = mean - np.linalg.solve(scatter, along @ mean.T).T @ deviations
            # The mean of few works is long because it is noisy, which must not pass for strength.
            solutions.append(weights / np.mean(np.sum(weights @ gram * weights, axis=1)) ** 0.75)
        solved = np.concatenate(solutions).T.astype(np.float32)
        shape = (-1, len(members), styles)
        return cls(
            background,
            (residuals.T @ solved).reshape(shape).astype(np.float16),
            (manner_weight * manners.T @ solved).reshape(shape).astype(np.float32),
        )

    def scores(self, piece: Profile) -> np.ndarray:
        """Samples × styles."""
        residual = piece.values @ self._residuals.take(piece.columns, axis=0) - self._mean_scores
        residual = residual.reshape(self.manners.shape[1:]) / piece.residual_length
        return residual + self.manners.T.dot(piece.manner).T - self._cohort_mean / 2

    def by_pattern(self, piece: Profile) -> np.ndarray:
        """The piece's columns × styles: what each pattern adds to the first sample's scores."""
        by_manner = self.background.manner_slopes(piece, self.manners[:, 0])
        by_residual = self.residuals[piece.columns, 0] / np.float32(piece.residual_length)
        return (by_residual + by_manner) * piece.values[:, None]

    @cached_property
    def _residuals(self) -> np.ndarray:
        return self.residuals.reshape(len(self.residuals), -1).astype(np.float32)

    @cached_property
    def _mean_scores(self) -> np.ndarray:
        return self.background.mean @ self._residuals

    @cached_property
    def _cohort_mean(self) -> np.ndarray:
        """A manner that many share is near to most pieces, and would win too many."""
        return self.background.cohort_mean(np.moveaxis(self.manners, 0, -1))
