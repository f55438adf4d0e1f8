"""Samples at any rate, cut into windows of equal cells.

A sample stands until the next, and a cell has the mean of what stood in it. So a file and a live
sensor give the same cells, except that a gap is known live only when it has lasted.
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

    def last(self, seconds: float) -> Cells:
        return Cells(*(part[:, -round(seconds * CELL_RATE) :] for part in self))

    def if_heard(self, seconds: float) -> tuple[np.ndarray, Cells]:
        """The numbers of the windows whose last `seconds` are not all gap, and those windows."""
        rows = np.flatnonzero(self.last(seconds).heard.any(axis=(1, 2)))
        return rows, Cells(*(part[rows] for part in self))


def cell_edges(
    end_seconds: np.ndarray, seconds: float, tempo: np.ndarray | float = 1
) -> np.ndarray:
    """Windows × edges. Spacing them more widely raises the `tempo`."""
    offsets = np.arange(-round(seconds * CELL_RATE), 1) / CELL_RATE
    return end_seconds[:, None] + np.multiply.outer(tempo, offsets)


def cut(times: np.ndarray, samples: np.ndarray, edges: np.ndarray) -> Cells:
    """The cells between the `edges`. There is at least one sample."""
    stands = np.full(len(times), GAP_SECONDS)
    steps = times[1:] - times[:-1]
    stands[:-1] = np.where(steps > GAP_SECONDS, 1 / CELL_RATE, steps)
    powers = np.concatenate((samples, samples**2, np.ones((len(times), 1))), axis=1)
    areas = powers * stands[:, None]
    row = np.maximum(times.searchsorted(edges, "right") - 1, 0)
    to_come = stands[row] - (edges - times[row]).clip(0, stands[row])
    integrals = areas.cumsum(axis=0)[row] - powers[row] * to_come[..., None]
    sums = integrals[:, 1:] - integrals[:, :-1]
    heard = sums[..., -1:] > 1e-6
    means = sums[..., :-1] / np.where(heard, sums[..., -1:], np.inf)
    level, power = means[..., : samples.shape[1]], means[..., samples.shape[1] :]
    return Cells(*(part.astype(np.float32) for part in (level, np.abs(power - level**2), heard)))
