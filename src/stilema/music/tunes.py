"""Finding settings of one tune, whatever their key, rhythm and passing notes.

Two melodies are one tune if most of their notes are the same ones in the same order: their longest
common subsequence. Each is aligned only with the few that share most of its rarer figures.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.music.fingerprint import RUN_NOTES, hashes_of_runs
from stilema.music.shared_material import shared_runs

# A longer melody is no tune, and is known by its passages.
MOST_TUNE_STEPS = 120
FIGURE_STEPS = 5
NEIGHBOURS = 8
# Of the geometric mean of the two lengths. A melody's unrelated neighbours have about 0.55.
LEAST_IN_COMMON = 0.8
_NO_NOTE = 100


def tune_pairs(melodies: Sequence[np.ndarray]) -> list[tuple[int, int]]:
    """Pairs of melodies, each given as its steps in semitones, that are one tune."""
    rows = np.flatnonzero([RUN_NOTES <= len(steps) <= MOST_TUNE_STEPS for steps in melodies])
    if len(rows) < 2:
        return []
    tunes = [melodies[row] for row in rows]
    notes = np.array([len(steps) + 1 for steps in tunes])
    one, other = _neighbours(tunes, notes)
    pitch = np.full((notes.max(), len(tunes)), _NO_NOTE, np.int8)
    for column, steps in enumerate(tunes):
        line = np.cumsum(np.r_[0, steps])
        pitch[: len(line), column] = (line - round(line.mean())).clip(-60, 60)
    ours, theirs = np.where(pitch == _NO_NOTE, -pitch, pitch).take(one, 1), pitch.take(other, 1)
    common = np.max([_in_common(ours + shift, theirs) for shift in (-1, 0, 1)], axis=0)
    same = common >= LEAST_IN_COMMON * np.sqrt(notes[one] * notes[other])
    return list(zip(rows[one[same]].tolist(), rows[other[same]].tolist(), strict=True))


def _neighbours(tunes: Sequence[np.ndarray], notes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that are worth aligning, the lower first."""
    one, other, shared = shared_runs([hashes_of_runs(steps, FIGURE_STEPS) for steps in tunes])
    one, other, shared = np.r_[one, other], np.r_[other, one], np.r_[shared, shared]
    order = np.lexsort((-shared / np.sqrt(notes[other]), one))
    one, other = one[order], other[order]
    near = np.arange(len(one)) - np.searchsorted(one, one) < NEIGHBOURS
    # Tunes of very unequal lengths cannot have enough in common.
    near &= abs(np.log(notes[one] / notes[other])) <= -2 * np.log(LEAST_IN_COMMON)
    pairs = np.unique(np.sort([one[near], other[near]], axis=0), axis=1)
    return pairs[0], pairs[1]


def _in_common(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The length of the longest common subsequence of each column and its counterpart."""
    best = np.zeros((len(theirs) + 1, theirs.shape[1]), np.int8)
    for note in ours:
        np.maximum(best[1:], best[:-1] + (theirs == note), out=best[1:])
        # A running maximum by doubling, which is many times quicker than `accumulate`.
        for reach in 2 ** np.arange(len(theirs).bit_length()):
            best[reach:] = np.maximum(best[reach:], best[:-reach])
    return best[-1]
