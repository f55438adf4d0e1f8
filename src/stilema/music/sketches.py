"""Enough of a take to draw it small: the part ``sketch`` of the table of kinds."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.music.stream import Stream

POINTS, MOST_LINES, PEAKS_A_SECOND = 60, 8, 20
Span = tuple[float, float] | None


def of_performance(take: Performance, span_seconds: Span) -> dict[str, Any]:
    """The onset, duration, key and velocity of each note."""
    start, end = span_seconds or (0, np.inf)
    notes = (note.values() for note in take.records())
    return {"notes": [[onset - start, *rest] for onset, *rest in notes if start <= onset < end]}


def of_recording(take: Recording, span_seconds: Span) -> dict[str, Any]:
    start, end = span_seconds or (0, len(take) / take.rate)
    size, blocks = take.rate // PEAKS_A_SECOND, map(np.abs, take.blocks())
    peaks = np.hstack([np.maximum.reduceat(b, np.arange(0, len(b), size)) for b in blocks])
    kept = peaks[round(PEAKS_A_SECOND * start) : round(PEAKS_A_SECOND * end)]
    parts = np.array_split(kept, min(POINTS, len(kept)) or 1)
    return {"peaks": [float(part.max(initial=0)) for part in parts], "span": [start, end]}


def of_stream(take: Stream, span_seconds: Span) -> dict[str, Any]:
    """Samples of the first channels, in their own units: a posture shows only beside others."""
    times = np.linspace(*(span_seconds or take.time_seconds[[0, -1]]), 2 * POINTS)
    channels = take.samples.T[:MOST_LINES]
    return {"lines": [np.interp(times, take.time_seconds, one).tolist() for one in channels]}
