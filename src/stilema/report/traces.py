"""A stream's channels as lines, to stand where a take of notes has its piano roll."""

from __future__ import annotations

import numpy as np

from stilema.music.stream import GAP_SECONDS, Stream
from stilema.report.charts import Axis, line

MOST_LANES = 8
LABEL_LETTERS = 7


class Traces:
    """The first few channels, each in a lane of its own between `top` and `bottom`."""

    thickness = 0.8

    def __init__(self, stream: Stream, top: float, bottom: float, shades: int) -> None:
        self.seconds, self._shades = stream.time_seconds, shades
        names = stream.channels[:MOST_LANES]
        edges = np.linspace(top, bottom, len(names) + 1)
        self.labels = list(zip(map(_short, names), (edges[1:] + edges[:-1]) / 2, strict=True))
        self._heights = [
            Axis.around(column, low - 1, high + 1).place(column)
            for column, high, low in zip(stream.samples.T, edges, edges[1:], strict=False)
        ]
        shown = "the channels" if names == stream.channels else f"the first {MOST_LANES} channels"
        self.legend = f"Below are {shown}, each on its own scale."

    def paths(self, time: Axis) -> list[str]:
        """One path in the darkest shade, through each point's extremes, and broken at gaps."""
        rows = np.flatnonzero((self.seconds >= time.low) & (self.seconds <= time.high))
        runs = np.split(rows, np.flatnonzero(np.diff(self.seconds[rows]) > GAP_SECONDS) + 1)
        lines = []
        for run in filter(len, runs):
            xs, firsts = np.unique(time.place(self.seconds[run]).round(), return_index=True)
            for heights in self._heights:
                extremes = [
                    most.reduceat(heights[run], firsts) for most in (np.minimum, np.maximum)
                ]
                lines.append(line(xs.repeat(2), np.ravel(extremes, "F")))
        return [""] * (self._shades - 1) + ["".join(lines)]

    def playable(self, _start: float, _end: float) -> list[list[float]]:
        return []


def _short(name: str) -> str:
    """Names of one sensor mostly differ at their end."""
    return name if len(name) <= LABEL_LETTERS else f"…{name[2 - LABEL_LETTERS :]}"
