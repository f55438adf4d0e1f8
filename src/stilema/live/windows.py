"""Cutting a performance into windows, all at once for a file or one at a time live.

A window holds the notes that begin in it, cut off at its end. Time is counted in whole
microseconds here, so that a note on a boundary falls the same way in a file and live.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from stilema.music.performance import Curve, Performance

MICROSECONDS = 1e6
# Notes that begin closer than this are heard as one chord.
CHORD_MICROSECONDS = 35_000


class Windows(NamedTuple):
    """The notes of some windows laid end to end; a note appears once for each window it is in.

    `start`, `count` and `offset` (of its first row) have a row per window, and the rest one per
    note. `note` indexes the performance. `onset` counts from the window's start.
    """

    performance: Performance
    length: float
    start: np.ndarray
    count: np.ndarray
    offset: np.ndarray
    window: np.ndarray
    note: np.ndarray
    onset: np.ndarray
    duration: np.ndarray

    def messages(self, curve: Curve) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The window, the value and the time in that window of each message that lies in one."""
        time = microseconds(curve.time_seconds)
        _, _, window, row = _within(time, self.start, self.length)
        return window, curve.value[row], time[row] - self.start[window]

    def totals(self, curve: Curve) -> np.ndarray:
        """Three rows: each window's number of messages, their sum and their sum of squares."""
        running = np.zeros((3, len(curve.value) + 1))
        running[0, 1:], running[1, 1:], running[2, 1:] = 1, curve.value, curve.value**2
        running.cumsum(axis=1, out=running)
        time = microseconds(curve.time_seconds)
        last = running.take(time.searchsorted(self.start + self.length), axis=1)
        return last - running.take(time.searchsorted(self.start), axis=1)


def microseconds(seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * MICROSECONDS)


def window_starts(
    performance: Performance, *, window_seconds: float, hop_seconds: float
) -> np.ndarray:
    """The start in microseconds of each window that has an onset.

    They are laid over the kept span of a take, or else from the first note to the last release.
    """
    onset = microseconds(performance.onset_seconds)
    if not len(onset):
        return onset
    if performance.kept_seconds:
        first, last = microseconds(np.array(performance.kept_seconds))
    else:
        first, last = onset[0], (onset + microseconds(performance.duration_seconds)).max()
    length, hop = round(window_seconds * MICROSECONDS), round(hop_seconds * MICROSECONDS)
    start = first + hop * np.arange(max(math.floor((last - first - length) / hop), 0) + 1)
    return start[onset.searchsorted(start + length) > onset.searchsorted(start)]


def cut(performance: Performance, start: np.ndarray, *, window_seconds: float) -> Windows:
    """The windows that begin at these microseconds."""
    length = round(window_seconds * MICROSECONDS)
    time = microseconds(performance.onset_seconds)
    count, offset, window, note = _within(time, start, length)
    onset = time[note] - start[window]
    duration = np.minimum(microseconds(performance.duration_seconds)[note], length - onset)
    return Windows(performance, length, start, count, offset, window, note, onset, duration)


def _within(
    time: np.ndarray, start: np.ndarray, length: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    first = time.searchsorted(start)
    count = time.searchsorted(start + length) - first
    offset = count.cumsum() - count
    window = np.arange(len(start)).repeat(count)
    return count, offset, window, np.arange(len(window)) + (first - offset)[window]
