"""A DC offset, which nobody hears, but which would pass for a low pitch in every rest.

A high-pass filter would alter all sound a little, and with it what stored models answer. So the
offset is measured and subtracted, and sound that has none stays the same to the bit.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# In fewer than the first pieces, a room's rumble looks like an offset.
FIRST_PIECES, RECENT_PIECES = 10, 40
# An offset below this (74 dB under full scale) stays, and one of twice this is removed in full.
NEGLIGIBLE = 2e-4


class OffsetRemover:
    """A filter that subtracts the median of recent pieces' means, if those agree on an offset.

    It gives back whole pieces of `size` samples, of which the first is `first_extra` longer.
    Sound that starts away from 0 is held back until there are `FIRST_PIECES`, or it ends.
    """

    def __init__(self, size: int, *, first_extra: int) -> None:
        self._size, self._extra = size, first_extra
        self._window = np.hanning(size) / np.hanning(size).sum()
        self._waiting = np.zeros(0, np.float32)
        self._means = np.full(RECENT_PIECES - 1, np.nan)
        self._done = 0

    def __call__(self, samples: np.ndarray, *, is_last: bool = False) -> np.ndarray:
        self._waiting = samples = np.concatenate((self._waiting, samples))
        if not (count := max(len(samples) - self._extra, 0) // self._size):
            return samples[:0]
        end = self._extra + count * self._size
        pieces = samples[self._extra : end].reshape(count, self._size)
        means = (pieces * self._window).sum(axis=1)
        starts_off = not self._done and abs(means[0]) > NEGLIGIBLE
        if starts_off and count < FIRST_PIECES and not is_last:
            return samples[:0]
        offsets = self._offsets(means)
        first = offsets[: max(FIRST_PIECES - self._done, 0)]
        first[:] = first[-1] if starts_off else 0
        pieces -= offsets[:, None]
        samples[: self._extra] -= offsets[0]
        self._waiting, self._extra, self._done = samples[end:], 0, self._done + count
        return samples[:end]

    def _offsets(self, new_means: np.ndarray) -> np.ndarray:
        means = np.concatenate((self._means, new_means))
        self._means = means[1 - RECENT_PIECES :]
        recent = np.sort(sliding_window_view(means, RECENT_PIECES))  # NaN sorts last.
        rows = np.arange(len(new_means))
        last = np.minimum(self._done + rows, RECENT_PIECES - 1)
        low, median, high = recent[rows, [last // 4, last // 2, last - last // 4]]
        clearance = np.maximum(low, -high) - (high - low)
        return (median * np.clip(clearance / NEGLIGIBLE - 1, 0, 1)).astype(np.float32)
