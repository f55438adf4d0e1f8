"""Playing as a table of notes. Time is in seconds from the start of the file or the stream."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from stilema.music.records import as_records


class Curve(NamedTuple):
    """The messages of one kind of controller, in time order."""

    time_seconds: np.ndarray
    value: np.ndarray


NO_MESSAGES = Curve(np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class Performance:
    """Notes sorted by onset. `kept_seconds` is the span of a recorded take that is trained on.

    A duration runs until the key is let go; `pedalled_seconds` is how much longer the sustain
    pedal kept the note sounding. `bend_semitones` and `foot` (the foot controller, which closes a
    hi-hat) are as the note began. These three are each one number or a column.

    `bends` holds each bend message in semitones, and `bent_pitches` the pitch to which it took a
    held note. `volumes` (0 to 127) holds volume, expression, breath and channel pressure messages.
    """

    kind: ClassVar[str] = "performance"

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

    def __len__(self) -> int:
        return len(self.pitch)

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
        return replace(self, **parts)

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per note, as ``stilema notes --json`` prints them."""
        names = ("onset_seconds", "duration_seconds", "pitch", "velocity")
        order = np.lexsort((self.pitch, self.onset_seconds))
        return as_records({name: getattr(self, name)[order].round(6) for name in names})
