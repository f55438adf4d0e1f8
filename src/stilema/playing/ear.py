"""Live playing: MIDI messages in, the features of the last windows out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from stilema.formats.midi.messages import is_channel_message
from stilema.music.note_tracker import PORT_STEP, Tracker
from stilema.music.performance import Performance
from stilema.playing.features.flow import LOOK_BACK_SECONDS
from stilema.playing.windows import (
    MICROSECONDS,
    Windows,
    cut,
    microseconds,
    one_note_window,
    with_onsets,
)

SYSTEM_RESET = 0xFF
# A note has died away by then, or is stuck. A style that holds notes longer learns that as a rest.
LONGEST_NOTE_SECONDS = 5


def sounded_until(performance: Performance) -> np.ndarray:
    """For each note, when it and all that began before it have fallen silent."""
    length = performance.duration_seconds + performance.pedalled_seconds
    return np.maximum.accumulate(performance.onset_seconds + length.clip(0, LONGEST_NOTE_SECONDS))


class MidiEar:
    """An `Ear` for notes. A window holds those that began in it."""

    def __init__(self, features: Callable[[Windows], np.ndarray], window_seconds: float) -> None:
        self._features, self._window_seconds = features, window_seconds
        self._tracker = Tracker()
        self._latest_seconds = self._sounded_seconds = -math.inf
        # A first run is several times slower than the rest, and is better spent before the music.
        self._no_windows = features(one_note_window())[:0]

    def feed(self, time_seconds: float, message: Sequence[int]) -> None:
        """Take the bytes of one MIDI message. Those that say nothing of playing are ignored."""
        if is_channel_message(message):
            status = message[0] + PORT_STEP * getattr(message, "port", 0)
            self._tracker.follow([(self._in_order(time_seconds), status, message[1], message[-1])])
        elif len(message) and message[0] == SYSTEM_RESET:
            self.release_all(time_seconds)

    def release_all(self, time_seconds: float) -> None:
        self._tracker.release_all(self._in_order(time_seconds))

    def listen(self, time_seconds: float, ago_seconds: np.ndarray) -> tuple[np.ndarray, float]:
        seconds = self._window_seconds
        reach = ago_seconds.max(initial=0) + seconds + LOOK_BACK_SECONDS
        self._tracker.forget(time_seconds - max(reach, LONGEST_NOTE_SECONDS) - 1)
        played = self._tracker.performance(time_seconds)
        ends = sounded_until(played)[played.onset_seconds <= time_seconds]
        self._sounded_seconds = ends.max(initial=self._sounded_seconds)
        start = microseconds(time_seconds - ago_seconds[::-1]) - round(seconds * MICROSECONDS)
        features = self._no_windows
        if len(start := with_onsets(played, start, window_seconds=seconds)):
            features = self._features(cut(played, start, window_seconds=seconds))
        return features, time_seconds - self._sounded_seconds

    def _in_order(self, time_seconds: float) -> float:
        """The time to the microsecond, and never before that of the last message."""
        rounded = round(time_seconds * MICROSECONDS) / MICROSECONDS
        self._latest_seconds = max(self._latest_seconds, rounded)
        return self._latest_seconds
