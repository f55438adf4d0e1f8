"""When decisions fall: every hop, or without the tracker on a replayed MIDI file's windows."""

from __future__ import annotations

import math

from stilema.playing.windows import MICROSECONDS
from stilema.session.inputs import Inputs


class Schedule:
    """The times of the decisions to come. With a `hop_seconds` of 0 there are none."""

    def __init__(self, inputs: Inputs, window_seconds: float, hop_seconds: float) -> None:
        self._inputs, self._window_seconds = inputs, window_seconds
        self.timing = window_seconds, hop_seconds
        self._hop = round(hop_seconds * MICROSECONDS)
        self._due = self._last = math.inf
        now = inputs.now_seconds * MICROSECONDS
        if self._hop:
            self._due = (now // self._hop + 1) * self._hop
        is_windowed = self._hop and window_seconds
        ends = inputs.source.window_ends(window_seconds, hop_seconds) if is_windowed else ()
        self._is_on_windows = bool(ends)
        if ends:
            self._due, self._last = next((end for end in ends if end > now), math.inf), ends[-1]

    @property
    def finished(self) -> bool:
        if self._hop and not self._is_on_windows:
            # A file that is shorter than a window, or than a hop, still gets a decision.
            least_seconds = self._window_seconds or self._hop / MICROSECONDS
            return self._due / MICROSECONDS > max(self._inputs.source.end_seconds, least_seconds)
        return self._due > self._last

    @property
    def due_seconds(self) -> float:
        return math.inf if self.finished else self._due / MICROSECONDS

    def advance(self) -> None:
        """Go on to the next decision. Live, those that a stalled computer missed are left out."""
        missed = (self._inputs.now_seconds * MICROSECONDS - self._due) // self._hop
        self._due += self._hop * (max(missed, 1) if self._inputs.replay is None else 1)
