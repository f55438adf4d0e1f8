"""Live recognition of playing: MIDI messages in, the features of the last window out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.formats.midi_messages import is_channel_message
from stilema.learn.windows.classifier import WindowClassifier
from stilema.learn.windows.recognizer import Recognizer
from stilema.music.tracker import PORT_STEP, Tracker
from stilema.playing.examples import Extractor
from stilema.playing.windows import MICROSECONDS, cut, one_note_window

SYSTEM_RESET = 0xFF


class MidiRecognizer(Recognizer):
    """Judges the notes that began in the last window. All is quiet when none of them sounds."""

    def __init__(
        self,
        features: Extractor,
        classifier: WindowClassifier,
        styles: Sequence[str],
        **options: Any,
    ) -> None:
        super().__init__(classifier, styles, **options)
        self._features = features
        self._tracker = Tracker()
        self._latest_seconds = -np.inf
        # A first run is several times slower than the rest, and is better spent before the music.
        classifier.judge_windows(features(one_note_window()))

    def feed(self, time_seconds: float, message: Sequence[int]) -> None:
        """Take the bytes of one MIDI message. Those that say nothing of playing are ignored."""
        if is_channel_message(message):
            status = message[0] + PORT_STEP * getattr(message, "port", 0)
            self._tracker.follow([(self._in_order(time_seconds), status, message[1], message[-1])])
        elif len(message) and message[0] == SYSTEM_RESET:
            self.release_all(time_seconds)

    def release_all(self, time_seconds: float) -> None:
        """End all notes, as when the device is lost and their note-offs will never come."""
        self._tracker.release_all(self._in_order(time_seconds))

    def _window(self, time_seconds: float, seconds: float) -> tuple[np.ndarray | None, float]:
        now = round(time_seconds * MICROSECONDS)
        self._tracker.forget((now - round(self.window_seconds * MICROSECONDS)) / MICROSECONDS)
        played = self._tracker.performance(time_seconds)
        start = np.array([now - round(seconds * MICROSECONDS)], float)
        windows = cut(played, start, window_seconds=seconds)
        ends = played.onset_seconds + played.duration_seconds + played.pedalled_seconds
        quiet_seconds = time_seconds - ends.max(initial=-np.inf)
        return self._features(windows) if len(windows.note) else None, quiet_seconds

    def _in_order(self, time_seconds: float) -> float:
        """The time to the microsecond, and never before that of the last message."""
        rounded = round(time_seconds * MICROSECONDS) / MICROSECONDS
        self._latest_seconds = max(self._latest_seconds, rounded)
        return self._latest_seconds
