"""A style's counts as costs and rates. A cost is how much rarer a choice is than the usual one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.experts.contexts import NO_NOTE, OUTPUTS
from stilema.experts.networks import Tally
from stilema.theory.part_writing import WIDEST_FIGURE, WIDEST_MOVE, PartWriting

# A row of counts is trusted as far as it outweighs so many cases of a broader one.
PRIOR_CASES = 4


@dataclass(frozen=True, eq=False)
class Preferences:
    """One style's preferences in part-writing.

    `moves`, `bass_moves`, `gaps` and `doublings` are costs, laid out as in `PartWriting`.

    `repetition` is the cost of singing a chord again just as it was.
    `positions` is the probability of inversion × dissonance for each function × melody degree,
    and `usual_positions` that for any chord. `figures` is the probability of each note halfway
    through a voice's move. The rates are for each voice, per beat.
    """

    moves: np.ndarray
    bass_moves: np.ndarray
    gaps: np.ndarray
    doublings: np.ndarray
    repetition: float
    positions: np.ndarray
    usual_positions: np.ndarray
    figures: np.ndarray
    figure_rates: np.ndarray
    suspension_rates: np.ndarray

    @classmethod
    def of(cls, writing: PartWriting, tally: Tally) -> Preferences:
        functions, *position = OUTPUTS
        counts = np.zeros((functions, NO_NOTE + 1, *position))
        function, inversion, dissonance = tally.outputs.T
        np.add.at(counts, (function, tally.features[:, 1], inversion, dissonance), tally.counts)
        usual = _shares(counts.sum(axis=(0, 1)), np.full(position, 1 / np.prod(position)))
        by_function = _shares(counts.sum(axis=1, keepdims=True), usual)
        beats = np.maximum(writing.figures.sum(axis=(1, 2)), 1)
        plain = writing.figures[:, :, WIDEST_FIGURE].sum(axis=1)
        figures = writing.figures / (writing.figures.sum(axis=2, keepdims=True) + PRIOR_CASES)
        # A third is no leap as often as the style fills it with a passing note.
        thirds, unfilled = np.array([-4, -3, 3, 4]), np.ones(writing.moves.shape)
        unfilled[:, WIDEST_MOVE + thirds] = figures[:, WIDEST_FIGURE + thirds, WIDEST_FIGURE]
        return cls(
            _costs(writing.moves, axis=1) * unfilled,
            _costs(writing.bass_moves, axis=2) * unfilled[-1],
            _costs(writing.gaps, axis=1),
            _costs(writing.doublings, axis=(1, 2)),
            -np.log(max(1 - writing.moves.sum() / beats.sum(), 0.01)),
            _shares(counts, by_function),
            usual,
            figures,
            1 - plain / beats,
            writing.suspensions[:, 0] / beats,
        )


def _shares(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    total = counts.sum(axis=(-2, -1), keepdims=True)
    return (counts + PRIOR_CASES * prior) / (total + PRIOR_CASES)


def _costs(counts: np.ndarray, *, axis: int | tuple[int, ...]) -> np.ndarray:
    return np.log((counts.max(axis=axis, keepdims=True) + 1) / (counts + 1))
