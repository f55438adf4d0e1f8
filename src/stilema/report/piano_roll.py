"""The picture of findings in seconds: rows of notes or lines, each under its style timeline."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable
from typing import Any

import numpy as np

from stilema.evidence import Findings, Loudness, TimePlaces
from stilema.music.performance import Performance
from stilema.music.stream import Stream
from stilema.playing.alterations import is_drumming
from stilema.playing.features.columns import note_name
from stilema.report.charts import Axis, steps
from stilema.report.traces import Traces
from stilema.results import clock

LEFT, RIGHT = 48, 892
TIMELINE_TOP, TIMELINE_BOTTOM = 24, 64
ROLL_TOP, ROLL_BOTTOM = 74, 190
ROW_SECONDS, MOST_ROWS = 40, 12
OPACITIES = (0.34, 0.56, 0.78, 1.0)
MOST_PLAYED_SECONDS = 20
DRUM_LABELS = {22: "hi-hat", 36: "kick", 40: "snare", 51: "ride"}


def draw(findings: Findings, _colours: list[str]) -> dict[str, Any]:
    """Long files get more seconds a row."""
    music, places = findings.picture, findings.evidence.places
    assert isinstance(places, TimePlaces)
    spans = places.start_seconds, places.end_seconds
    probabilities = findings.judgement.details["tracked"]
    passages = [
        (n, p, spans[0][p.first], spans[1][p.last]) for n, p in enumerate(findings.passages)
    ]
    roll = _DRAWINGS[type(music)](music, ROLL_TOP, ROLL_BOTTOM)
    first = math.floor(roll.seconds.min(initial=spans[0][0]))
    length = (roll.seconds + 1).max(initial=spans[1][-1]) - first
    count = min(math.ceil(length / ROW_SECONDS), MOST_ROWS)
    seconds = math.ceil(length / count)
    rows = []
    for start in range(first, first + count * seconds, seconds):
        time = Axis(start, start + seconds, LEFT, RIGHT)
        shown = [(n, p, a, b) for n, p, a, b in passages if b > time.low and a < time.high]
        rows.append(
            {
                "time": time,
                "ticks": [(clock(at), x) for at, x in time.ticks(min(seconds, 10))],
                "notes": roll.paths(time),
                "timeline": _timeline(spans, probabilities, time),
                "passages": [(n, p, *time.place(np.array(ends)).tolist()) for n, p, *ends in shown],
            }
        )
    firsts = [passage.first for passage in findings.passages]
    return {
        "rows": rows,
        "roll": roll,
        "passage_rows": [[number] for number in range(len(firsts))],
        "rule_rows": [
            [[max(bisect(firsts, place) - 1, 0)] for place in rule.places]
            for rule in findings.rules
        ],
        "sounds": [roll.playable(a, min(b, a + MOST_PLAYED_SECONDS)) for *_, a, b in passages],
    }


class _Roll:
    """Played notes as strokes, at the height of their keys. `labels` name some heights."""

    legend = "Below are the notes, darker when louder."

    def __init__(self, performance: Performance, top: float, bottom: float) -> None:
        self.performance, self.seconds = performance, performance.onset_seconds
        self.is_drumming = is_drumming(performance)
        low, high = int(performance.pitch.min()), int(performance.pitch.max())
        self.axis = Axis(low - 2, high + 2, bottom, top)
        names = {key: note_name(key) for key in range(low - 1, high + 2) if key % 12 == 0}
        if self.is_drumming:
            names = {key: name for key, name in DRUM_LABELS.items() if low <= key <= high}
        self.labels = [(name, float(self.axis.place(key))) for key, name in names.items()]
        self.thickness = round(min(max((bottom - top) / (high - low + 4), 2), 5), 1)

    def paths(self, time: Axis) -> list[tuple[str, float]]:
        """A path for each level of loudness, with its opacity."""
        notes, release = self.performance, self.seconds + self.performance.duration_seconds
        inside = (self.seconds < time.high) & (release >= time.low)
        level = notes.velocity[inside] * len(OPACITIES) // 128
        left, right = time.place(self.seconds[inside]), time.place(release[inside])
        width = np.maximum(right - left - 0.5, 1.5).round(1)
        marks = np.c_[(left * 2).round() / 2, self.axis.place(notes.pitch[inside]), width]
        by_level = (np.unique(marks[level == n], axis=0).tolist() for n in range(len(OPACITIES)))
        paths = ("".join(f"M{x:g} {y:g}h{w:g}" for x, y, w in rows) for rows in by_level)
        return list(zip(paths, OPACITIES, strict=True))

    def playable(self, start: float, end: float) -> list[list[float]]:
        """As the player takes them: a drum's key is negative."""
        notes = self.performance
        keys = notes.pitch.astype(int) * (-1 if self.is_drumming else 1)
        table = np.c_[self.seconds - start, notes.duration_seconds.clip(0.05, 4), keys]
        return table[(self.seconds >= start) & (self.seconds < end)].round(3).tolist()


# How each type of picture that findings may hold is drawn.
_DRAWINGS: dict[type, Callable[[Any, float, float], _Roll | Traces]] = {
    Performance: _Roll,
    Loudness: Traces.of_loudness,
    Stream: Traces.of_stream,
}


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
