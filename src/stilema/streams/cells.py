"""Samples at any rate, cut into windows of equal cells.

A sample stands until the next, and a cell has the mean of what stood in it. That needs no later
sample, so a file and a live sensor give the same cells.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stilema.music.stream import GAP_SECONDS

CELL_RATE = 50


class Cells(NamedTuple):
    """Windows × cells × channels: each cell's `level`, and the `variance` of its samples.

    `heard` has a single column, which is 0 in a gap and beyond a take's ends, and else 1.
    """

    level: np.ndarray
    variance: np.ndarray
    heard: np.ndarray

    def if_heard(self) -> tuple[np.ndarray, Cells]:
        """The numbers of the windows that are not all gap, and those windows."""
        rows = np.flatnonzero(self.heard.any(axis=(1, 2)))
        return rows, Cells(*(part[rows] for part in self))


def cell_edges(
    start_seconds: np.ndarray, seconds: float, tempo: np.ndarray | float = 1
) -> np.ndarray:
    """Windows × edges. Spacing them more widely raises the `tempo`."""
    offsets = np.arange(round(seconds * CELL_RATE) + 1) / CELL_RATE
    return start_seconds[:, None] + np.multiply.outer(tempo, offsets)


def cut(times: np.ndarray, samples: np.ndarray, edges: np.ndarray) -> Cells:
    """The cells between the `edges`. There is at least one sample."""
    stands = np.diff(times, append=np.inf).clip(max=GAP_SECONDS)
    powers = np.hstack((samples, samples**2, np.ones((len(times), 1))))
    areas = powers * stands[:, None]
    before = areas.cumsum(axis=0) - areas
    row = np.maximum(times.searchsorted(edges, "right") - 1, 0)
    since = (edges - times[row]).clip(0, stands[row])
    sums = np.diff(before[row] + powers[row] * since[..., None], axis=1)
    heard = sums[..., -1:] > 1e-6
    level, power = np.split(sums[..., :-1] / np.where(heard, sums[..., -1:], np.inf), 2, axis=2)
    return Cells(*(part.astype(np.float32) for part in (level, np.abs(power - level**2), heard)))
