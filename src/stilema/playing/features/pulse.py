"""The beat of a window, from the times between its chords.

The beat is sought within one octave of tempo, so it may be half or twice what a listener taps.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

LAGS_PER_SECOND = 100
LAG_SECONDS = np.arange(300) / LAGS_PER_SECOND
BEAT_SECONDS = 0.35 * 2 ** (np.arange(96) / 96)
_CHORDS_AHEAD = 24
# How much onsets this many beats apart speak for a beat.
_COMB = {0.25: 0.3, 0.5: 0.7, 1: 1.0, 1.5: 0.4, 2: 1.0, 3: 0.6, 4: 1.0}


def near(lags: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    """All lags × the given ones: bell curves that gather a histogram of lags around each."""
    distance = (LAG_SECONDS[:, None] - lags) / width
    # Far tails would be subnormal numbers, which are slow to multiply.
    return np.exp(-0.5 * np.minimum(distance**2, 60))


_BEAT_TEMPLATES = sum(
    weight * near(BEAT_SECONDS * beats, 0.012 + 0.004 * beats) for beats, weight in _COMB.items()
)


class Pulse(NamedTuple):
    """Each window's beat, with its autocorrelation `lags` and its pairs of chords."""

    beat_seconds: np.ndarray
    clarity: np.ndarray
    lags: np.ndarray
    earlier: np.ndarray
    later: np.ndarray
    lag: np.ndarray


def find_pulse(window: np.ndarray, time: np.ndarray, strength: np.ndarray, size: int) -> Pulse:
    strength = strength / np.sqrt(np.bincount(window, strength**2) + 1e-9)[window]
    earlier, later = later_rows(window, _CHORDS_AHEAD)
    lag = time[later] - time[earlier]
    within = (lag < LAG_SECONDS[-1]).nonzero()[0]
    earlier, later, lag = earlier[within], later[within], lag[within]
    cell = window[earlier] * len(LAG_SECONDS) + np.rint(lag * LAGS_PER_SECOND).astype(np.intp)
    lags = np.bincount(cell, strength[earlier] * strength[later], size * len(LAG_SECONDS))
    lags = lags.reshape(size, -1)
    fit = lags @ _BEAT_TEMPLATES
    return Pulse(BEAT_SECONDS[best_column(fit)], fit.max(axis=1), lags, earlier, later, lag)


def later_rows(window: np.ndarray, ahead: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row paired with each of the next `ahead` rows of its window."""
    rows = np.arange(len(window))
    count = np.minimum(window.searchsorted(window, side="right") - rows - 1, ahead)
    earlier = rows.repeat(count)
    return earlier, np.arange(len(earlier)) + (rows + 1 + count - count.cumsum())[earlier]


def best_column(scores: np.ndarray) -> np.ndarray:
    """The first of the highest. Rounding keeps ties the same for one window and for many."""
    return np.rint(scores * 1e7).argmax(axis=1)
