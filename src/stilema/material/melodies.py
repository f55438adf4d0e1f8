"""The melodic lines of many scores, end to end in one table, to be searched all at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, Score

CHORD_LINES = 6


@dataclass(frozen=True, eq=False)
class Melodies:
    """A table of notes, line after line. A line is a voice, or one tier of its chords from the top.

    `piece` and `row` say which note of which score each is. `step` counts lines and spaces of the
    staff. `opens` marks the first note of a line.
    """

    piece: np.ndarray
    row: np.ndarray
    pitch: np.ndarray
    step: np.ndarray
    onset_quarters: np.ndarray
    duration_quarters: np.ndarray
    opens: np.ndarray

    @classmethod
    def of(cls, scores: Sequence[Score]) -> Melodies:
        onset, duration, pitch, spelling, voice = (
            np.concatenate([getattr(score, name) for score in scores])
            for name in ("onset_quarters", "duration_quarters", "pitch", "spelling", "voice")
        )
        sizes = np.array([len(score) for score in scores], np.int32)
        piece = np.repeat(np.arange(len(scores), dtype=np.int32), sizes)
        # With 16 bits, the sort takes linear time.
        tier = voice.astype(np.uint16) * CHORD_LINES
        below = np.flatnonzero(~(_changes(onset) | _changes(voice) | _changes(piece)))
        for _ in range(CHORD_LINES - 1):
            tier[below] += 1
            below = below[1:][np.diff(below) == 1]
        order = np.argsort(tier, kind="stable")
        piece = piece[order]
        return cls(
            piece,
            order - (np.cumsum(sizes) - sizes)[piece],
            pitch[order],
            ((7 * pitch - spelling) // 12)[order],
            onset[order],
            duration[order],
            _changes(piece) | _changes(tier[order]),
        )

    def __len__(self) -> int:
        return len(self.pitch)

    @cached_property
    def line(self) -> np.ndarray:
        return np.cumsum(self.opens, dtype=np.int32) - 1

    @cached_property
    def release_quarters(self) -> np.ndarray:
        return self.onset_quarters + self.duration_quarters

    @cached_property
    def log_duration(self) -> np.ndarray:
        return np.log2(self.duration_quarters.clip(TOLERANCE_QUARTERS))

    @cached_property
    def enters(self) -> np.ndarray:
        """Whether each note begins a phrase: its line, or anew after a rest."""
        rests = self.onset_quarters - np.roll(self.release_quarters, 1)
        return self.opens | (rests > TOLERANCE_QUARTERS)

    def select(self, notes: np.ndarray) -> Melodies:
        return Melodies(*(getattr(self, column.name)[notes] for column in fields(self)))

    @property
    def is_new(self) -> np.ndarray:
        """Whether each note is more than the one before it, struck again."""
        return self.enters | _changes(self.step)

    def without_repeats(self) -> Melodies:
        """With repeated notes tied, since another text breaks them up differently."""
        kept = np.flatnonzero(self.is_new)
        release = self.release_quarters[np.r_[kept[1:], len(self)] - 1]
        return replace(self.select(kept), duration_quarters=release - self.onset_quarters[kept])


def spans(first: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of every span, after the row of its span."""
    span = np.repeat(np.arange(len(count)), count)
    return span, (first - np.cumsum(count) + count)[span] + np.arange(len(span))


def _changes(column: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], column[1:] != column[:-1]])
