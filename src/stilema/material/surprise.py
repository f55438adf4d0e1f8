"""How unexpected each note is in a repertoire, so that its stock figures count for little.

The model is an interpolated n-gram. Its longer contexts count the works that hold a figure, less
one: a subject does not become common by being imitated, nor by standing in its source.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stilema.material.melodies import Melodies

SYMBOL_BITS, PIECE_BITS = 5, 18
WIDEST_STEP, WIDEST_RATIO, RATIO_STEPS = 8, 7, 3
# The symbols of a note that has no other before it in its line, or in its phrase.
OPENING, ENTRY = 2 * WIDEST_STEP + 1, 2 * WIDEST_RATIO + 1
# A shorter context weighs as much as so many cases of the longer one.
SHRINKAGE = 10
SHORT_CONTEXTS, OWN_SHARE = 3, 0.25
OSTINATO_NOTES, LONGEST_OSTINATO = 6, 12


def interval_symbols(lines: Melodies) -> np.ndarray:
    """The steps by which each note is reached."""
    steps = np.diff(lines.step, prepend=0).clip(-WIDEST_STEP, WIDEST_STEP)
    return np.where(lines.opens, OPENING, steps + WIDEST_STEP).astype(np.int8)


def length_symbols(lines: Melodies) -> np.ndarray:
    """Each note's length against that of the one before."""
    ratios = np.rint(RATIO_STEPS * np.diff(lines.log_duration, prepend=0))
    symbols = ratios.clip(-WIDEST_RATIO, WIDEST_RATIO) + WIDEST_RATIO
    return np.where(lines.enters, ENTRY, symbols).astype(np.int8)


class Expectation:
    """What a repertoire leads one to expect of a note's interval, and of its length."""

    def __init__(self, lines: Melodies) -> None:
        self._figures = [
            [_counted(figures, lines.piece, order) for order, figures in enumerate(_figures(*view))]
            for view in _viewpoints(lines)
        ]

    def bits(self, work: Melodies) -> np.ndarray:
        """The surprise at each note's interval, and at its length, as two rows.

        What is foreign to the repertoire may be the work's own manner, so that has a share too.
        """
        chances = (1 - OWN_SHARE) * self._chances(work) + OWN_SHARE * Expectation(work)._chances(
            work
        )
        return -np.log2(chances) * ~_repeats_itself(interval_symbols(work))

    def _chances(self, lines: Melodies) -> np.ndarray:
        chances = []
        for view, counted in zip(_viewpoints(lines), self._figures, strict=True):
            # Before any counts, narrow intervals and even lengths are the likelier.
            chance = 2.0 ** -(1.6 + abs(view[0] - WIDEST_STEP).clip(0, 8) / 2)
            for figures, known in zip(_figures(*view), counted, strict=True):
                context = figures >> SYMBOL_BITS << SYMBOL_BITS
                own = known.searchsorted(figures + 1) - known.searchsorted(figures)
                every = known.searchsorted(context + 2**SYMBOL_BITS) - known.searchsorted(context)
                chance = (own + SHRINKAGE * chance) / (every + SHRINKAGE)
            chances.append(chance)
        return np.array(chances)


def _viewpoints(lines: Melodies) -> list[list[np.ndarray]]:
    """For intervals and for lengths: the symbols, and then what foretells them, the best first."""
    step, length = interval_symbols(lines), length_symbols(lines)
    steps = [np.roll(step, back) for back in range(6)]
    lengths = [np.roll(length, back) for back in range(4)]
    after = np.roll(step, -1)
    return [steps, [length, lengths[1], step, lengths[2], steps[1], after, lengths[3], steps[2]]]


def _figures(symbols: np.ndarray, *contexts: np.ndarray) -> Iterator[np.ndarray]:
    """Each note as one number, with ever more of its context in the higher bits."""
    figures = symbols.astype(np.int64)
    yield figures
    for order, context in enumerate(contexts, start=1):
        figures = figures | context.astype(np.int64) << SYMBOL_BITS * order
        yield figures


def _counted(figures: np.ndarray, piece: np.ndarray, order: int) -> np.ndarray:
    """The figures, sorted, each as often as it counts."""
    if order < SHORT_CONTEXTS:
        return np.sort(figures)
    held = np.sort(figures << PIECE_BITS | piece)
    figures = held[np.diff(held, prepend=-1) != 0] >> PIECE_BITS
    return figures[np.diff(figures, prepend=-1) == 0]


def _repeats_itself(steps: np.ndarray) -> np.ndarray:
    """Where a trill, a scale, a sequence or an accompaniment only goes on as it began."""
    repeats = np.zeros(len(steps), bool)
    for period in range(1, LONGEST_OSTINATO + 1):
        others = np.cumsum(steps != np.roll(steps, period))
        repeats[OSTINATO_NOTES:] |= others[OSTINATO_NOTES:] == others[:-OSTINATO_NOTES]
    return repeats
