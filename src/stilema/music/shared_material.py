"""Finding pieces that share a passage or a tune, though neither is a copy of the other."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.music.fingerprint import LEAST_SHARED, RUN_NOTES, hashes_of_runs
from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.music.score import Score

LEAST_SHARE = 0.15
# A run that more pieces hold is a stock figure of the style.
MOST_HOLDERS = 32


def tune_hashes(music: Score | Performance | Recording) -> np.ndarray:
    steps = music.tune_steps()
    return hashes_of_runs(steps) if len(steps) >= RUN_NOTES else np.zeros(0, np.uint32)


def sharing_pairs(pieces: Sequence[np.ndarray]) -> list[tuple[int, int]]:
    """Pairs of pieces, each given as its hashes, that share much of the shorter one."""
    from scipy import sparse

    size = np.array([len(hashes) for hashes in pieces])
    _, run, holders = np.unique(np.concatenate(pieces), return_inverse=True, return_counts=True)
    telling = ((holders > 1) & (holders <= MOST_HOLDERS))[run]
    piece = np.repeat(np.arange(len(pieces)), size)[telling]
    shape = len(pieces), len(holders)
    holds = sparse.csr_array((np.ones(len(piece), np.int32), (piece, run[telling])), shape)
    shared = sparse.triu(holds @ holds.T, 1, format="coo")
    shorter = np.minimum(size[shared.row], size[shared.col])
    close = shared.data >= np.maximum(LEAST_SHARED, LEAST_SHARE * shorter)
    return list(zip(shared.row[close].tolist(), shared.col[close].tolist(), strict=True))
