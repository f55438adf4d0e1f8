"""Live recognition of sound: blocks of samples in, the features of the last window out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stilema.learn.windows.classifier import WindowClassifier
from stilema.learn.windows.recognizer import Recognizer
from stilema.sound.contours import FRAME_RATE
from stilema.sound.frames import analyse_alone
from stilema.sound.pitch import RATE
from stilema.sound.windows import DELAY_SECONDS, LiveFrames


class SoundRecognizer(Recognizer):
    """Judges the last window of sound. All is quiet when only the room is heard.

    `features` takes the window's frames, after those of `lead_seconds` more, and gives
    1 × features, or None if it finds nothing to judge.
    """

    def __init__(
        self,
        features: Callable[[np.ndarray], np.ndarray | None],
        classifier: WindowClassifier,
        styles: Sequence[str],
        *,
        lead_seconds: float = 0,
        **options: Any,
    ) -> None:
        super().__init__(classifier, styles, **options)
        self._features = features
        self._seconds = self.window_seconds + lead_seconds
        self._live: LiveFrames | None = None
        # A first run is several times slower than the rest, and is better spent before the music.
        features(analyse_alone(np.sin(np.arange(RATE // 5, dtype=np.float32) / 6)))

    def feed(self, time_seconds: float, block: tuple[np.ndarray, int]) -> None:
        """Take some samples of one channel, and their rate. Each block follows the one before."""
        samples, rate = block
        if self._live is None or self._live.rate != rate:
            self._live = LiveFrames(rate, start_seconds=time_seconds, seconds=self._seconds)
        self._live.feed(samples)

    def _window(self, time_seconds: float, seconds: float) -> tuple[np.ndarray | None, float]:
        """Always of the whole window, since tone colour settles only over several notes."""
        if self._live is not None:
            frames = self._live.until(time_seconds)
            backwards = frames["sounding"][::-1][: round(self.window_seconds * FRAME_RATE)]
            if backwards.any():
                return self._features(frames), backwards.argmax() / FRAME_RATE + DELAY_SECONDS
        return None, self.window_seconds
