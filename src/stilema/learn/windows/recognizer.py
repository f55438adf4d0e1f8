"""Live decisions about the last few seconds, for any kind of music that comes in windows."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement
from stilema.learn.verdict import Verdict, verdict_of
from stilema.learn.windows.classifier import WindowClassifier
from stilema.learn.windows.style_filter import StyleFilter
from stilema.parallel.threads import one_thread

SILENCE_SECONDS = 1.5

State = Verdict | Literal["silence"]


class Decision(NamedTuple):
    """What is being played now.

    Attributes
    ----------
    time_seconds : float
        The end of the window that was judged.
    state : {"sure", "unsure", "unlike_any", "silence"}
    style : str or None
        None unless the state is sure.
    probabilities : dict
        For each style, given that it is one of them. In silence all are 0.
    compute_ms : float
        The time that the decision took, features included.
    changed : bool
        Whether `style` differs from that of the decision before, or at first from None.

    Examples
    --------
    >>> decision = stilema.recognizer("drums").decide(1.0)
    >>> decision.state, decision.style, decision.changed
    ('silence', None, False)
    """

    time_seconds: float
    state: State
    style: str | None
    probabilities: dict[str, float]
    compute_ms: float
    changed: bool = False

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class Recognizer(ABC):
    """Feed it music as it comes, and ask for a decision every `hop_seconds`.

    `threshold` is the probability from which it is sure, and may be changed at any time. Without
    `steady`, each decision rests on its own window alone. It is not safe to use from several
    threads at once.
    """

    def __init__(
        self,
        classifier: WindowClassifier,
        styles: Sequence[str],
        *,
        chosen: np.ndarray,
        window_seconds: float,
        hop_seconds: float,
        threshold: float | None,
        steady: bool,
    ) -> None:
        self.styles = [styles[index] for index in chosen]
        self.window_seconds, self.hop_seconds = window_seconds, hop_seconds
        self.threshold = classifier.window_threshold if threshold is None else threshold
        self._classifier = classifier
        self._chosen = chosen if len(chosen) < len(styles) else slice(None)
        self._filter = StyleFilter(window_seconds) if steady else None
        self._style: str | None = None
        # Silence begins at the decision nearest to its time.
        self._silence_seconds = SILENCE_SECONDS - min(hop_seconds, 1) / 2

    @abstractmethod
    def feed(self, time_seconds: float, music: Any, /) -> None:
        """Take what came at this time, in whatever form the kind of music has."""

    @abstractmethod
    def _window(self, time_seconds: float, seconds: float) -> tuple[np.ndarray | None, float]:
        """1 × features of the last `seconds`, and for how many seconds all has been quiet.

        `seconds` is at most `window_seconds`. The features are None if nothing was played in them.
        """

    @one_thread()
    def decide(self, time_seconds: float) -> Decision:
        """Judge what was played in the window that ends at `time_seconds`."""
        began = time.perf_counter()
        state: State = "silence"
        best, probabilities = None, [0.0] * len(self.styles)
        if (features := self._features_unless_silent(time_seconds)) is not None:
            state, best, probabilities = self._judge(time_seconds, features)
        if self._filter:
            self._filter.settle(time_seconds, best)
        style = None if best is None else self.styles[best]
        changed, self._style = style != self._style, style
        by_style = dict(zip(self.styles, probabilities, strict=True))
        spent_ms = 1000 * (time.perf_counter() - began)
        return Decision(time_seconds, state, style, by_style, spent_ms, changed)

    def _features_unless_silent(self, time_seconds: float) -> np.ndarray | None:
        if not self._filter:
            return self._window(time_seconds, self.window_seconds)[0]
        features, quiet_seconds = self._window(time_seconds, self._filter.seconds(time_seconds))
        if features is None and quiet_seconds < self._silence_seconds:
            # A long note still sounds, and only the whole window has its beginning.
            features, _ = self._window(time_seconds, self.window_seconds)
        return features if quiet_seconds < self._silence_seconds else None

    def _judge(
        self, time_seconds: float, features: np.ndarray
    ) -> tuple[State, int | None, list[float]]:
        scores, logits, familiar = (
            part[0][..., self._chosen] for part in self._classifier.judge_windows(features)
        )
        if self._filter:
            logits = self._filter.update(time_seconds, logits)
        probabilities, best = softmax(logits), int(logits.argmax())
        threshold = self._filter.threshold(best, self.threshold) if self._filter else self.threshold
        judgement = Judgement(probabilities, familiar, self._classifier.is_ambiguous(scores[0]))
        state = verdict_of(judgement, threshold=threshold)
        return state, best if state == "sure" else None, probabilities.tolist()
