"""Recognizing copies of a piece, also transposed, cut or lightly edited, without keeping it.

A piece is the set of hashes of its runs of notes. A fingerprint keeps the smallest few, which is
a random sample that every copy agrees on.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.music.score import Score
from stilema.music.stream import Stream

RUN_NOTES = 12
KEPT_HASHES = 48
EXCERPT_HASHES, EXCERPT_SPACING = 128, 3
COPY_OVERLAP = 0.5
# Short stock phrases recur by chance, so a few shared runs prove nothing.
LEAST_SHARED = 6
# Looking at the first holders of a hash is enough to link copies, and keeps the work linear.
HOLDERS_PER_HASH = 16


def run_hashes(music: Score | Performance | Recording | Stream) -> np.ndarray:
    """The sorted, distinct hashes of all runs of notes."""
    return hashes_of_runs(music.steps())


def hashes_of_runs(steps: np.ndarray, length: int = RUN_NOTES) -> np.ndarray:
    steps = steps.astype(np.uint64)
    length = min(length, len(steps))
    hashes = np.zeros(len(steps) - length + 1, np.uint64)
    for offset in range(length):
        hashes = (hashes + steps[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return np.unique((hashes >> np.uint64(32)).astype(np.uint32))


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """The kept hashes of many pieces, sorted, with the piece that each belongs to."""

    hashes: np.ndarray
    piece: np.ndarray
    count: np.ndarray
    highest: np.ndarray

    @classmethod
    def of(cls, pieces: Sequence[np.ndarray], *, for_excerpts: bool = False) -> Fingerprints:
        """To know a short excerpt too, a piece must keep hashes all along its length."""
        kept = [
            hashes[
                : max(len(hashes) // EXCERPT_SPACING, EXCERPT_HASHES)
                if for_excerpts
                else KEPT_HASHES
            ]
            for hashes in pieces
        ]
        count = np.array([len(hashes) for hashes in kept], np.int32)
        hashes = np.concatenate(kept)
        order = np.argsort(hashes, kind="stable")
        piece = np.repeat(np.arange(len(kept), dtype=np.int32), count)
        return cls(hashes[order], piece[order], count, hashes[np.cumsum(count) - 1])

    def copies_of(self, hashes: np.ndarray) -> np.ndarray:
        """The pieces that mostly hold this one, or that it mostly holds; the closest first."""
        first = np.searchsorted(self.hashes, hashes)
        last = np.searchsorted(self.hashes, hashes, side="right")
        rows = first[last > first, None] + np.arange(HOLDERS_PER_HASH)
        piece, shared = np.unique(
            self.piece[rows[rows < last[last > first, None]]], return_counts=True
        )
        comparable = np.searchsorted(hashes, self.highest[piece], side="right")
        overlap = shared / np.minimum(comparable, self.count[piece])
        identical = (shared == self.count[piece]) & (shared == len(hashes))
        is_copy = ((overlap >= COPY_OVERLAP) & (shared >= LEAST_SHARED)) | identical
        return piece[is_copy][np.argsort(-overlap[is_copy], kind="stable")]


def copy_pairs(pieces: Sequence[np.ndarray]) -> list[tuple[int, int]]:
    """Pairs of indices, the lower first, of pieces that are copies of each other."""
    fingerprints = Fingerprints.of(pieces)
    pairs = {
        (min(index, other), max(index, other))
        for index, hashes in enumerate(pieces)
        for other in fingerprints.copies_of(hashes).tolist()
        if other != index
    }
    return sorted(pairs)
