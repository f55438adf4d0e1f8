"""Filters over values that have one row per frame."""

import math

import numpy as np

FRAME_RATE = 100
# A longer contour's spectrum is the mean of several of this length.
_SPECTRUM_FRAMES = 512
HERTZ = np.fft.rfftfreq(_SPECTRUM_FRAMES, 1 / FRAME_RATE)
_RATE_EDGES = np.array(
    [0.15, 0.9, 1.5, 2.3, 3.3, 4.4, 5, 5.8, 6.6, 7.4, 8.9, 11.9, 15.8, 22, 32, 50]
)
_RATE_BINS = HERTZ.searchsorted(_RATE_EDGES[:-1])
RATES_HERTZ = (_RATE_EDGES[1:] + _RATE_EDGES[:-1]) / 2


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + np.float32(1e-14))


def extended(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """With the first and the last row repeated."""
    return values.take(np.arange(-before, len(values) + after), axis=0, mode="clip")


def highest(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """The greatest value from `before` rows back to `after` rows on."""
    values, span, width = extended(values, before, after), 1, before + after + 1
    while span < width:
        step = min(span, width - span)
        values, span = np.maximum(values[step:], values[:-step]), span + step
    return values


def smoothed(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean over `reach` rows each way."""
    width = 2 * reach + 1
    return np.convolve(extended(values, reach, reach), np.full(width, 1 / width), "valid")


def peaks(values: np.ndarray, *, least: float, reach: int) -> np.ndarray:
    """The rows that are above `least`, and the highest within `reach` rows."""
    rising = values > extended(values, 1, -1)
    return np.flatnonzero((values > least) & rising & (values == highest(values, reach, reach)))


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each stretch of true rows starts, and where it has ended."""
    padded = np.concatenate(([False], mask, [False]))
    (edges,) = (padded[1:] != padded[:-1]).nonzero()
    return edges[::2], edges[1::2]


def change(values: np.ndarray, span: int) -> np.ndarray:
    """How much each row has risen since `span` rows before."""
    return values - extended(values, span, -span)


def quantiles(values: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """The quantiles of each column in turn, or zeros when there are no rows."""
    if not len(values):
        return np.zeros(len(shares) * math.prod(values.shape[1:]))
    (columns := values.T.copy()).sort()
    return columns.take([round(share * (len(values) - 1)) for share in shares], -1).ravel()


def histogram(
    values: np.ndarray, weights: np.ndarray, *, low: float, step: float, size: int
) -> np.ndarray:
    """Square roots of the shares of bins from `low` on. A value is split between two bins."""
    place = np.clip((values - low) / step, 0, size - 1.001)
    left = place.astype(int)
    right_weights = weights * (place - left)
    counts = np.bincount(left, weights - right_weights, size) + np.bincount(
        left + 1, right_weights, size
    )
    return np.sqrt(counts / (counts.sum() + 1e-9))


def periodogram(values: np.ndarray) -> np.ndarray:
    """The power at each of `HERTZ`."""
    padded = np.concatenate((values, np.zeros(-len(values) % _SPECTRUM_FRAMES)))
    spectra = np.abs(np.fft.rfft(padded.reshape(-1, _SPECTRUM_FRAMES)))
    return np.square(spectra).sum(axis=0) / (len(values) * FRAME_RATE)


def modulation(values: np.ndarray) -> np.ndarray:
    """The power around each of `RATES_HERTZ`."""
    return np.add.reduceat(periodogram(values), _RATE_BINS)
