"""Axes, paths and markers for the SVG charts that templates draw."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

# A shape per style, so that colour is never the only sign. Each is a path around a point.
_MARKERS = (
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m0-3.6l3.4 6.2h-6.8z",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m-3-3l6 6m0-6l-6 6",
    "m0-3.8l3.8 3.8l-3.8 3.8l-3.8-3.8z",
    "m-3.8 0h7.6m-3.8-3.8v7.6",
    "m0 3.6l3.4-6.2h-6.8z",
)


class Axis(NamedTuple):
    """Values from `low` to `high` lie between the coordinates `first` and `last`."""

    low: float
    high: float
    first: float
    last: float

    @classmethod
    def around(cls, values: np.ndarray, first: float, last: float) -> Axis:
        """An axis for all values but the most extreme, which would squeeze the rest."""
        low, high = np.quantile(values, [0.002, 0.995]).tolist()
        return cls(low, high, first, last) if high > low else cls(low, low + 1, first, last)

    def place(self, values: np.ndarray | float) -> np.ndarray:
        """Coordinates; values beyond the axis lie at its ends."""
        return np.round(np.interp(values, (self.low, self.high), (self.first, self.last)), 1)

    def ticks(self, most: int = 6) -> list[tuple[float, float]]:
        """Round values and their coordinates."""
        least_step = (self.high - self.low) / most
        power = 10 ** math.floor(math.log10(least_step))
        step = next(power * n for n in (1, 2, 5, 10) if power * n >= least_step)
        numbers = range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)
        return [(round(n * step, 9), float(self.place(n * step))) for n in numbers]


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most so many, sorted, and evenly spaced by rank."""
    count = min(len(values), most)
    return np.sort(values)[(2 * np.arange(count) + 1) * len(values) // max(2 * count, 1)]


def line(xs: Iterable[float], ys: Iterable[float]) -> str:
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in zip(xs, ys, strict=True))


def steps(edges: np.ndarray, heights: np.ndarray, base: float) -> str:
    """The outline of bars that stand on `base` between neighbouring edges."""
    tops = "".join(f"V{y:g}H{x:g}" for x, y in zip(edges[1:], heights.round(1), strict=True))
    return f"M{edges[0]:g} {base:g}{tops}V{base:g}z"


def markers(style: int, xs: Iterable[float], ys: Iterable[float]) -> str:
    shape = _MARKERS[style % len(_MARKERS)]
    return "".join(f"M{x:g} {y:g}{shape}" for x, y in zip(xs, ys, strict=True))
