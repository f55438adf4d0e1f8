"""Takes as tables of window features, and those tables stacked for training."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.learn.folds import assign_folds
from stilema.learn.gaussian import style_means
from stilema.learn.method import Labels

INNER_FOLDS = 6


class Example(NamedTuple):
    """One take: where each window starts, and windows × features.

    `source` is whatever its kind needs to make altered copies of it.
    """

    start_seconds: np.ndarray
    features: np.ndarray
    source: Any = None


# Gives about so many windows of altered copies of an example: where in it each lies, from 0 up to
# 1, and windows × features.
Alter = Callable[[Example, int], tuple[np.ndarray, np.ndarray]]


class TrainingSet(NamedTuple):
    """A row per window. `take` numbers the examples from 0, and `style` is the best rated one.

    The rows of a take lie together, and each `stands_for` an equal share of its windows.
    """

    features: np.ndarray
    ratings: np.ndarray
    style: np.ndarray
    group: np.ndarray
    take: np.ndarray
    stands_for: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(
        cls,
        examples: Sequence[Example],
        labels: Labels,
        *,
        seed: int,
        most_windows: float = math.inf,
        alter: Alter | None = None,
        altered_windows: int = 0,
    ) -> TrainingSet:
        """Stack the examples, but for those rated 0 in every style, and deal them into folds.

        A window of an altered copy goes into the fold of the stretch that it was made from.
        """
        if not labels.ratings.any(axis=0).all():
            raise InputError("a style has no take rated above 0; rate one, or leave the style out")
        rated = np.flatnonzero(labels.ratings.any(axis=1))
        labels, examples = labels.select(rated), [examples[row] for row in rated.tolist()]
        # Among equal ratings the declared style wins.
        style = (labels.ratings + 1e-9 * np.eye(labels.style_count)[labels.style]).argmax(axis=1)
        count = np.array([len(example.features) for example in examples])
        kept = _thinned(count, most_windows)
        ends = kept.cumsum()
        own_take = np.arange(len(rated)).repeat(kept)
        own_fold = _folds(Labels(style, labels.group, labels.ratings), own_take, seed)
        wanted = np.ceil(altered_windows * kept / ends[-1]).astype(int)
        # Stacking the tables afterwards would need twice the memory.
        features = np.empty_like(
            examples[0].features,
            shape=(ends[-1] + wanted.sum(), examples[0].features.shape[1]),
            order="C",
        )
        origin: list[int] = []
        for example, size, end, more in zip(examples, kept, ends, wanted.tolist(), strict=True):
            rows = np.arange(size)
            parts = [(rows, example.features[rows * len(example.features) // size])]
            if alter:
                place, table = alter(example, more)
                chosen = np.linspace(0, len(place) - 1, min(more, len(place))).astype(int)
                parts.append(((place[chosen] * size).astype(int), table[chosen]))
            for rows, table in parts:
                features[len(origin) : len(origin) + len(rows)] = table
                origin += (end - size + rows).tolist()
        take = own_take[origin]
        return cls(
            features[: len(origin)],
            labels.ratings[take],
            style[take],
            labels.group[take],
            take,
            (count / np.bincount(take))[take],
            own_fold[origin],
        )

    @property
    def first_rows(self) -> np.ndarray:
        """Where each take begins."""
        return np.flatnonzero(np.diff(self.take, prepend=-1))

    @property
    def group_counts(self) -> np.ndarray:
        """For each style, how many takes it has that do not belong together."""
        return np.array([len(np.unique(self.group[rated > 0])) for rated in self.ratings.T])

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


def _thinned(count: np.ndarray, most_windows: float) -> np.ndarray:
    """How many windows to keep of each take. Neighbours overlap, so long takes lose little."""
    if count.sum() <= most_windows:
        return count
    allowance = np.ceil(np.sqrt(count) * most_windows / np.sqrt(count).sum())
    return np.minimum(count, allowance.astype(int))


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
