"""A sensor's numbers as a table. Time is in seconds from the start of the file or the session."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from stilema.errors import InputError, blaming
from stilema.music.columns import checked_column
from stilema.music.records import as_records

MOST_CHANNELS = 1_024
# Beyond any measurement, and still far from overflowing when squared.
LARGEST_VALUE = 1e15
# A longer time between two samples is a gap, in which nothing is known.
GAP_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class Stream:
    """Samples of a fixed number of channels, at any and uneven rates.

    Attributes
    ----------
    time_seconds : array
        When each sample was taken, in order.
    samples : array
        A row for each time and a column for each channel, in any units.
    channels : tuple of str
        The columns' names. By default they are ``input_1`` and so on.
    kept_seconds : pair of float, optional
        The span of a recorded take that is trained on.

    Examples
    --------
    >>> from stilema.music.stream import Stream
    >>> Stream([0.0, 0.02], [[1, 512], [2, 498]]).channels
    ('input_1', 'input_2')
    """

    kind: ClassVar[str] = "stream"
    has_movements: ClassVar[bool] = False

    time_seconds: np.ndarray
    samples: np.ndarray
    channels: tuple[str, ...] = ()
    kept_seconds: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        with blaming("Stream"):
            times = checked_column("time_seconds", self.time_seconds).copy()
            if len(back := np.flatnonzero(np.diff(times) < 0)):
                raise InputError(f"time_seconds[{back[0] + 1}] goes backwards; sort the samples")
            try:
                samples = np.array(self.samples, float, ndmin=2)
            except (TypeError, ValueError) as error:
                raise InputError(
                    "samples is no table of numbers; give rows of one length"
                ) from error
            if samples.ndim > 2 or len(samples) != len(times):
                raise InputError("samples needs a row for each time, and a column for each channel")
            check_channel_count(samples.shape[1])
            channels = tuple(self.channels) or numbered_channels(samples.shape[1])
            if not len(set(channels)) == len(channels) == samples.shape[1]:
                raise InputError(f"channels needs {samples.shape[1]} different names")
            for name, column in zip(channels, samples.T, strict=True):
                checked_column(name, column, low=-LARGEST_VALUE, high=LARGEST_VALUE)
        times.flags.writeable = samples.flags.writeable = False
        vars(self).update(time_seconds=times, samples=samples, channels=channels)

    def __len__(self) -> int:
        return len(self.time_seconds)

    def kept(self, span_seconds: tuple[float, float] | None) -> Stream:
        """The take, to be learned from in this span alone."""
        return replace(self, kept_seconds=span_seconds)

    def between(self, start_seconds: float, end_seconds: float = math.inf) -> Stream:
        """The samples of this span, at their own times."""
        rows = slice(*self.time_seconds.searchsorted((start_seconds, end_seconds)))
        return replace(self, time_seconds=self.time_seconds[rows], samples=self.samples[rows])

    def steps(self) -> np.ndarray:
        """Each sample that differs from the one before, as one positive number."""
        bits = self.samples.astype(np.float32).view(np.uint32).astype(np.int64)
        hashes = bits @ np.arange(1, 2 * len(self.channels), 2)
        return hashes[np.diff(hashes, prepend=-1) != 0]

    def tune_steps(self) -> np.ndarray:
        """A sensor has no voices, and so no tune to compare."""
        return np.zeros(0, np.int64)

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per sample."""
        columns = dict(zip(self.channels, self.samples.T, strict=True))
        return as_records({"time_seconds": self.time_seconds} | columns)


def numbered_channels(count: int) -> tuple[str, ...]:
    return tuple(f"input_{number}" for number in range(1, count + 1))


def check_channel_count(count: int) -> None:
    if not 1 <= count <= MOST_CHANNELS:
        raise InputError(f"there are {count:,} channels; give 1 to {MOST_CHANNELS:,}")
