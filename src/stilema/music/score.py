"""A written piece as a table of notes.

Conventions: time is in quarter notes from the start of the piece. Ties are merged, repeats are
read once as written, grace notes are left out and pitch is the sounding MIDI key. Spelling is a
place on the line of fifths (F = -1, C = 0, G = 1, F♯ = 6). Voices and staves count from 0 at the
top of the page.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from stilema.errors import InputError, blaming
from stilema.music.columns import checked_column
from stilema.music.key import Key
from stilema.music.records import as_records

NOTE_COLUMNS = {
    "onset_quarters": np.float64,
    "duration_quarters": np.float64,
    "pitch": np.int16,
    "spelling": np.int16,
    "voice": np.int16,
    "staff": np.int16,
    "fermata": np.bool_,
}
_RANGES: dict[str, dict[str, Any]] = {
    "duration_quarters": {},
    "pitch": {"high": 143, "whole": True},
    "spelling": {"low": -99, "high": 99, "whole": True},
    "voice": {"high": 9_999, "whole": True},
    "staff": {"high": 9_999, "whole": True},
    "fermata": {"high": 1, "whole": True},
}
# Times closer than this are the same time: tuplets do not add up exactly in floating point.
TOLERANCE_QUARTERS = 1e-4


def row_at(start_quarters: np.ndarray, quarters: np.ndarray) -> np.ndarray:
    """For each time, the last of the sorted starts that has begun by then; -1 before the first."""
    return np.searchsorted(start_quarters, quarters + TOLERANCE_QUARTERS) - 1


@dataclass(frozen=True, eq=False)
class Bars:
    """A score's bars, with one row per printed bar, in order; there is always at least one.

    `downbeat_quarters` is where the bar's first beat falls: before `start_quarters` in a pickup
    and in the second half of a bar split by a repeat sign. `printed` is false when the file has
    no barlines and the bars were counted off from its time signature.
    """

    start_quarters: np.ndarray
    downbeat_quarters: np.ndarray
    number: np.ndarray
    metre_count: np.ndarray
    metre_unit: np.ndarray
    key_fifths: np.ndarray
    printed: bool = True

    def __len__(self) -> int:
        return len(self.number)

    @cached_property
    def beat_quarters(self) -> np.ndarray:
        """The counted beat of each bar: a dotted value in 6/8, 9/8, 12/8 and their kin."""
        compound = (self.metre_count % 3 == 0) & (self.metre_count > 3)
        return 4 / self.metre_unit * np.where(compound, 3, 1)

    def index_at(self, quarters: np.ndarray) -> np.ndarray:
        """The row of the bar that holds each time."""
        return np.maximum(row_at(self.start_quarters, quarters), 0)

    def locate(self, quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The printed bar number and the beat, counted from 1, of each time."""
        row = self.index_at(quarters)
        beat = 1 + (quarters - self.downbeat_quarters[row]) / self.beat_quarters[row]
        return self.number[row], np.round(beat, 6)

    @cached_property
    def movement(self) -> np.ndarray:
        """Each bar's movement, from 1. A new one begins where the numbers start again."""
        before, number, after = self.number[:-1], self.number[1:], np.r_[self.number, 0][2:]
        return np.cumsum(np.r_[1, (before > 1) & (number <= 1) & (after <= 2)])

    def places(self, quarters: np.ndarray) -> dict[str, np.ndarray]:
        """The `bar` and `beat` of each time, after its `movement` if there are several."""
        places = dict(zip(("bar", "beat"), self.locate(quarters), strict=True))
        if self.movement[-1] == 1:
            return places
        return {"movement": self.movement[self.index_at(quarters)]} | places

    def words(self, first: int, last: int) -> str:
        """The rows from `first` to `last`, as in "bars 5–12" or "movement 2, bar 5"."""
        if self.movement[first] != self.movement[last]:
            return f"{self.words(first, first)} to {self.words(last, last)}"
        start, end = self.number[[first, last]]
        bars = f"bar {start}" if start == end else f"bars {start}–{end}"
        return f"movement {self.movement[first]}, {bars}" if self.movement[-1] > 1 else bars


@dataclass(frozen=True, eq=False)
class GivenChords:
    """A user's own analysis: each chord's root (0 is C) and its row in ``chords.QUALITIES``."""

    onset_quarters: np.ndarray
    root: np.ndarray
    quality: np.ndarray


@dataclass(frozen=True, eq=False)
class Score:
    """Notes sorted by onset, then voice, then falling pitch, with their bars.

    `title`, `encoder` and `declared_key` are for display and diagnosis: no model reads them.
    `part_names` has the name of each staff's part, as far as the file gives them. `lyrics` are
    syllables by onset and staff; one that its word goes on from ends in a hyphen.
    `given_key` and `given_chords` are the user's, and stand in for what would be inferred.
    Columns may be lists, in any order: they are checked, copied and sorted.
    """

    kind: ClassVar[str] = "score"
    has_movements: ClassVar[bool] = True

    onset_quarters: np.ndarray
    duration_quarters: np.ndarray
    pitch: np.ndarray
    spelling: np.ndarray
    voice: np.ndarray
    staff: np.ndarray
    fermata: np.ndarray
    bars: Bars
    title: str = ""
    encoder: str = ""
    declared_key: Key | None = None
    given_key: Key | None = None
    given_chords: GivenChords | None = None
    part_names: tuple[str, ...] = ()
    lyrics: Mapping[tuple[float, int], str] = field(default_factory=dict)
    _: KW_ONLY
    # For tables made from one that was checked.
    _checked: InitVar[bool] = False

    def __post_init__(self, _checked: bool) -> None:
        if not _checked:
            with blaming("Score"):
                onsets = checked_column("onset_quarters", self.onset_quarters)
                for name, limits in _RANGES.items():
                    checked_column(name, getattr(self, name), length=len(onsets), **limits)
                if not isinstance(self.bars, Bars) or not len(self.bars):
                    raise InputError(
                        "bars is not a table of bars; give those of a score that was read"
                    )
        columns: dict[str, np.ndarray] = {
            name: np.asarray(getattr(self, name), t) for name, t in NOTE_COLUMNS.items()
        }
        columns["onset_quarters"] = np.round(columns["onset_quarters"], 9)
        order = np.lexsort((-columns["pitch"], columns["voice"], columns["onset_quarters"]))
        for name, column in columns.items():
            column = column[order]
            column.flags.writeable = False
            object.__setattr__(self, name, column)

    def __len__(self) -> int:
        return len(self.pitch)

    @cached_property
    def release_quarters(self) -> np.ndarray:
        return np.round(self.onset_quarters + self.duration_quarters, 9)

    @property
    def end_quarters(self) -> float:
        return float(self.release_quarters.max(initial=0))

    def kept(self, span_seconds: tuple[float, float] | None) -> Score:
        """A score has no seconds, so all of it is kept."""
        return self

    def steps(self) -> np.ndarray:
        """From each note to the next, the interval and whether time passes, as one number."""
        order = np.lexsort((self.pitch, self.onset_quarters))
        moves_on = np.diff(self.onset_quarters[order]) > 0
        return np.diff(self.pitch[order].astype(np.int64)) + 128 + 256 * moves_on

    def tune_steps(self) -> np.ndarray:
        """The intervals of the top voice, whatever its rhythm and repeated notes."""
        top = np.flatnonzero(self.voice == self.voice.min())
        top = top[np.lexsort((-self.pitch[top], self.onset_quarters[top]))]
        line = self.pitch[top][np.diff(self.onset_quarters[top], prepend=-np.inf) > 0]
        steps = np.diff(line.astype(np.int64))
        return steps[steps != 0]

    def select(self, rows: np.ndarray | slice) -> Score:
        """The chosen notes, at their own times and in their own bars."""
        columns = {name: getattr(self, name)[rows] for name in NOTE_COLUMNS}
        return replace(self, _checked=True, **columns)

    def transposed(self, semitones: int) -> Score:
        """The piece moved by an interval, spelled in the nearest key."""
        fifths = (semitones * 7 + 5) % 12 - 5
        key, given, chords = self.declared_key, self.given_key, self.given_chords
        return replace(
            self,
            _checked=True,
            pitch=self.pitch + semitones,
            spelling=self.spelling + fifths,
            bars=replace(self.bars, key_fifths=self.bars.key_fifths + fifths),
            declared_key=key and Key(key.tonic_fifths + fifths, key.minor),
            given_key=given and Key(given.tonic_fifths + fifths, given.minor),
            given_chords=chords and replace(chords, root=(chords.root + semitones) % 12),
        )

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per note, as ``stilema notes --json`` prints them."""
        columns = {name: getattr(self, name) for name in NOTE_COLUMNS}
        return as_records(columns | self.bars.places(self.onset_quarters))
