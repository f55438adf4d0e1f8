"""When decisions fall: every hop, or without the tracker on a replayed MIDI file's windows."""

from __future__ import annotations

import math

from stilema.playing.windows import MICROSECONDS
from stilema.session.inputs import Inputs


class Schedule:
    """The times of the decisions to come. With a `hop_seconds` of 0 there are none."""

    def __init__(self, inputs: Inputs, window_seconds: float, hop_seconds: float) -> None:
        self._inputs, self.timing = inputs, (window_seconds, hop_seconds)
        self._hop = round(hop_seconds * MICROSECONDS)
        # A file that is shorter than a window, or than a hop, still gets a decision.
        self._least_seconds = window_seconds or self._hop / MICROSECONDS
        self._ends = inputs.source.window_ends(*self.timing) if all(self.timing) else ()
        now = inputs.now_seconds * MICROSECONDS
        if self._ends:
            self._due = next((end for end in self._ends if end > now), math.inf)
        else:
            self._due = (now // self._hop + 1) * self._hop if self._hop else math.inf

    @property
    def finished(self) -> bool:
        if self._ends:
            return self._due > self._ends[-1]
        last_seconds = max(self._inputs.source.end_seconds, self._least_seconds)
        return self._hop > 0 and self._due / MICROSECONDS > last_seconds

    @property
    def due_seconds(self) -> float:
        return math.inf if self.finished else self._due / MICROSECONDS

    def advance(self) -> None:
        """Go on to the next decision. Live, those that a stalled computer missed are left out."""
        missed = (self._inputs.now_seconds * MICROSECONDS - self._due) // self._hop
        self._due += self._hop * (max(missed, 1) if self._inputs.replay is None else 1)
