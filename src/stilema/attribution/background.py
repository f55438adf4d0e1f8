"""What a wide repertoire has in common, which tells a period's habits from a composer's own.

A piece is a unit vector over the repertoire's patterns. Its part along the repertoire's principal
axes is its *manner*: period, genre and scoring, for the most part. The rest is its *residual*.
Authors are compared on both, as speakers are: see Dehak and others, "Front-End Factor Analysis for
Speaker Verification" (2011), for the cosine after within-class whitening.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.learn.method import ArrayLearner
from stilema.patterns.bags import PER_NOTES, Bag, columns_in, common_keys, count_matrix
from stilema.patterns.viewpoints import viewpoint_of

AXES = 64
WORKS_PER_AXIS = 8
# 1 would give every pattern the same weight, and 0 would leave it all to the commonest.
EQUALIZING = 0.75
NEIGHBOURS = 30
_TINY = 1e-12


class Profile(NamedTuple):
    """A piece against a background: `values` in its `columns`, and `coordinates` on its axes.

    `cohort_mean` is the mean cosine of its manner to the nearest works of the background.
    """

    columns: np.ndarray
    values: np.ndarray
    coordinates: np.ndarray
    residual_length: float
    manner: np.ndarray
    cohort_mean: float
    notes: int


@dataclass(frozen=True, eq=False)
class Background(ArrayLearner):
    """The statistics of a repertoire, against which pieces are described.

    `scale`, `mean`, `rates` (per thousand notes) and `loadings` have a row per pattern.

    `whitening` gives manners in which one author's works vary alike in every direction, and
    `cohort` has the manner of each work. `notes` counts their notes. No work can be rebuilt.
    """

    vocabulary: np.ndarray
    scale: np.ndarray
    mean: np.ndarray
    rates: np.ndarray
    loadings: np.ndarray
    whitening: np.ndarray
    cohort: np.ndarray
    notes: np.ndarray

    @classmethod
    def fit(cls, bags: Sequence[Bag], author: np.ndarray) -> Background:
        """`author` numbers the author of each work."""
        from scipy.linalg import eigh

        vocabulary = common_keys(bags)
        works = np.zeros((len(bags), len(vocabulary)), np.float32)
        for work, bag in zip(works, bags, strict=True):
            columns, values = _tempered(bag, vocabulary)
            work[columns] = values
        scale = (np.einsum("wp,wp->p", works, works) / len(works)) ** (-EQUALIZING / 2)
        works *= scale
        works /= np.sqrt(np.einsum("wp,wp->w", works, works))[:, None] + _TINY
        mean = works.mean(axis=0)
        works -= mean
        count = min(AXES, max(len(works) // WORKS_PER_AXIS, 1))
        _, mixtures = eigh(works @ works.T, subset_by_index=(len(works) - count, len(works) - 1))
        axes = works.T @ mixtures
        loadings = np.rint(127 * axes / (np.abs(axes).max(axis=0) + _TINY))
        coordinates = works @ loadings @ np.linalg.pinv(loadings.T @ loadings)
        whitening = _whitening(coordinates.astype(float), author)
        counts = count_matrix(bags, vocabulary).sum(axis=0)
        notes = np.array([sum(bag.notes for bag in bags)])
        return cls(
            vocabulary,
            scale,
            mean,
            (counts * PER_NOTES / notes).astype(np.float16),
            loadings.astype(np.int8),
            whitening,
            unit(coordinates @ whitening).astype(np.float16),
            notes,
        )

    def only(self, viewpoints: Sequence[int]) -> Background:
        """What the viewpoints with these numbers see of the repertoire."""
        kept = np.isin(viewpoint_of(self.vocabulary), viewpoints)
        if kept.all():
            return self
        names = ("vocabulary", "scale", "rates", "loadings")
        # Pieces keep unit length on fewer patterns, so their mean grows.
        mean = self.mean[kept] * np.linalg.norm(self.mean) / np.linalg.norm(self.mean[kept])
        return replace(self, mean=mean, **{name: getattr(self, name)[kept] for name in names})

    def profile(self, bag: Bag) -> Profile:
        columns, values = _tempered(bag, self.vocabulary)
        values = unit(values * self.scale.take(columns))
        coordinates = values @ self.axes.take(columns, axis=0) - self._mean_coordinates
        centred = values @ (values - 2 * self.mean.take(columns)) + self.mean @ self.mean
        residual_length = float(np.sqrt(max(centred - coordinates @ coordinates, _TINY)))
        manner = unit(coordinates @ self.to_manner)
        nearest = float(self.cohort_mean(manner))
        return Profile(columns, values, coordinates, residual_length, manner, nearest, bag.notes)

    def residuals(self, profiles: Sequence[Profile], weights: np.ndarray) -> np.ndarray:
        """Sums × patterns: the pieces' unit residuals, summed by `weights` (sums × pieces)."""
        weights = (weights / [one.residual_length for one in profiles]).astype(np.float32)
        sums = weights @ np.array([one.coordinates for one in profiles]) @ -self.axes.T
        sums -= weights.sum(axis=1, keepdims=True) * self.mean
        for row, piece in zip(*np.nonzero(weights), strict=True):
            profile = profiles[piece]
            np.add.at(sums[row], profile.columns, weights[row, piece] * profile.values)
        return sums

    def manner_slopes(self, piece: Profile, directions: np.ndarray) -> np.ndarray:
        """The piece's columns × directions: how each pattern's value moves its manner that way."""
        slopes = self.axes[piece.columns] @ (self.to_manner @ directions)
        return slopes / np.linalg.norm(piece.coordinates @ self.to_manner)

    def cohort_mean(self, manners: np.ndarray, neighbours: int = NEIGHBOURS) -> np.ndarray:
        """The mean cosine of each manner to the nearest works, which a likeness must exceed."""
        return np.sort(manners @ self._cohort.T)[..., -neighbours:].mean(axis=-1)

    @cached_property
    def axes(self) -> np.ndarray:
        """Patterns × axes, orthonormal."""
        return self.loadings.astype(np.float32) @ self._straightening

    @cached_property
    def to_manner(self) -> np.ndarray:
        return (self._straightening.T @ self.whitening).astype(np.float32)

    @cached_property
    def _straightening(self) -> np.ndarray:
        """Rounding, and leaving viewpoints out, put the loadings askew."""
        loadings = self.loadings.astype(np.float32)
        power, directions = np.linalg.eigh(loadings.T @ loadings)
        return directions / np.sqrt(np.maximum(power, 1))

    @cached_property
    def _mean_coordinates(self) -> np.ndarray:
        return self.mean @ self.axes

    @cached_property
    def _cohort(self) -> np.ndarray:
        return self.cohort.astype(np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + _TINY)


def _tempered(bag: Bag, vocabulary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fourth root of each known pattern's share: that it occurs says more than how often."""
    columns = columns_in(vocabulary, bag.keys)
    return columns[columns >= 0].astype(np.int32), np.sqrt(bag.profile[columns >= 0])


def _whitening(coordinates: np.ndarray, author: np.ndarray) -> np.ndarray:
    members = np.unique(author)[:, None] == author
    means = members @ coordinates / members.sum(axis=1, keepdims=True)
    within = coordinates - members.T @ means
    # A share of the whole variance keeps this defined where each author has one work.
    scatter = within.T @ within + np.diag(0.01 * (coordinates**2).sum(axis=0) + _TINY**2)
    return np.linalg.inv(np.linalg.cholesky(scatter)).T
