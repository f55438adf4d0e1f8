"""A live sensor: samples in, the features of the last windows out."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Sequence

import numpy as np

from stilema.errors import InputError
from stilema.music.stream import LARGEST_VALUE
from stilema.results import counted
from stilema.streams.cells import cell_edges
from stilema.windows.method import CATCHING_UP_SECONDS

# From times, samples and the edges of cells to the windows that were heard, and their features.
Extractor = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


class StreamEar:
    """An `Ear` for a sensor. All is quiet only when nothing comes, since a posture is a style."""

    def __init__(self, features: Extractor, window_seconds: float, channel_count: int) -> None:
        self._features, self._window_seconds = features, window_seconds
        self._channel_count = channel_count
        self._times: list[float] = []
        self._samples: list[np.ndarray] = []
        # A first run is several times slower than the rest, and is better spent before the music.
        still = np.zeros(1), np.zeros((1, channel_count)), cell_edges(np.ones(1), window_seconds)
        self._no_windows = features(*still)[1][:0]

    def feed(self, time_seconds: float, sample: Sequence[float]) -> None:
        """Take a number for each channel."""
        try:
            numbers = np.array(sample, float).ravel()
        except (TypeError, ValueError) as error:
            raise InputError("this model takes a sensor's numbers; give a list of them") from error
        check_width(len(numbers), self._channel_count)
        if not np.maximum.reduce(abs(numbers)) <= LARGEST_VALUE:
            raise InputError("a channel's value is not a finite number; check the sender")
        self._times.append(max([time_seconds, *self._times[-1:]]))
        self._samples.append(numbers)

    def release_all(self, time_seconds: float) -> None:
        """A sensor that no longer sends falls silent by itself."""

    def listen(self, time_seconds: float, ago_seconds: np.ndarray) -> tuple[np.ndarray, float]:
        times, start = self._times, time_seconds - self._window_seconds
        # The last sample before a span still stands in it.
        spent = max(bisect(times, start - CATCHING_UP_SECONDS) - 1, 0)
        del times[:spent], self._samples[:spent]
        if not (known := bisect(times, time_seconds)):
            return self._no_windows, math.inf
        features = self._no_windows
        if len(ago_seconds):
            edges = cell_edges(time_seconds - ago_seconds[::-1], self._window_seconds)
            rows = slice(max(bisect(times, edges[0, 0]) - 1, 0), known)
            _, features = self._features(
                np.array(times[rows]), np.array(self._samples[rows]), edges
            )
        return features, time_seconds - times[known - 1]


def check_width(count: int, wanted: int) -> None:
    if count != wanted:
        raise InputError(
            f"the stream has {counted(count, 'channel')}, but {wanted} are needed; "
            "give the same channels as in the takes, or train on these"
        )
