"""What every tab is shown of the playing, whichever tab or port it came by."""

from __future__ import annotations

import math
import time
from typing import Any

import stilema
from stilema.studio.broadcast import Broadcast

# No picture moves faster, and a sensor may send a thousand frames a second.
GLIMPSE_SECONDS = 0.04
MOST_CHANNELS = 16


class Monitor:
    """The messenger from one set of inputs to the pages, which keep time by the wall clock."""

    def __init__(self, inputs: stilema.Inputs, broadcast: Broadcast) -> None:
        self._inputs, self._broadcast = inputs, broadcast
        self._glimpsed_seconds = -math.inf

    def decided(self, decision: stilema.Decision) -> None:
        self._send("decision", decision.time_seconds, **decision.to_json())

    def heard(self, time_seconds: float, playing: Any, /) -> None:
        source: Any = self._inputs.source
        if isinstance(playing, bytes):
            if _is_drawn(playing):
                self._send("midi", time_seconds, message=list(playing))
        elif time_seconds - self._glimpsed_seconds >= GLIMPSE_SECONDS:
            self._glimpsed_seconds = time_seconds
            if source.level is None:
                names, numbers = source.channels[:MOST_CHANNELS], playing[:MOST_CHANNELS].tolist()
                self._send("frame", time_seconds, names=names, numbers=numbers, width=len(playing))
            else:
                self._send("level", time_seconds, peak=source.level)

    def _send(self, kind: str, time_seconds: float, /, **fields: object) -> None:
        at = time.time() - (self._inputs.now_seconds - time_seconds)
        self._broadcast.send(kind, at=at, **fields)


def _is_drawn(message: bytes) -> bool:
    """Notes and the sustain pedal."""
    return message[0] < 0xA0 or (message[0] & 0xF0, message[1]) == (0xB0, 64)
