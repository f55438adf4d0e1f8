"""Live decisions, for any kind of music that comes in windows."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement
from stilema.learn.verdict import Verdict, verdict_of
from stilema.parallel.threads import one_thread
from stilema.windows.follower import LEAST_REST_SECONDS, Follower
from stilema.windows.knobs import Knobs
from stilema.windows.method import CATCHING_UP_SECONDS, Ear
from stilema.windows.tracker import NO_CUE, STEP_SECONDS, USUAL_THRESHOLD, StyleTracker

Status = Verdict | Literal["silence"]
_Answer = tuple[Status, int, Sequence[float]]


class Decision(NamedTuple):
    """What is being played now.

    Attributes
    ----------
    time_seconds : float
        Up to when the playing was heard.
    state : {"sure", "unsure", "unlike_any", "silence"}
    style : str or None
        The cue. It stands while the state is unsure, and is None before the first one, in silence
        and for playing that is unlike any style.
    probabilities : dict
        For each style, given that it is one of them. In silence all are 0.
    compute_ms : float
        The time that the decision took, features included.
    changed : bool
        Whether `style` differs from that of the decision before, or at first from None.
    values : dict
        Each number that the model was taught, such as a knob's position.

    Examples
    --------
    >>> decision = stilema.recognizer("drums").decide(1.0)
    >>> decision.state, decision.style, decision.changed
    ('silence', None, False)
    """

    time_seconds: float
    state: Status
    style: str | None
    probabilities: dict[str, float]
    compute_ms: float
    changed: bool = False
    values: dict[str, float] = {}  # noqa: RUF012

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Following(NamedTuple):
    """A listener's settings. Where one is None, the model has its own.

    The cue moves to a style that reaches the probability `threshold`, and a stop of `rest_seconds`
    is silence. If not `steady`, there is no tracker, and each decision is that of its own window.
    """

    threshold: float | None = None
    rest_seconds: float | None = None
    steady: bool = True


class Recognizer:
    """A model at work on live playing. Feed it music, and ask for a decision every `hop_seconds`.

    `threshold` may be changed at any time. It is not safe to use from several threads at once.
    """

    def __init__(
        self,
        follower: Follower | None,
        styles: Sequence[str],
        chosen: np.ndarray,
        settings: Following,
        knobs: Knobs | None = None,
    ) -> None:
        """A model may have styles, values or both."""
        self.styles = [styles[index] for index in chosen]
        self.steady, self.knobs = settings.steady, knobs
        self.usual_threshold, rest_seconds = USUAL_THRESHOLD, LEAST_REST_SECONDS
        self.window_seconds = self.hop_seconds = knobs.hop_seconds if knobs else math.inf
        self._ears: list[Ear | Knobs] = [knobs] if knobs else []
        if follower:
            method, rest_seconds = follower.windows.method, follower.rest_seconds
            self.window_seconds = method.window_seconds
            self.hop_seconds = min(self.hop_seconds, method.hop_seconds)
            if self.steady:
                self.hop_seconds = min(self.hop_seconds, STEP_SECONDS)
            else:
                self.usual_threshold = method.sure_threshold
            method, self._classifier = follower.moments if self.steady else follower.windows
            self._follower, self._chosen, self._ear = follower, chosen, method.ear()
            self._tracker = StyleTracker(len(chosen))
            self._ears.append(self._ear)
        self.threshold = self.usual_threshold if settings.threshold is None else settings.threshold
        self.rest_seconds = settings.rest_seconds or rest_seconds
        self._stepped_seconds = -math.inf
        self._is_ambiguous = False
        self._style: str | None = None

    def feed(self, time_seconds: float, music: Any, /) -> None:
        """Take a MIDI message's bytes, a block of sound and its rate, or a sensor's numbers."""
        for ear in self._ears:
            ear.feed(time_seconds, music)

    def release_all(self, time_seconds: float) -> None:
        """End all notes, as when the device is lost and their note-offs will never come."""
        for ear in self._ears:
            ear.release_all(time_seconds)

    @one_thread()
    def decide(self, time_seconds: float) -> Decision:
        """Judge what has been played up to `time_seconds`."""
        began = time.perf_counter()
        values = self.knobs.turn(time_seconds) if self.knobs else {}
        answer: _Answer | None = None
        if self.styles:
            answer = self._follow(time_seconds) if self.steady else self._judge_alone(time_seconds)
        elif self.knobs and self.knobs.quiet_seconds < self.rest_seconds:
            answer = "sure", NO_CUE, []
        state, cue, probabilities = answer or ("silence", NO_CUE, [0.0] * len(self.styles))
        style = None if cue == NO_CUE else self.styles[cue]
        changed, self._style = style != self._style, style
        by_style = dict(zip(self.styles, probabilities, strict=True))
        spent_ms = 1000 * (time.perf_counter() - began)
        return Decision(time_seconds, state, style, by_style, spent_ms, changed, values)

    def _follow(self, time_seconds: float) -> _Answer | None:
        """The tracker takes all the steps that have passed, however seldom it is asked."""
        last = max(self._stepped_seconds, time_seconds - CATCHING_UP_SECONDS)
        steps = max(round((time_seconds - last) / STEP_SECONDS), 0)
        self._stepped_seconds, tracker = last + steps * STEP_SECONDS, self._tracker
        features, quiet_seconds = self._ear.listen(time_seconds, STEP_SECONDS * np.arange(steps))
        if len(features):
            moments = self._classifier.judge_windows(features)
            for evidence in zip(*self._follower.evidence(moments, self._chosen), strict=True):
                tracker.hear(*evidence, self.threshold)
            self._is_ambiguous = self._classifier.is_ambiguous(moments.scores[-1, 0, self._chosen])
        if quiet_seconds >= self.rest_seconds or not tracker.steps:
            self._tracker = StyleTracker(len(self.styles))
            return None
        cue = NO_CUE if self._follower.trial.at_chance else int(tracker.cue)
        is_sure = cue != NO_CUE and tracker.probabilities[cue] >= self.threshold
        state: Status = "sure" if is_sure and not self._is_ambiguous else "unsure"
        return "unlike_any" if tracker.is_foreign else state, cue, tracker.probabilities.tolist()

    def _judge_alone(self, time_seconds: float) -> _Answer | None:
        features, _ = self._ear.listen(time_seconds, np.zeros(1))
        if not len(features):
            return None
        judged = self._classifier.judge_windows(features)
        scores, logits, strangeness = (part[0][..., self._chosen] for part in judged)
        judgement = Judgement(
            softmax(logits),
            strangeness <= 0,
            self._classifier.is_ambiguous(scores[0]),
            at_chance=self._follower.trial.at_chance,
        )
        state = verdict_of(judgement, threshold=self.threshold)
        cue = int(logits.argmax()) if state == "sure" else NO_CUE
        return state, cue, judgement.probabilities.tolist()
