"""Patterns counted, in a whole piece and in its short stretches, and laid against a vocabulary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stilema.attribution.patterns.viewpoints import VIEWPOINT_SHIFT, Occurrences

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PER_NOTES = 1000
STRETCH_NOTES = 48
PATTERNS_PER_VIEWPOINT = 850
# A vocabulary has long settled when this many keys have been seen.
VOCABULARY_SAMPLE = 6_000_000


@dataclass(frozen=True, eq=False)
class Bag:
    """A piece's distinct `keys`, sorted, with their `counts` and their `profile`.

    A profile is the root of each pattern's share within its viewpoint, which tames much-repeated
    figures. The stretches follow each other in `stretch_rows` (rows of `keys`) and
    `stretch_profile`; `stretch_sizes` says how many entries each has.
    """

    keys: np.ndarray
    counts: np.ndarray
    profile: np.ndarray
    notes: int
    stretch_rows: np.ndarray
    stretch_profile: np.ndarray
    stretch_sizes: np.ndarray

    @classmethod
    def of(cls, found: Occurrences, notes: int) -> Bag:
        keys, rows, counts = np.unique(found.key, return_inverse=True, return_counts=True)
        viewpoint = viewpoint_of(keys)
        stretches = max(round(notes / STRETCH_NOTES), 1)
        stretch_of_note = np.arange(notes) * stretches // notes
        cells, repeats = np.unique(stretch_of_note[found.note] << 32 | rows, return_counts=True)
        stretch, row = cells >> 32, cells & 0xFFFFFFFF
        return cls(
            keys,
            _compact(counts),
            _root_share(counts, viewpoint),
            notes,
            _compact(row),
            _root_share(repeats, stretch << 7 | viewpoint[row]),
            np.bincount(stretch, minlength=stretches),
        )


def viewpoint_of(keys: np.ndarray) -> np.ndarray:
    return keys >> VIEWPOINT_SHIFT


def common_keys(bags: Sequence[Bag], *, per_viewpoint: int = PATTERNS_PER_VIEWPOINT) -> np.ndarray:
    """A sorted vocabulary: each viewpoint's patterns that most pieces share, and two at least."""
    stride = sum(len(bag.keys) for bag in bags) // VOCABULARY_SAMPLE + 1
    keys, pieces = np.unique(np.concatenate([b.keys for b in bags[::stride]]), return_counts=True)
    shared = pieces >= min(2, pieces.max())
    keys, pieces = keys[shared], pieces[shared]
    order = np.lexsort((-pieces, viewpoint_of(keys)))
    viewpoint = viewpoint_of(keys[order])
    rank = np.arange(len(order)) - np.searchsorted(viewpoint, viewpoint)
    return np.sort(keys[order[rank < per_viewpoint]])


def columns_of(keys: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """Each key's place in the vocabulary, or -1."""
    places = np.minimum(np.searchsorted(vocabulary, keys), len(vocabulary) - 1)
    return np.where(vocabulary[places] == keys, places, -1).astype(np.int32)


def sparse_rows(
    columns: Sequence[np.ndarray], values: Sequence[np.ndarray], sizes: Sequence[int], width: int
) -> csr_array:
    """Rows of these `sizes`, from entries laid end to end. Those of column -1 are left out."""
    from scipy.sparse import csr_array

    column = np.concatenate(columns)
    known = np.flatnonzero(column >= 0)
    bounds = np.searchsorted(known, np.r_[0, np.cumsum(sizes)]).astype(np.int32)
    data = np.concatenate(values)[known].astype(np.float32)
    return csr_array((data, column[known], bounds), shape=(len(sizes), width))


def count_matrix(bags: Sequence[Bag], vocabulary: np.ndarray) -> csr_array:
    """Pieces × vocabulary."""
    columns = [columns_of(bag.keys, vocabulary) for bag in bags]
    sizes = [len(bag.keys) for bag in bags]
    return sparse_rows(columns, [bag.counts for bag in bags], sizes, len(vocabulary))


def _root_share(counts: np.ndarray, total_of: np.ndarray) -> np.ndarray:
    return np.sqrt(counts / np.bincount(total_of, counts)[total_of]).astype(np.float32)


def _compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
