"""Takes as tables of window features, and the part of them that a learner is shown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class WindowTable(NamedTuple):
    """One take as a table of windows × features, with where each window starts.

    `music` is the take itself, and `extras` whatever else its kind keeps of it.
    """

    start_seconds: np.ndarray
    features: np.ndarray
    music: Any = None
    extras: Any = None


class Allowance(NamedTuple):
    """How many rows of each sort a take's `Lesson` may have, and the `seed` of its copies."""

    own: int
    varied: int
    spoiled: int
    seed: tuple[int, int]


class Copies(NamedTuple):
    """Windows of altered copies of a take. `varied` ones are in its style, `spoiled` ones in none.

    `place` says where in the take each varied one lies, from 0 up to 1.
    """

    place: np.ndarray
    varied: np.ndarray
    spoiled: np.ndarray


class Lesson(NamedTuple):
    """Rows of features from one take: some of its `own` windows, and then as in `Copies`.

    It has `window_count` windows in all, which fill `busy_share` of its time.
    """

    own: np.ndarray
    window_count: int
    busy_share: float
    place: np.ndarray
    varied: np.ndarray
    spoiled: np.ndarray

    @classmethod
    def of(cls, example: WindowTable, hop_seconds: float, copies: Copies | None = None) -> Lesson:
        table = example.features
        busy_share = min(len(table) / (np.ptp(example.start_seconds) / hop_seconds + 1), 1)
        copies = copies or Copies(np.zeros(0), table[:0], table[:0])
        return cls(table, len(table), round(float(busy_share), 2), *copies)

    def thinned(self, own: int, varied: int, *, run: int) -> Lesson:
        """At most so many rows of each sort. Own windows stay together in runs of `run`."""
        kept = _spread(len(self.varied), varied, 1)
        rows = _spread(len(self.own), own, run)
        return self._replace(own=self.own[rows], place=self.place[kept], varied=self.varied[kept])


def shared_out(counts: Sequence[int], most: float) -> list[int]:
    """How many rows of each take to keep. Neighbours overlap, so long takes lose little."""
    count = np.array(counts)
    if count.sum() > most:
        share = np.sqrt(count) / np.sqrt(count).sum()
        count = np.minimum(count, np.ceil(most * share).astype(int))
    return count.tolist()


def thinned(lessons: Sequence[Lesson], own: int, varied: int, *, run: int) -> list[Lesson]:
    """The lessons, with about so many rows of each sort in all."""
    owns = shared_out([len(lesson.own) for lesson in lessons], own)
    copies = shared_out([len(lesson.varied) for lesson in lessons], varied)
    return [a.thinned(b, c, run=run) for a, b, c in zip(lessons, owns, copies, strict=True)]


def _spread(count: int, most: int, run: int) -> np.ndarray | slice:
    if count <= most:
        return slice(None)
    rows = np.arange(most)
    return rows + rows // run * run * (count - most) // most
