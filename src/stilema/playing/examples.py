"""Performances as tables of window features, and those tables stacked for training."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.learn.folds import assign_folds
from stilema.learn.method import Labels
from stilema.music.performance import Performance
from stilema.playing.windows import MICROSECONDS, Windows, cut, window_starts

# Long files are described a batch at a time, which bounds the memory and keeps time linear.
BATCH_WINDOWS = 200
INNER_FOLDS = 6


class Example(NamedTuple):
    """One performance: where each window starts, and windows × features."""

    start_seconds: np.ndarray
    features: np.ndarray


def describe(
    performance: Performance,
    features: Callable[[Windows], np.ndarray],
    *,
    window_seconds: float,
    hop_seconds: float,
) -> Example:
    start = window_starts(performance, window_seconds=window_seconds, hop_seconds=hop_seconds)
    if not len(start):
        raise InputError("no note begins in the part that is kept; play the take again")
    batches = []
    for at in range(0, len(start), BATCH_WINDOWS):
        batch, nearby = start[at : at + BATCH_WINDOWS], performance
        if len(batch) < len(start):
            first, last = batch[[0, -1]] / MICROSECONDS
            nearby = performance.between(first - 1, last + window_seconds + 1)
        batches.append(features(cut(nearby, batch, window_seconds=window_seconds)))
    return Example(start / MICROSECONDS, np.concatenate(batches))


class TrainingSet(NamedTuple):
    """A row per window. `take` numbers the examples from 0, and `style` is the best rated one.

    Where long takes were thinned, a window `stands_for` more than itself.
    """

    features: np.ndarray
    ratings: np.ndarray
    style: np.ndarray
    take: np.ndarray
    stands_for: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(
        cls, examples: Sequence[Example], labels: Labels, *, most_windows: float, seed: int
    ) -> TrainingSet:
        """Stack the examples, but for those rated 0 in every style, and deal them into folds."""
        if not labels.ratings.any(axis=0).all():
            raise InputError("a style has no take rated above 0; rate one, or leave the style out")
        rated = np.flatnonzero(labels.ratings.any(axis=1))
        labels, tables = labels.select(rated), [examples[row].features for row in rated.tolist()]
        # Among equal ratings the declared style wins.
        style = (labels.ratings + 1e-9 * np.eye(labels.style_count)[labels.style]).argmax(axis=1)
        count = np.array([len(table) for table in tables])
        kept = _thinned(count, most_windows)
        features = np.concatenate(
            [t[np.arange(n) * len(t) // n] for t, n in zip(tables, kept, strict=True)]
        )
        take = np.arange(len(rated)).repeat(kept)
        fold = _folds(Labels(style, labels.group, labels.ratings), take, seed)
        return cls(features, labels.ratings[take], style[take], take, (count / kept)[take], fold)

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
