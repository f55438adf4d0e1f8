"""Live sound: blocks of samples in, the features of the last windows out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from stilema.sound.contours import FRAME_RATE
from stilema.sound.frames import analyse_alone
from stilema.sound.pitch import RATE
from stilema.sound.windows import DELAY_SECONDS, LiveFrames
from stilema.windows.method import CATCHING_UP_SECONDS


class SoundEar:
    """An `Ear` for sound. All is quiet when only the room is heard.

    `features` takes each window's frames, after those of `lead_seconds` more, and gives a row for
    each in which it finds something to judge.
    """

    def __init__(
        self,
        features: Callable[[Iterable[np.ndarray]], np.ndarray],
        window_seconds: float,
        *,
        lead_seconds: float = 0,
    ) -> None:
        self._features = features
        self._window = round(window_seconds * FRAME_RATE)
        self._length = self._window + round(lead_seconds * FRAME_RATE)
        self._live: LiveFrames | None = None
        self._sounded_seconds = -math.inf
        # A first run is several times slower than the rest, and is better spent before the music.
        tone = np.sin(np.arange(RATE // 5, dtype=np.float32) / 6)
        self._no_windows = features([analyse_alone(tone)])[:0]

    def feed(self, time_seconds: float, block: tuple[np.ndarray, int]) -> None:
        """Take some samples of one channel, and their rate. Each block follows the one before."""
        samples, rate = block
        if self._live is None or self._live.rate != rate:
            seconds = self._length / FRAME_RATE + CATCHING_UP_SECONDS
            self._live = LiveFrames(rate, start_seconds=time_seconds, seconds=seconds)
        self._live.feed(samples)

    def release_all(self, time_seconds: float) -> None:
        """Sound that no longer comes is silence already."""

    def listen(self, time_seconds: float, ago_seconds: np.ndarray) -> tuple[np.ndarray, float]:
        if self._live is None:
            return self._no_windows, math.inf
        frames = self._live.until(time_seconds)
        if (backwards := frames["sounding"][::-1]).any():
            self._sounded_seconds = time_seconds - backwards.argmax() / FRAME_RATE - DELAY_SECONDS
        ends = len(frames) - np.rint(ago_seconds[::-1] * FRAME_RATE).astype(int)
        windows = [frames[max(end - self._length, 0) : end] for end in ends[ends > 0]]
        heard = [window for window in windows if window["sounding"][-self._window :].any()]
        features = self._features(heard) if heard else self._no_windows
        return features, time_seconds - self._sounded_seconds
