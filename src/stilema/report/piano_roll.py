"""The picture of findings in seconds: rows of piano roll, each under its style timeline."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from stilema.evidence import Findings, TimePlaces
from stilema.learn.calibration import softmax
from stilema.music.performance import Performance
from stilema.playing.features.family import note_name
from stilema.playing.topics import is_drumming
from stilema.report.charts import Axis, steps
from stilema.results import clock

LEFT, RIGHT = 48, 892
TIMELINE_TOP, TIMELINE_BOTTOM = 24, 64
ROLL_TOP, ROLL_BOTTOM = 74, 190
ROW_SECONDS, MOST_ROWS = 40, 12
LOUDNESS_LEVELS = 4
DRUM_LABELS = {22: "hi-hat", 36: "kick", 40: "snare", 44: "pedal", 51: "ride"}


def draw(findings: Findings, hues: list[int]) -> dict[str, Any]:
    """Long files get more seconds a row."""
    performance, places = findings.picture, findings.evidence.places
    assert isinstance(places, TimePlaces)
    spans = places.start_seconds, places.end_seconds
    probabilities = softmax(findings.judgement.details["windows"].logits[:, hues])
    passages = [(p, spans[0][p.first], spans[1][p.last]) for p in findings.passages]
    first = math.floor(min(performance.onset_seconds[0], spans[0][0]))
    length = max(performance.onset_seconds[-1] + 1, spans[1][-1]) - first
    count = min(math.ceil(length / ROW_SECONDS), MOST_ROWS)
    seconds = math.ceil(length / count)
    low, high = int(performance.pitch.min()), int(performance.pitch.max())
    keys = Axis(low - 2, high + 2, ROLL_BOTTOM, ROLL_TOP)
    labels = {key: note_name(key) for key in range(low - 1, high + 2) if key % 12 == 0}
    if is_drumming(performance):
        labels = {key: name for key, name in DRUM_LABELS.items() if low <= key <= high}
    rows = []
    for start in range(first, first + count * seconds, seconds):
        time = Axis(start, start + seconds, LEFT, RIGHT)
        shown = [(p, a, b) for p, a, b in passages if b > time.low and a < time.high]
        rows.append(
            {
                "time": time,
                "ticks": [(clock(at), x) for at, x in time.ticks(min(seconds, 10))],
                "keys": [(name, float(keys.place(key))) for key, name in labels.items()],
                "thickness": round(min(max((ROLL_BOTTOM - ROLL_TOP) / (high - low + 4), 2), 5), 1),
                "notes": _notes(performance, time, keys),
                "timeline": _timeline(spans, probabilities, time),
                "passages": [(p, *time.place(np.array(ends)).tolist()) for p, *ends in shown],
            }
        )
    return {"rows": rows}


def _notes(performance: Performance, time: Axis, keys: Axis) -> list[str]:
    """A path for each level of loudness, the softest first."""
    onset = performance.onset_seconds
    release = onset + performance.duration_seconds
    inside = (onset < time.high) & (release >= time.low)
    level = performance.velocity[inside] * LOUDNESS_LEVELS // 128
    left, right = time.place(onset[inside]), time.place(release[inside])
    width = np.maximum(right - left - 0.5, 1.5).round(1)
    marks = np.c_[(left * 2).round() / 2, keys.place(performance.pitch[inside]), width]
    return [
        "".join(f"M{x:g} {y:g}h{w:g}" for x, y, w in np.unique(marks[level == n], axis=0).tolist())
        for n in range(LOUDNESS_LEVELS)
    ]


def _timeline(
    spans: tuple[np.ndarray, np.ndarray], probabilities: np.ndarray, time: Axis
) -> list[str]:
    """For each style, the area up to its share of the stack. Draw the last one first."""
    begin, end = spans
    rows = np.flatnonzero((end > time.low) & (begin < time.high))
    heights = TIMELINE_BOTTOM - (TIMELINE_BOTTOM - TIMELINE_TOP) * probabilities.cumsum(axis=1)
    runs = np.split(rows, np.flatnonzero(begin[rows[1:]] > end[rows[:-1]]) + 1) if len(rows) else []
    edges = [time.place(np.r_[begin[run], end[run[-1]]]) for run in runs]
    return [
        "".join(steps(at, top[run], TIMELINE_BOTTOM) for at, run in zip(edges, runs, strict=True))
        for top in heights.T
    ]
