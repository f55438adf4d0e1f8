"""Loudness or a stream's channels as lines, to stand where notes have their piano roll."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from stilema.evidence import Loudness
from stilema.music.stream import GAP_SECONDS, Stream
from stilema.report.charts import Axis, line

MOST_LANES = 8
LABEL_LETTERS = 7
SHOWN_DECIBELS = 60


@dataclass(frozen=True, eq=False)
class Traces:
    """Lines over time. Each has its `heights` at the `seconds`; `labels` are texts with theirs."""

    thickness: ClassVar[float] = 0.8

    seconds: np.ndarray
    heights: list[np.ndarray]
    labels: list[tuple[str, float]]
    legend: str

    @classmethod
    def of_loudness(cls, loudness: Loudness, top: float, bottom: float) -> Traces:
        seconds, decibels = loudness
        axis = Axis(decibels.max() - SHOWN_DECIBELS, decibels.max(), bottom, top)
        labels = [(f"{level:g} dB", y) for level, y in axis.ticks(3)]
        return cls(seconds, [axis.place(decibels)], labels, "Below is the loudness of the sound.")

    @classmethod
    def of_stream(cls, stream: Stream, top: float, bottom: float) -> Traces:
        """The first few channels, each in a lane of its own."""
        names = stream.channels[:MOST_LANES]
        edges = np.linspace(top, bottom, len(names) + 1)
        heights = [
            Axis.around(column, low - 1, high + 1).place(column)
            for column, high, low in zip(stream.samples.T, edges, edges[1:], strict=False)
        ]
        labels = list(zip(map(_short, names), (edges[1:] + edges[:-1]) / 2, strict=True))
        shown = "the channels" if names == stream.channels else f"the first {MOST_LANES} channels"
        legend = f"Below are {shown}, each on its own scale."
        return cls(stream.time_seconds, heights, labels, legend)

    def paths(self, time: Axis) -> list[tuple[str, float]]:
        """Each line with its opacity. It goes through each point's extremes, and breaks at gaps."""
        rows = np.flatnonzero((self.seconds >= time.low) & (self.seconds <= time.high))
        runs = np.split(rows, np.flatnonzero(np.diff(self.seconds[rows]) > GAP_SECONDS) + 1)
        lines = []
        for run in filter(len, runs):
            xs, firsts = np.unique(time.place(self.seconds[run]).round(), return_index=True)
            for heights in self.heights:
                ends = [most.reduceat(heights[run], firsts) for most in (np.minimum, np.maximum)]
                lines.append((line(xs.repeat(2), np.ravel(ends, "F")), 1.0))
        return lines

    def playable(self, _start: float, _end: float) -> list[list[float]]:
        return []


def _short(name: str) -> str:
    """Names of one sensor mostly differ at their end."""
    return name if len(name) <= LABEL_LETTERS else f"…{name[2 - LABEL_LETTERS :]}"
