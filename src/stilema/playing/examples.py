"""Performances as tables of window features."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from stilema.errors import InputError
from stilema.music.performance import Performance
from stilema.playing.features.flow import LOOK_BACK_SECONDS
from stilema.playing.windows import MICROSECONDS, Windows, cut, window_starts
from stilema.windows.lesson import WindowTable

# Long files are described a batch at a time, which bounds the memory and keeps time linear.
BATCH_WINDOWS = 200

Extractor = Callable[[Windows], np.ndarray]


def describe(
    performance: Performance, features: Extractor, *, window_seconds: float, hop_seconds: float
) -> WindowTable:
    start = window_starts(performance, window_seconds=window_seconds, hop_seconds=hop_seconds)
    if not len(start):
        raise InputError("no note begins in the part that is kept; play the take again")
    table = features_at(performance, start, features, window_seconds=window_seconds)
    return WindowTable(start / MICROSECONDS, table, performance)


def features_at(
    performance: Performance, start: np.ndarray, features: Extractor, *, window_seconds: float
) -> np.ndarray:
    """Windows × features, for windows that begin at these rising microseconds and hold a note."""
    batches = []
    for at in range(0, len(start), BATCH_WINDOWS):
        batch, nearby = start[at : at + BATCH_WINDOWS], performance
        if len(batch) < len(start):
            first, last = batch[[0, -1]] / MICROSECONDS
            nearby = performance.between(first - LOOK_BACK_SECONDS, last + window_seconds + 1)
        batches.append(features(cut(nearby, batch, window_seconds=window_seconds)))
    return np.concatenate(batches)
