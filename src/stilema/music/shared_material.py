"""Finding pieces that share passages or their opening, though neither is a copy of the other."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.music.fingerprint import LEAST_SHARED, hashes_of_runs
from stilema.music.score import Score

LEAST_SHARE = 0.15
# A line's runs recur by chance less than those of chords, and outlast changes to the other voices.
LINE_STEPS, LEAST_LINE_SHARE = 8, 0.08
# The prior counts as one more pair, and so matters only in a style of very few pieces.
TIMES_THE_USUAL, PRIOR_LINE_SHARE = 4, 0.06
# An opening of fewer different intervals is a scale, a trill or a broken chord.
OPENING_STEPS, LEAST_OPENING_INTERVALS = 12, 5
# A run that more pieces hold is a stock figure of the style.
MOST_HOLDERS = 32


def sharing_pairs(pieces: Sequence[np.ndarray]) -> list[tuple[int, int]]:
    """Pairs of pieces, each given as its hashes, that share much of the shorter one."""
    size = np.array([len(hashes) for hashes in pieces])
    one, other, shared = shared_runs(pieces)
    close = shared >= np.maximum(LEAST_SHARED, LEAST_SHARE * np.minimum(size[one], size[other]))
    return list(zip(one[close].tolist(), other[close].tolist(), strict=True))


def version_pairs(scores: Sequence[Score]) -> list[tuple[int, int]]:
    """Pairs of scores that share much of their voices' lines, or open with the same subject."""
    lines, openings = zip(*map(_line_hashes, scores), strict=True)
    size = np.array([len(hashes) for hashes in lines])
    one, other, shared = shared_runs(lines)
    # In a formulaic style all pieces share much, so a pair must stand out from their other pairs.
    total = np.bincount(np.r_[one, other], np.r_[shared, shared], len(scores))
    length = np.sqrt(size[one] * size[other])
    elsewhere = np.maximum(total[one], total[other]) - shared
    usual = (elsewhere + PRIOR_LINE_SHARE * length) / (len(scores) - 1)
    least = np.maximum(LEAST_LINE_SHARE * length, TIMES_THE_USUAL * usual)
    # One stock progression gives runs in every voice at once.
    voices = np.array([len(np.unique(score.voice)) for score in scores])
    close = shared >= np.maximum(least, LINE_STEPS * (1 + np.minimum(voices[one], voices[other])))
    one, other = np.hstack([(one[close], other[close]), shared_runs(openings)[:2]]).tolist()
    return list(zip(one, other, strict=True))


def shared_runs(pieces: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of pieces that share any hashes, the lower first, and how many."""
    from scipy import sparse

    _, run, holders = np.unique(np.concatenate(pieces), return_inverse=True, return_counts=True)
    telling = ((holders > 1) & (holders <= MOST_HOLDERS))[run]
    piece = np.repeat(np.arange(len(pieces)), [len(hashes) for hashes in pieces])[telling]
    shape = len(pieces), len(holders)
    holds = sparse.csr_array((np.ones(len(piece), np.int32), (piece, run[telling])), shape)
    shared = sparse.triu(holds @ holds.T, 1, format="coo")
    return shared.row, shared.col, shared.data


def _line_hashes(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The runs of each voice's top line, and the first run of the voice that begins.

    A step is an interval, and whether it takes longer than the step before, as long or less.
    """
    rows = np.lexsort((-score.pitch, score.onset_quarters, score.voice))
    for column in (score.onset_quarters, score.pitch):  # Drop chords' lower notes, then repeats.
        is_new = (np.diff(column[rows]) != 0) | (np.diff(score.voice[rows]) != 0)
        rows = rows[np.r_[True, is_new]]
    onset, interval = score.onset_quarters[rows], np.diff(score.pitch[rows].astype(np.int64))
    slowing = np.sign(np.diff(np.diff(onset), prepend=0).round(3))
    steps, none = interval + 128 + 256 * (slowing + 1), np.zeros(0, np.uint32)
    first = int(onset.argmin())
    opening = slice(first + 1, first + OPENING_STEPS)
    is_subject = len(set(interval[opening].tolist())) >= LEAST_OPENING_INTERVALS
    return (
        hashes_of_runs(steps, LINE_STEPS) if len(steps) >= LINE_STEPS else none,
        hashes_of_runs(np.r_[interval[first] + 128, steps[opening]]) if is_subject else none,
    )
