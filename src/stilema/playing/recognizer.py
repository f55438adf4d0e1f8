"""Live recognition: MIDI messages in, a decision about the last few seconds out."""

from __future__ import annotations

import time
from collections.abc import Sequence
from copy import copy
from typing import Any, Literal, NamedTuple

import numpy as np

from stilema.formats.midi_messages import is_channel_message
from stilema.learn.method import Judgement
from stilema.learn.verdict import Verdict, verdict_of
from stilema.music.tracker import PORT_STEP, Tracker
from stilema.playing.classifier import WindowClassifier
from stilema.playing.methods import WindowMethod
from stilema.playing.steadying import Steadier
from stilema.playing.windows import MICROSECONDS, cut, one_note_window

SYSTEM_RESET = 0xFF

State = Verdict | Literal["silence"]


class Decision(NamedTuple):
    """`style` is None unless the state is sure. In silence all probabilities are 0."""

    time_seconds: float
    state: State
    style: str | None
    probabilities: dict[str, float]
    compute_ms: float

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Recognizer:
    """Feed it messages as they come, and ask for a decision every `hop_seconds`.

    `threshold` is the probability from which it is sure, and may be changed at any time. It is
    not safe to use from several threads at once.
    """

    def __init__(
        self,
        method: WindowMethod,
        classifier: WindowClassifier,
        styles: Sequence[str],
        *,
        chosen: np.ndarray,
        window_seconds: float,
        threshold: float,
        steady: bool,
    ) -> None:
        self.styles = [styles[index] for index in chosen]
        self.window_seconds = window_seconds
        self.hop_seconds = method.hop_seconds
        self.threshold = threshold
        self._method = method
        self._classifier = classifier
        self._chosen = chosen if len(chosen) < len(styles) else slice(None)
        self._steadier = Steadier() if steady else None
        self._tracker = Tracker()
        self._latest_seconds = -np.inf
        self._spent_seconds = 0.0
        # A first run is several times slower than the rest, and is better spent before the music.
        classifier.judge_windows(method.features(one_note_window()))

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

    def decide(self, time_seconds: float) -> Decision:
        """Judge the notes that began in the last `window_seconds` before `time_seconds`."""
        began = time.perf_counter()
        start = round(time_seconds * MICROSECONDS) - round(self.window_seconds * MICROSECONDS)
        self._tracker.forget(start / MICROSECONDS)
        performance = self._tracker.performance(time_seconds)
        windows = cut(performance, np.array([start], float), window_seconds=self.window_seconds)
        state: State = "silence"
        style, probabilities = None, [0.0] * len(self.styles)
        if len(windows.note):
            state, style, probabilities = self._judge(time_seconds, self._method.features(windows))
        elif self._steadier:
            self._steadier = Steadier()
        named = dict(zip(self.styles, probabilities, strict=True))
        self._spent_seconds = time.perf_counter() - began
        return Decision(time_seconds, state, style, named, self._spent_seconds * 1000)

    def rehearse(self, time_seconds: float, *, within_seconds: float) -> None:
        """Go through the next decision, without any effect on it, if there is time for that.

        After a pause the processor's caches are cold, and a decision takes twice as long or more.
        """
        if within_seconds > 1.2 * self._spent_seconds:
            understudy = copy(self)
            understudy._steadier = Steadier()
            self._spent_seconds = understudy.decide(time_seconds).compute_ms / 1000

    def _judge(
        self, time_seconds: float, features: np.ndarray
    ) -> tuple[State, str | None, list[float]]:
        scores, window_logits, familiar = self._classifier.judge_windows(features)
        logits = window_logits[0, self._chosen]
        if self._steadier:
            logits = self._steadier.steadied(time_seconds, logits)
        best = int(logits.argmax())
        # For so few numbers this is several times faster than `softmax`.
        odds = np.exp(logits - logits[best])
        probabilities = odds / sum(odds.tolist())
        ambiguous = self._classifier.is_ambiguous(scores[0, 0, self._chosen])
        judgement = Judgement(probabilities, familiar[0, self._chosen], ambiguous)
        state = verdict_of(judgement, threshold=self.threshold)
        if state == "sure" and self._steadier:
            self._steadier.held = best
        return state, self.styles[best] if state == "sure" else None, probabilities.tolist()

    def _in_order(self, time_seconds: float) -> float:
        """The time to the microsecond, and never before that of the last message."""
        rounded = round(time_seconds * MICROSECONDS) / MICROSECONDS
        self._latest_seconds = max(self._latest_seconds, rounded)
        return self._latest_seconds
