"""Playing as a table of notes. Time is in seconds from the start of the file or the stream."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, InitVar, dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from stilema.errors import InputError, blaming
from stilema.music.columns import checked_column
from stilema.music.records import as_records


class Curve(NamedTuple):
    """The messages of one kind of controller, in time order."""

    time_seconds: np.ndarray
    value: np.ndarray


NO_MESSAGES = Curve(np.empty(0), np.empty(0))

_NOTE_RANGES: dict[str, dict[str, Any]] = {
    "onset_seconds": {},
    "duration_seconds": {},
    "pitch": {"high": 127, "whole": True},
    "velocity": {"low": 1, "high": 127, "whole": True},
}
_OPTIONAL_RANGES: dict[str, dict[str, Any]] = {
    "pedalled_seconds": {},
    "bend_semitones": {"low": -math.inf},
    "foot": {"high": 127},
}
_CURVE_RANGES: dict[str, dict[str, Any]] = {
    "bends": {"low": -math.inf},
    "bent_pitches": {"low": -math.inf},
    "volumes": {"high": 127},
}


@dataclass(frozen=True, eq=False)
class Performance:
    """Notes sorted by onset. `kept_seconds` is the span of a recorded take that is trained on.

    A duration runs until the key is let go; `pedalled_seconds` is how much longer the sustain
    pedal kept the note sounding. `bend_semitones` and `foot` (the foot controller, which closes a
    hi-hat) are as the note began. These three are each one number or a column.

    `bends` holds each bend message in semitones, and `bent_pitches` the pitch to which it took a
    held note. `volumes` (0 to 127) holds volume, expression, breath and channel pressure messages.

    Columns may be lists, in any order of time: they are checked, copied and sorted.
    """

    kind: ClassVar[str] = "performance"
    has_movements: ClassVar[bool] = False

    onset_seconds: np.ndarray
    duration_seconds: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    kept_seconds: tuple[float, float] | None = None
    pedalled_seconds: np.ndarray | float = 0.0
    bend_semitones: np.ndarray | float = 0.0
    foot: np.ndarray | float = 0.0
    bends: Curve = NO_MESSAGES
    bent_pitches: Curve = NO_MESSAGES
    volumes: Curve = NO_MESSAGES

    _: KW_ONLY
    # For the package's own tables, which a live decision has no time to check.
    _checked: InitVar[bool] = False

    def __post_init__(self, _checked: bool) -> None:
        if not _checked:
            with blaming("Performance"):
                vars(self).update(self._checked_notes(), **self._checked_spans())

    def _checked_notes(self) -> dict[str, Any]:
        order = checked_column("onset_seconds", self.onset_seconds).argsort(kind="stable")
        fields: dict[str, Any] = {}
        for name, limits in (_NOTE_RANGES | _OPTIONAL_RANGES).items():
            values = getattr(self, name)
            if name in _OPTIONAL_RANGES and (
                np.isscalar(values) or getattr(values, "ndim", 1) == 0
            ):
                fields[name] = float(checked_column(name, [values], **limits)[0])
            else:
                column = checked_column(name, values, length=len(order), **limits)[order]
                fields[name] = column.astype(np.int64) if limits.get("whole") else column
        return fields

    def _checked_spans(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name, limits in _CURVE_RANGES.items():
            curve = getattr(self, name)
            if not isinstance(curve, tuple | list) or len(curve) != 2:
                raise InputError(f"{name} is not a pair; give a list of times and one of values")
            times = checked_column(f"{name}.time_seconds", curve[0])
            values = checked_column(f"{name}.value", curve[1], length=len(times), **limits)
            order = times.argsort(kind="stable")
            fields[name] = Curve(times[order], values[order])
        if self.kept_seconds is not None:
            span = checked_column("kept_seconds", self.kept_seconds, low=-math.inf).tolist()
            if len(span) != 2 or span[0] >= span[1]:
                raise InputError("kept_seconds is not a span; give a start and a later end")
            fields["kept_seconds"] = tuple(span)
        return fields

    def __len__(self) -> int:
        return len(self.pitch)

    def kept(self, span_seconds: tuple[float, float] | None) -> Performance:
        """The take, to be learned from in this span alone."""
        return replace(self, kept_seconds=span_seconds, _checked=True)

    def steps(self) -> np.ndarray:
        """From each note to the next, the interval and the time as one positive number."""
        order = np.lexsort((self.pitch, self.onset_seconds))
        gaps = np.round(np.diff(self.onset_seconds[order]) * 25)
        return np.diff(self.pitch[order].astype(np.int64)) + 128 + 256 * gaps

    def tune_steps(self) -> np.ndarray:
        """Playing has no voices, and so no tune to compare."""
        return np.zeros(0, np.int64)

    def between(self, start_seconds: float, end_seconds: float) -> Performance:
        """The notes and the messages that begin in this span, at their own times."""
        span = (start_seconds, end_seconds)
        notes = slice(*self.onset_seconds.searchsorted(span))
        parts: dict[str, Any] = {}
        for name, field in vars(self).items():
            if isinstance(field, Curve):
                rows = slice(*field.time_seconds.searchsorted(span))
                parts[name] = Curve(field.time_seconds[rows], field.value[rows])
            elif isinstance(field, np.ndarray) and field.ndim:
                parts[name] = field[notes]
        return replace(self, _checked=True, **parts)

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per note, as ``stilema notes --json`` prints them."""
        names = ("onset_seconds", "duration_seconds", "pitch", "velocity")
        order = np.lexsort((self.pitch, self.onset_seconds))
        return as_records({name: getattr(self, name)[order].round(6) for name in names})
