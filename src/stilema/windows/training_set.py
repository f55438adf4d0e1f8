"""The lessons of all takes, stacked and dealt into folds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.learn.folds import assign_folds
from stilema.learn.gaussian import style_means
from stilema.learn.method import Labels
from stilema.windows.lesson import Lesson

INNER_FOLDS = 6


class TrainingSet(NamedTuple):
    """A row per window. `take` is the number of its lesson, and `style` the best rated one.

    The rows of a take lie together: first those that are its own, in order, then varied copies.
    Each `stands_for` an equal share of the take's windows.
    """

    features: np.ndarray
    ratings: np.ndarray
    style: np.ndarray
    group: np.ndarray
    take: np.ndarray
    is_own: np.ndarray
    stands_for: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(cls, lessons: Sequence[Lesson], labels: Labels, *, seed: int) -> TrainingSet:
        """Takes rated 0 in every style are left out. A copy has the fold of what it was made of."""
        if not labels.ratings.any(axis=0).all():
            raise InputError("a style has no take rated above 0; rate one, or leave the style out")
        rated = np.flatnonzero(labels.ratings.any(axis=1))
        labels, lessons = labels.select(rated), [lessons[row] for row in rated.tolist()]
        # Among equal ratings the declared style wins.
        style = (labels.ratings + 1e-9 * np.eye(labels.style_count)[labels.style]).argmax(axis=1)
        sizes = np.array([(len(lesson.own), len(lesson.varied)) for lesson in lessons])
        own_take = np.arange(len(lessons)).repeat(sizes[:, 0])
        own_fold = _folds(Labels(style, labels.group, labels.ratings), own_take, seed)
        origin = np.concatenate(
            [
                end - size + np.r_[:size, (lesson.place * size).astype(int)]
                for lesson, size, end in zip(
                    lessons, sizes[:, 0], sizes[:, 0].cumsum(), strict=True
                )
            ]
        )
        take = own_take[origin]
        return cls(
            np.ascontiguousarray(np.concatenate([t for o in lessons for t in (o.own, o.varied)])),
            labels.ratings[take],
            style[take],
            labels.group[take],
            rated[take],
            np.tile([True, False], len(lessons)).repeat(sizes.ravel()),
            ([lesson.window_count for lesson in lessons] / sizes.sum(axis=1))[take],
            own_fold[origin],
        )

    @property
    def first_rows(self) -> np.ndarray:
        """Where each take begins."""
        return np.flatnonzero(np.diff(self.take, prepend=-1))

    @property
    def style_means(self) -> np.ndarray:
        """Styles × features."""
        return style_means(self.features, self.ratings.astype(np.float32))

    def select(self, rows: np.ndarray) -> TrainingSet:
        return TrainingSet(*(column[rows] for column in self))

    def splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of the training and the test rows of each fold. Training never lacks a style."""
        for fold in np.unique(self.fold):
            test = self.fold == fold
            lacking = ~self.ratings[~test].any(axis=0)
            yield ~test | self.ratings[:, lacking].any(axis=1), test


def _folds(labels: Labels, take: np.ndarray, seed: int) -> np.ndarray:
    """A fold per window, and no more folds than most styles have groups."""
    styles = np.unique(labels.style)
    groups = [len(np.unique(labels.group[labels.style == one])) for one in styles]
    count = min(max(math.ceil(np.median(groups)), 2), INNER_FOLDS)
    fold = assign_folds(labels, count=count, seed=seed)[take]
    for rows in (np.flatnonzero(labels.style[take] == one) for one in styles):
        if np.ptp(fold[rows]) == 0:
            # A style with one take can only be tested on another stretch of that take.
            fold[rows] = np.arange(len(rows)) * count // len(rows)
    return fold
