"""What every search for a habit needs to know of a piece's voices, and what it gives back."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, row_at
from stilema.theory.harmony import Harmony
from stilema.theory.lines import Lines

MOST_LINES = 8
# Stands for the interval into a first note in a phrase or after a rest, and out of a last.
NO_MOTION = 99
ON_BEAT, ON_DOWNBEAT = 2, 4
WAIT_BEATS = 2
MODAL, TONAL = "modal", "tonal"


class Habit(NamedTuple):
    """A named habit, and its occurrences in one piece.

    `name` is a plural noun, which `meaning` defines. `notes` is occurrences × any width: rows of
    the score, or -1. The first note of an occurrence gives its place. A habit is measured `among`
    so many `chances`, and is only spoken of in its `idiom`, if it has one.
    """

    family: str
    name: str
    meaning: str
    notes: np.ndarray
    chances: int
    among: str = "notes"
    idiom: str | None = None

    @property
    def words(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]}: {self.meaning}"


class Voicing:
    """A piece's voices as columns by note, with one more row at the end that the row -1 reaches.

    `degree` counts lines and spaces, `into` and `out` are the steps to a note and from it, and
    `before` and `after` are its neighbours in the voice, within its `phrase` and with no rest
    between. `entries` are the notes that follow a rest.
    """

    def __init__(self, harmony: Harmony) -> None:
        score, slices = harmony.score, harmony.slices
        self.harmony, self.score, self.slices = harmony, score, slices
        self.rows, self.lines = np.arange(len(score)), Lines.of(score)
        self.pitch = np.append(score.pitch.astype(int), 0)
        self.onset = np.append(score.onset_quarters, np.inf)
        self.length = np.append(score.duration_quarters, np.nan)
        self.first = np.append(slices.note_first, -1)
        sharps = (score.spelling.astype(int) + 1) // 7
        self.degree = np.append((score.pitch - sharps) // 12 * 7 + score.spelling * 4 % 7, 0)
        self.phrase = np.append(row_at(_phrase_starts(harmony), score.onset_quarters), -2)
        previous = self.lines.previous
        joined = score.release_quarters[previous] + TOLERANCE_QUARTERS >= score.onset_quarters
        self.entries = self.rows[~joined | (previous < 0)]
        joined &= self.phrase[previous] == self.phrase[:-1]
        self.before, self.after = np.full((2, len(score) + 1), -1)
        self.before[self.rows[joined]] = previous[joined]
        self.after[previous[joined]] = self.rows[joined]
        self.into = np.where(self.before < 0, NO_MOTION, self.degree - self.degree[self.before])
        self.out = self.into[self.after]
        self.slice_weight = self._weights(slices.start_quarters)
        self.weight = self.slice_weight[self.first]
        self.pulse = np.append(harmony.beats.length_quarters[harmony.note_beat], 1)

    def _weights(self, quarters: np.ndarray) -> np.ndarray:
        """4 on a downbeat, 3 on another stress, 2 on a beat, 1 halfway through it, or else 0."""
        beats = self.harmony.beats
        beat = beats.index_at(quarters)
        part = (quarters - beats.onset_quarters[beat]) / beats.length_quarters[beat]
        on_beat = ON_BEAT + beats.stressed[beat].astype(int) + beats.downbeat[beat]
        return np.where(np.abs(part) < 1e-3, on_beat, np.abs(part - 0.5) < 1e-3)

    @cached_property
    def sounding(self) -> np.ndarray:
        return self.lines.sounding(self.slices, MOST_LINES)

    @cached_property
    def struck(self) -> np.ndarray:
        """Lines × slices: whether a note begins."""
        return self.first[self.sounding] == np.arange(self.sounding.shape[1])

    @cached_property
    def attacks(self) -> np.ndarray:
        """The slices in which a note begins."""
        return np.flatnonzero(self.struck.any(axis=0))

    @cached_property
    def attack_phrase(self) -> np.ndarray:
        return self.phrase[self.sounding[:, self.attacks].max(axis=0)]

    @cached_property
    def lowest(self) -> np.ndarray:
        """The row of each slice's lowest note, or -1."""
        return self._extreme(1)

    @cached_property
    def highest(self) -> np.ndarray:
        return self._extreme(-1)

    def _extreme(self, sign: int) -> np.ndarray:
        # Of two voices in unison, the lower on the page is the bass.
        sounding = self.sounding[::-sign]
        line = np.where(sounding < 0, 999, sign * self.pitch[sounding]).argmin(axis=0)
        return sounding[line, np.arange(len(line))]

    def onward(self, starts: np.ndarray, count: int, *, over_rests: bool = False) -> np.ndarray:
        """Starts × `count`: each of these notes and those that follow it in its phrase."""
        following = np.append(self.lines.following, -1) if over_rests else self.after
        following = np.where(self.phrase[following] == self.phrase, following, -1)
        columns = [starts]
        for _ in range(count - 1):
            columns.append(following[columns[-1]])
        return np.column_stack(columns)

    def runs(self, flags: np.ndarray, length: int) -> np.ndarray:
        """Runs × `length`: the first `attacks` of each run of flagged ones within a phrase."""
        goes_on = np.append(False, flags[:-1] & (np.diff(self.attack_phrase) == 0))
        starts = np.flatnonzero(flags & ~goes_on)
        lengths = np.add.reduceat(flags, starts)
        return starts[lengths >= length, None] + np.arange(length)

    def chords(self, slice_rows: np.ndarray) -> np.ndarray:
        """The notes of each slice, or of each row of slices. The latest comes first."""
        notes = self.sounding.T[slice_rows]
        return -np.sort(-notes.reshape(len(notes), int(np.prod(notes.shape[1:]))), axis=1)


def _phrase_starts(harmony: Harmony) -> np.ndarray:
    """The times at which the music goes on after a fermata, a movement, or a phrase's last chord.

    An inferred end counts only where all voices wait, longer than on the next chord, and breathe.
    """
    score, beats, bars = harmony.score, harmony.beats, harmony.score.bars
    times, first = np.unique(score.onset_quarters, return_index=True)
    gaps = np.diff(times, append=score.end_quarters)
    pulse = beats.length_quarters[harmony.phrase_ends]
    last = row_at(times, beats.onset_quarters[harmony.phrase_ends] + pulse / 2)
    last = last[(gaps[last] >= WAIT_BEATS * pulse) & (last < len(times) - 1)]
    all_end = np.maximum.accumulate(score.release_quarters)[first[last + 1] - 1]
    waits = last[(gaps[last] > gaps[last + 1]) & (all_end < times[last + 1] + TOLERANCE_QUARTERS)]
    movements = bars.start_quarters[1:][np.diff(bars.movement) > 0]
    return np.sort(np.r_[score.release_quarters[score.fermata], movements, times[waits + 1]])
