"""A live sensor: samples in, the features of the last windows out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from stilema.errors import InputError
from stilema.music.stream import GAP_SECONDS, LARGEST_VALUE
from stilema.results import counted
from stilema.streams.cells import cell_edges
from stilema.windows.method import CATCHING_UP_SECONDS

# From times, samples and the edges of cells to the windows that were heard, and their features.
Extractor = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


class StreamEar:
    """An `Ear` for a sensor. All is quiet only when nothing comes, since a posture is a style."""

    def __init__(self, features: Extractor, window_seconds: float, channel_count: int) -> None:
        self._features, self._window_seconds = features, window_seconds
        self._times, self._samples = np.zeros(0), np.zeros((0, channel_count))
        self._new: list[tuple[float, np.ndarray]] = []
        self._latest_seconds = -math.inf
        # A first run is several times slower than the rest, and is better spent before the music.
        still = np.zeros(1), np.zeros((1, channel_count)), cell_edges(np.zeros(1), window_seconds)
        self._no_windows = features(*still)[1][:0]

    def feed(self, time_seconds: float, sample: Sequence[float]) -> None:
        """Take a number for each channel."""
        try:
            numbers = np.array(sample, float, ndmin=1)
        except (TypeError, ValueError) as error:
            raise InputError("this model takes a sensor's numbers; give a list of them") from error
        check_width(numbers.size, self._samples.shape[1])
        if not np.abs(numbers).max() <= LARGEST_VALUE:
            raise InputError("a channel's value is not a finite number; check the sender")
        self._latest_seconds = max(self._latest_seconds, time_seconds)
        self._new.append((self._latest_seconds, numbers.ravel()))

    def release_all(self, time_seconds: float) -> None:
        """A sensor that no longer sends falls silent by itself."""

    def listen(self, time_seconds: float, ago_seconds: np.ndarray) -> tuple[np.ndarray, float]:
        start = time_seconds - self._window_seconds
        if self._new:
            times, samples = zip(*self._new, strict=True)
            kept = slice(self._times.searchsorted(start - CATCHING_UP_SECONDS - GAP_SECONDS), None)
            self._times = np.concatenate((self._times[kept], times))
            self._samples, self._new = np.concatenate((self._samples[kept], samples)), []
        if not (known := self._times.searchsorted(time_seconds, "right")):
            return self._no_windows, math.inf
        features = self._no_windows
        if len(ago_seconds):
            edges = cell_edges(start - ago_seconds[::-1], self._window_seconds)
            features = self._features(self._times, self._samples, edges)[1]
        return features, time_seconds - self._times[known - 1]


def check_width(count: int, wanted: int) -> None:
    if count != wanted:
        raise InputError(
            f"the stream has {counted(count, 'channel')}, but {wanted} are needed; "
            "give the same channels as in the takes, or train on these"
        )
