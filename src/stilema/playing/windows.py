"""Cutting a performance into windows, all at once for a file or one at a time live.

A window holds the notes that begin in it, cut off at its end. Time is counted in whole
microseconds here, so that a note on a boundary falls the same way in a file and live.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.music.performance import Curve, Performance
from stilema.windows.method import window_grid

MICROSECONDS = 1e6
MAX_WINDOW_NOTES = 5_000
# Notes that begin closer than this are heard as one chord.
CHORD_MICROSECONDS = 35_000


class Windows(NamedTuple):
    """The notes of some windows laid end to end; a note appears once for each window it is in.

    `start`, `note_count` and `offset` (of its first note) have a row per window, and the last four
    a row per note. `note` indexes the performance, and `onset` counts from the window's start.
    `edges` has the windows' beginnings and their ends in two rows, in seconds, for searching.
    """

    performance: Performance
    length: float
    start: np.ndarray
    edges: np.ndarray
    note_count: np.ndarray
    offset: np.ndarray
    window: np.ndarray
    note: np.ndarray
    onset: np.ndarray
    duration: np.ndarray

    def messages(self, curve: Curve) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The window, the value and the time in that window of each message that lies in one."""
        _, _, window, row = rows_within(curve.time_seconds, self.edges)
        return window, curve.value[row], microseconds(curve.time_seconds[row]) - self.start[window]

    def message_count(self, curve: Curve) -> np.ndarray:
        rows = curve.time_seconds.searchsorted(self.edges)
        return rows[1] - rows[0]

    def totals(self, curve: Curve) -> np.ndarray:
        """In three rows, each window's number of messages, their sum and their sum of squares."""
        running = np.zeros((3, len(curve.value) + 1))
        running[0, 1:], running[1, 1:], running[2, 1:] = 1, curve.value, curve.value**2
        sums = np.add.accumulate(running, 1).take(curve.time_seconds.searchsorted(self.edges), 1)
        return sums[:, 1] - sums[:, 0]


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
    start = window_grid(first, last, length, hop)
    notes = _note_counts(performance, start, length)
    if notes.max() > MAX_WINDOW_NOTES:
        raise InputError(f"has over {MAX_WINDOW_NOTES:,} notes in one window; check its tempo")
    return start[notes > 0]


def with_onsets(
    performance: Performance, start: np.ndarray, *, window_seconds: float
) -> np.ndarray:
    """Those of these starts, in microseconds, whose windows have an onset."""
    return start[_note_counts(performance, start, round(window_seconds * MICROSECONDS)) > 0]


def cut(performance: Performance, start: np.ndarray, *, window_seconds: float) -> Windows:
    """The windows that begin at these microseconds."""
    length = round(window_seconds * MICROSECONDS)
    edges = _edges(start, length)
    count, offset, window, note = rows_within(performance.onset_seconds, edges)
    onset = microseconds(performance.onset_seconds[note]) - start[window]
    duration = np.minimum(microseconds(performance.duration_seconds[note]), length - onset)
    return Windows(performance, length, start, edges, count, offset, window, note, onset, duration)


def one_note_window() -> Windows:
    """The least that features can be computed of."""
    note = Performance(np.zeros(1), np.ones(1), np.array([60]), np.array([64]))
    return cut(note, np.zeros(1), window_seconds=1)


def _edges(start: np.ndarray, length: int) -> np.ndarray:
    return np.array((start - 0.5, start + (length - 0.5))) / MICROSECONDS


def _note_counts(performance: Performance, start: np.ndarray, length: int) -> np.ndarray:
    first, stop = performance.onset_seconds.searchsorted(_edges(start, length))
    return stop - first


def rows_within(
    time_seconds: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each window's count and offset, then the window and the row of each time that lies in one."""
    rows = time_seconds.searchsorted(edges)
    count = rows[1] - rows[0]
    ends = np.add.accumulate(count)
    window = np.arange(len(count)).repeat(count)
    return count, ends - count, window, np.arange(len(window)) + (rows[1] - ends)[window]
