"""The histograms that families ask for, and how all of them are filled at once.

One window has so few notes that a call to NumPy costs more than its work. So a family only
describes its histograms, and those of a kind are laid end to end and counted in one pass.
Each description has a row per case, and `window` says in which window the case lies.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

PRIOR_CASES = 1.0
_STEPS_PER_BIN = 4


class Scale(NamedTuple):
    """Evenly spaced bin centres. A value is shared between the two nearest."""

    low: float
    high: float
    size: int

    @property
    def centres(self) -> np.ndarray:
        return np.linspace(self.low, self.high, self.size)


class Shares(NamedTuple):
    """A histogram of roots of shares, whose noise is about the same in full and sparse bins."""

    window: np.ndarray
    code: np.ndarray
    size: int


class WeightedShares(NamedTuple):
    """`Shares` of cases that each have a weight."""

    window: np.ndarray
    code: np.ndarray
    size: int
    weight: np.ndarray


class Binned(NamedTuple):
    """`Shares` of continuous values."""

    window: np.ndarray
    values: np.ndarray
    scale: Scale


class Means(NamedTuple):
    """The mean value for each code, drawn toward 0 where it has few cases."""

    window: np.ndarray
    code: np.ndarray
    size: int
    values: np.ndarray


# Some columns of a family: a histogram to be filled, or else windows × columns.
Part: TypeAlias = Shares | WeightedShares | Binned | Means | np.ndarray


class BinLayout:
    """The places in a table's `columns` of parts with the kinds and sizes of these."""

    def __init__(self, parts: Sequence[Part], columns: Sequence[int]) -> None:
        self._groups = []
        owners = []
        for kind, filler_type in _FILLERS.items():
            rows = [row for row, part in enumerate(parts) if isinstance(part, kind)]
            if not rows:
                continue
            filler = filler_type([parts[row] for row in rows])
            self._groups.append((rows, filler))
            owners.append(np.repeat(rows, filler.sizes))
        self._order = np.concatenate(owners).argsort(kind="stable")[columns]

    def fill(self, parts: Sequence[Part], windows: int) -> np.ndarray:
        blocks = [fill([parts[row] for row in rows], windows) for rows, fill in self._groups]
        return np.concatenate(blocks, axis=1, dtype=np.float32).take(self._order, axis=1)


class _Columns:
    """Columns that come ready."""

    def __init__(self, parts: Sequence[Any]) -> None:
        self.sizes = np.array([part.shape[1] for part in parts])

    def __call__(self, parts: Sequence[Any], windows: int) -> np.ndarray:
        return np.concatenate(parts, axis=1)


class _Bins:
    """The bins of several histograms, end to end."""

    def __init__(self, parts: Sequence[Any]) -> None:
        self.sizes = np.array([getattr(part, "scale", part).size for part in parts])
        self._first, self._width = self.sizes.cumsum() - self.sizes, int(self.sizes.sum())

    def _bins(self, codes: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(codes) + self._first.repeat(list(map(len, codes)))

    def _totals(
        self, window: Sequence[np.ndarray], bins: np.ndarray, windows: int, *weights: Any
    ) -> list[np.ndarray]:
        """Windows × bins for each of the weights, where None counts the cases."""
        cell = bins if windows == 1 else np.concatenate(window) * self._width + bins
        return [np.bincount(cell, w, windows * self._width).reshape(windows, -1) for w in weights]

    def _root_shares(self, counts: np.ndarray) -> np.ndarray:
        cases = np.add.reduceat(counts, self._first, axis=1) + PRIOR_CASES
        return np.sqrt(counts / cases.repeat(self.sizes, axis=1))


class _ShareBins(_Bins):
    """Bins that count their cases."""

    def __call__(self, parts: Sequence[Any], windows: int) -> np.ndarray:
        window, code, _, *weights = zip(*parts, strict=True)
        weight = np.concatenate(weights[0]) if weights else None
        return self._root_shares(*self._totals(window, self._bins(code), windows, weight))


class _MeanBins(_Bins):
    """Bins that average their cases."""

    def __call__(self, parts: Sequence[Means], windows: int) -> np.ndarray:
        window, code, _, values = zip(*parts, strict=True)
        sums, cases = self._totals(window, self._bins(code), windows, np.concatenate(values), None)
        return sums / (cases + PRIOR_CASES)


class _ScaleBins(_Bins):
    """Bins on a scale. A value goes to the nearest of a few steps between two centres."""

    def __init__(self, parts: Sequence[Binned]) -> None:
        super().__init__(parts)
        self._halfway = np.full(self._width * _STEPS_PER_BIN, np.inf)
        rulers = []
        for (_, _, (low, high, size)), first in zip(
            parts, self._first * _STEPS_PER_BIN, strict=True
        ):
            count = (size - 1) * _STEPS_PER_BIN
            steps = np.linspace(low, high, count + 1)
            self._halfway[first : first + count] = (steps[1:] + steps[:-1]) / 2
            rulers.append((low, count / (high - low), count, first))
        self._rulers = np.array(rulers).T.copy()

    def __call__(self, parts: Sequence[Binned], windows: int) -> np.ndarray:
        window, columns, _ = zip(*parts, strict=True)
        values = np.concatenate(columns, dtype=float)
        low, steps_per_unit, last, first = self._rulers.repeat(list(map(len, columns)), axis=1)
        step = (bounded((values - low) * steps_per_unit, 0, last) + first).astype(np.intp)
        step += values > self._halfway[step]
        bins = step // _STEPS_PER_BIN
        whole, passed_on = self._totals(window, bins, windows, None, step / _STEPS_PER_BIN - bins)
        counts = whole - passed_on
        counts[:, 1:] += passed_on[:, :-1]
        return self._root_shares(counts)


_FILLERS: dict[type, Any] = {
    np.ndarray: _Columns,
    Shares: _ShareBins,
    WeightedShares: _ShareBins,
    Means: _MeanBins,
    Binned: _ScaleBins,
}


def bounded(values: np.ndarray, low: Any, high: Any) -> np.ndarray:
    """`np.clip` without its checks, which cost more than the work on one window."""
    return np.minimum(np.maximum(values, low), high)
