"""When decisions fall: on a file's windows in a replay, and every hop in live playing."""

from __future__ import annotations

import math

from stilema.formats.midi import Events
from stilema.playing.windows import MICROSECONDS, window_starts


class Schedule:
    def __init__(self, replay: Events | None, *, window_seconds: float, hop_seconds: float) -> None:
        self._hop = round(hop_seconds * MICROSECONDS)
        self._due, self._last = float(self._hop), math.inf
        self._is_live = replay is None
        if replay is not None:
            starts = window_starts(
                replay.performance(), window_seconds=window_seconds, hop_seconds=hop_seconds
            )
            ends = starts + round(window_seconds * MICROSECONDS)
            self._due, self._last = float(ends[0]), float(ends[-1])

    @property
    def finished(self) -> bool:
        return self._due > self._last

    @property
    def due_seconds(self) -> float:
        return math.inf if self.finished else self._due / MICROSECONDS

    def advance(self, now_seconds: float) -> None:
        """Go on to the next decision. Live, those that a stalled computer missed are left out."""
        missed = (now_seconds * MICROSECONDS - self._due) // self._hop if self._is_live else 0
        self._due += self._hop * max(missed, 1)
