"""Stretches of a score: at random, to test on little music, or by their bars."""

import re
from dataclasses import replace

import numpy as np

from stilema.errors import InputError
from stilema.music.score import Score


def random_excerpt(score: Score, notes: int, rng: np.random.Generator) -> Score:
    """All voices' notes over a stretch of time that holds about `notes` notes.

    The stretch begins and ends between onsets, so it may hold the rest of its last chord too.
    """
    onset = score.onset_quarters
    first = np.searchsorted(onset, onset[rng.integers(max(len(score) - notes, 0) + 1)])
    last = np.searchsorted(onset, onset[min(first + notes, len(score)) - 1], side="right")
    return replace(score.select(slice(first, last)), given_key=None)


def in_bars(score: Score, bars: tuple[int, int] | str) -> Score:
    """The notes that begin from the first to the last of these printed bars."""
    text = bars if isinstance(bars, str) else "-".join(map(str, bars))
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", text)):
        raise InputError(f"{text!r} is no span of bars; write the first and the last, as in 12-40")
    first, last = int(match[1]), int(match[2] or match[1])
    number = score.bars.number[score.bars.index_at(score.onset_quarters)]
    rows = np.flatnonzero((number >= first) & (number <= last))
    if not len(rows):
        raise InputError(
            f"has no note from bar {first} to {last}; choose within {number.min()}-{number.max()}"
        )
    if rows[-1] - rows[0] >= len(rows):
        raise InputError(f"bars {text} come more than once; put each movement in a file of its own")
    return score.select(rows)
