"""Melodic lines: each voice, with its chords taken apart from the top down."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import median

import numpy as np

from stilema.music.score import Score
from stilema.theory.slices import Slices

# A line that rests longer than this many of the piece's usual notes starts afresh.
LONGEST_REST_NOTES = 3.5


@dataclass(frozen=True, eq=False)
class Lines:
    """A score's melodic lines: each note's `line`, and the rows of its neighbours there, or -1.

    `order` lists the notes line by line.
    """

    line: np.ndarray
    previous: np.ndarray
    following: np.ndarray
    order: np.ndarray

    @classmethod
    def of(cls, score: Score) -> Lines:
        heads = np.append(True, (np.diff(score.onset_quarters) != 0) | (np.diff(score.voice) != 0))
        depth = steps_since(heads)
        line = np.unique(score.voice.astype(np.int64) << 32 | depth, return_inverse=True)[1]
        order = np.argsort(line, kind="stable")
        earlier, later = order[:-1], order[1:]
        rest = score.onset_quarters[later] - score.release_quarters[earlier]
        longest = LONGEST_REST_NOTES * median(score.duration_quarters.tolist())
        joined = (line[earlier] == line[later]) & (rest < longest)
        previous, following = np.full((2, len(score)), -1)
        previous[later[joined]], following[earlier[joined]] = earlier[joined], later[joined]
        return cls(line, previous, following, order)

    def sounding(self, slices: Slices, most: int) -> np.ndarray:
        """The busiest lines × slices: the row of the note that sounds, or -1."""
        busiest = np.sort(np.argsort(-np.bincount(self.line), kind="stable")[:most])
        begun = np.full((len(busiest), len(slices.start_quarters)), -1)
        which, rows = np.nonzero(self.line == busiest[:, None])
        begun[which, slices.note_first[rows]] = rows
        latest = np.maximum.accumulate(begun, axis=1)
        return np.where(slices.note_stop[latest] > np.arange(begun.shape[1]), latest, -1)


def steps_since(flags: np.ndarray) -> np.ndarray:
    """How far each row lies after the latest flagged one, or after the first."""
    index = np.arange(len(flags))
    return index - np.maximum.accumulate(np.where(flags, index, 0))
