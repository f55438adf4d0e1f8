"""Whether a piece fits a style about as well as that style's own held-out pieces do."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.learn.method import State

# A style's spread is estimated as if this many of its pieces had the spread common to all styles.
POOLED_PIECES = 10
LEAST_PIECES = 4


@dataclass(frozen=True, eq=False)
class Familiarity:
    """For each style: its pieces' usual fit, how far below that is too far, their usual length."""

    centre: np.ndarray
    reach: np.ndarray
    length: np.ndarray

    @classmethod
    def fit(
        cls, fits: np.ndarray, truth: np.ndarray, lengths: np.ndarray, *, deviations: float = 3.5
    ) -> Familiarity:
        """`fits` is held-out pieces × styles, higher for a better fit, as a mean per event.

        A style with too few pieces to judge by accepts everything.
        """
        styles = fits.shape[1]
        centre, reach, length = np.zeros(styles), np.full(styles, np.inf), np.ones(styles)
        own = fits[np.arange(len(truth)), truth]
        counts = np.bincount(truth, minlength=styles)
        known = np.flatnonzero(counts >= 2)
        if counts[known].sum() >= LEAST_PIECES:
            for style in known:
                centre[style] = np.median(own[truth == style])
                length[style] = np.median(lengths[truth == style])
            distance = np.abs(own - centre[truth]) / _looseness(lengths, length[truth])
            pooled = distance[counts[truth] >= 2].mean()
            total = np.bincount(truth, distance, styles) + POOLED_PIECES * pooled
            deviation = np.sqrt(np.pi / 2) * total / (counts + POOLED_PIECES)
            # Few pieces say little about where a style ends, so its bounds are set wider.
            reach[known] = (deviations * deviation * (1 + 4 / counts.clip(1)))[known]
        return cls(centre, reach, length)

    def accepts(self, fit: np.ndarray, length: int) -> np.ndarray:
        return fit >= self.centre - self.reach * _looseness(length, self.length)

    def state(self) -> State:
        return State(dict(vars(self)), {})

    @classmethod
    def restore(cls, state: State) -> Familiarity:
        return cls(**state.arrays)


def _looseness(length: np.ndarray | int, usual: np.ndarray) -> np.ndarray:
    """Half of the spread among pieces is taken to be chance, which a short piece has more of."""
    return np.sqrt((1 + usual / length) / 2)
