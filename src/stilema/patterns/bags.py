"""Patterns counted, in a whole piece and in its short stretches, and laid against a vocabulary."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from stilema.patterns.viewpoints import Occurrences, viewpoint_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PER_NOTES = 1000
# A piece is cut into about this many stretches, within these bounds on their length.
STRETCHES, STRETCH_NOTES = 32, (16, 48)
PATTERNS_PER_VIEWPOINT = 900
# A vocabulary has long settled when this many keys have been seen.
VOCABULARY_SAMPLE = 3_000_000


@dataclass(frozen=True, eq=False)
class Bag:
    """A piece's distinct `keys`, sorted, with their `counts` and their `profile`.

    A profile is the root of each pattern's share within its viewpoint, which tames much-repeated
    figures. The stretches follow each other in `stretch_rows` (rows of `keys`) and
    `stretch_profile`; `stretch_sizes` counts the entries of each.
    """

    keys: np.ndarray
    counts: np.ndarray
    stored_profile: np.ndarray
    notes: int
    stretch_rows: np.ndarray
    stretch_profile: np.ndarray
    stretch_sizes: np.ndarray

    @property
    def profile(self) -> np.ndarray:
        """Stored in half precision, since a large corpus is mostly these."""
        return self.stored_profile.astype(np.float32)

    @classmethod
    def of(cls, found: Occurrences, notes: int) -> Bag:
        keys, rows, counts = np.unique(found.key, return_inverse=True, return_counts=True)
        viewpoint = viewpoint_of(keys)
        shortest, longest = STRETCH_NOTES
        stretches = max(round(notes / min(max(notes / STRETCHES, shortest), longest)), 1)
        stretch_of_note = np.arange(notes) * stretches // notes
        cells = stretch_of_note[found.note] * len(keys) + rows
        cells, repeats = np.unique(_compact(cells), return_counts=True)  # Narrow ones sort faster.
        stretch, row = np.divmod(cells.astype(np.int64), len(keys))
        return cls(
            keys,
            _compact(counts),
            _root_share(counts, viewpoint),
            notes,
            _compact(row),
            _root_share(repeats, stretch << 7 | viewpoint[row]),
            np.bincount(stretch, minlength=stretches),
        )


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


def columns_in(vocabulary: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in a sorted vocabulary, or -1."""
    places = vocabulary.searchsorted(keys)
    return np.where(vocabulary.take(places, mode="clip") == keys, places, -1)


def rows_for(keys: np.ndarray, vocabulary: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Each key's row of a table over a sorted vocabulary, or zeros."""
    columns = columns_in(vocabulary, keys)
    rows = table[columns].astype(float)
    rows[columns < 0] = 0
    return rows


def sparse_rows(
    rows: Iterable[tuple[np.ndarray, np.ndarray, Any]], *, most: int, width: int
) -> csr_array:
    """A matrix from runs of entries: their columns, their values, and where each row of them ends.

    There are at `most` so many entries, and those in column -1 are left out.
    """
    from scipy.sparse import csr_array

    # Untouched pages cost nothing, so room for every entry is cheaper than a second pass.
    indices, data = np.empty(most, np.int32), np.empty(most, np.float32)
    bounds, filled = [np.zeros(1, int)], 0
    for columns, values, ends in rows:
        kept = np.flatnonzero(columns >= 0)
        indices[filled : filled + len(kept)] = columns.take(kept)
        data[filled : filled + len(kept)] = values.take(kept)
        bounds.append(filled + kept.searchsorted(ends))
        filled += len(kept)
    indptr = np.concatenate(bounds, dtype=np.int32)
    return csr_array((data[:filled], indices[:filled], indptr), shape=(len(indptr) - 1, width))


def count_matrix(bags: Sequence[Bag], vocabulary: np.ndarray) -> csr_array:
    """Pieces × vocabulary."""
    rows = ((columns_in(vocabulary, bag.keys), bag.counts, [len(bag.keys)]) for bag in bags)
    return sparse_rows(rows, most=sum(len(bag.keys) for bag in bags), width=len(vocabulary))


def _root_share(counts: np.ndarray, total_of: np.ndarray) -> np.ndarray:
    return np.sqrt(counts / np.bincount(total_of, counts)[total_of]).astype(np.float16)


def _compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
