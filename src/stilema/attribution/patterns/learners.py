"""Three learners of the committee, each of which gives every pattern a weight for every style.

The ridge weighs whole pieces, the logistic regression short stretches, and the counts compare
each pattern's rate in a style with its rate in all styles.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stilema.attribution.patterns.bags import (
    PER_NOTES,
    Bag,
    columns_in,
    sparse_rows,
    viewpoints_in,
)
from stilema.attribution.patterns.viewpoints import viewpoint_of
from stilema.learn.linear_folds import fit_logistic, fit_ridge
from stilema.learn.method import Labels, State

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_STRETCHES = 8000
SHRINKAGE = 0.05
BATCH_PIECES = 12


class HeldOut(NamedTuple):
    """Scores (cases × learners × styles) from learners that never saw the piece of each case."""

    piece: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Learners:
    """`learned` is patterns × 2 × styles: the ridge's and the logistic regression's weights.

    `rates` is patterns × styles, per thousand notes, and `notes` the size of each style.
    """

    vocabulary: np.ndarray
    learned: np.ndarray
    ridge_offsets: np.ndarray
    rates: np.ndarray
    notes: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        """Patterns × 3 × styles, with a last row of zeros for unknown patterns."""
        counted = _count_weights(self.vocabulary, self.rates * (self.notes / PER_NOTES))
        weights = np.concatenate([self.learned, counted[:, None]], axis=1, dtype=np.float32)
        return np.concatenate([weights, np.zeros_like(weights[:1])])

    def columns_of(self, keys: np.ndarray) -> np.ndarray:
        return columns_in(self.vocabulary, keys)

    @cached_property
    def viewpoints(self) -> int:
        return viewpoints_in(self.vocabulary)

    @cached_property
    def _table(self) -> np.ndarray:
        """The weights, and whether each style uses the pattern: one look-up fetches them all."""
        used = (self.rates > 0)[:, None]
        return np.hstack([self.weights[:-1], used]).reshape(len(used), -1)

    @cached_property
    def offsets(self) -> np.ndarray:
        return np.r_[self.ridge_offsets[None], np.zeros((2, len(self.notes)))]

    def predict(self, bag: Bag) -> tuple[np.ndarray, np.ndarray]:
        """The piece's scores (learners × styles), and the share of it that each style knows."""
        columns = self.columns_of(bag.keys)
        known = np.flatnonzero(columns >= 0)
        profile, styles = bag.stored_profile.take(known).astype(np.float32), len(self.notes)
        sums = np.array([profile, profile**2]) @ self._table.take(columns.take(known), axis=0)
        scores = sums[0, :-styles].reshape(-1, styles) + self.offsets
        return scores, _coverage(sums[1, -styles:], bag.viewpoints, self.viewpoints)

    def state(self) -> State:
        return State({name: getattr(self, name) for name in self.__dataclass_fields__}, {})

    @classmethod
    def restore(cls, state: State) -> Learners:
        return cls(**state.arrays)


def fit_learners(
    bags: Sequence[Bag], labels: Labels, fold: np.ndarray, vocabulary: np.ndarray, *, seed: int
) -> tuple[Learners, HeldOut, HeldOut, np.ndarray, np.ndarray]:
    """The learners; their held-out scores on pieces and on stretches; the held-out coverage.

    Last come the inner folds' weights, as learners × patterns × folds × styles.
    `fold` is each piece's inner fold, counted from 0, or -1 if it is never held out.
    """
    styles, folds = labels.style_count, fold.max() + 1
    # Each inner fold's training set, and then everything.
    members = fold != np.r_[np.arange(folds), -2][:, None]
    sample = _stretch_sample(bags, labels, seed)
    owner = np.repeat(sample, [len(bags[row].stretch_sizes) for row in sample])
    pieces, stretches, counts = _matrices(bags, labels, fold, vocabulary, sample)
    total = counts.sum(axis=0).T
    ridge, offsets = fit_ridge(pieces, labels.style, members, styles)
    # The mean of the inner folds' regressions is as good as a further one, and costs nothing.
    logistic = fit_logistic(
        stretches, labels.style[owner], members[: max(folds, 1), owner], styles, seed=seed
    )

    piece_scores = np.zeros((len(bags), 3, styles))
    stretch_scores = np.zeros((len(owner), 3, styles))
    coverage = np.zeros((len(bags), styles))
    by_fold = np.zeros((3, len(vocabulary), folds, styles), np.float32)
    for k in range(folds):
        seen = total - counts[k].T
        counted = _count_weights(vocabulary, seen)
        weights = np.hstack([ridge[:, k], logistic[:, k], counted], dtype=np.float32)
        by_fold[:, :, k] = np.split(weights, 3, axis=1)
        held_pieces = pieces[fold == k]
        for matrix, scores, rows in (
            (held_pieces, piece_scores, fold == k),
            (stretches[fold[owner] == k], stretch_scores, fold[owner] == k),
        ):
            scores[rows] = (matrix @ weights).reshape(-1, 3, styles)
            scores[rows, 0] += offsets[k]
        held_pieces.data **= 2
        coverage[fold == k] = held_pieces @ (seen > 0).astype(np.float32)

    notes = np.bincount(labels.style, [bag.notes for bag in bags])
    learners = Learners(
        vocabulary,
        np.stack([ridge[:, -1], logistic.mean(axis=1)], axis=1).astype(np.float16),
        offsets[-1],
        (total / notes * PER_NOTES).clip(max=6e4).astype(np.float16),
        notes,
    )
    tested, tested_stretches = np.flatnonzero(fold >= 0), fold[owner] >= 0
    return (
        learners,
        HeldOut(tested, piece_scores[tested]),
        HeldOut(owner[tested_stretches], stretch_scores[tested_stretches]),
        _coverage(coverage, np.array([[bag.viewpoints] for bag in bags]), learners.viewpoints)[
            tested
        ],
        by_fold,
    )


def _matrices(
    bags: Sequence[Bag],
    labels: Labels,
    fold: np.ndarray,
    vocabulary: np.ndarray,
    sample: np.ndarray,
) -> tuple[csr_array, csr_array, np.ndarray]:
    """The profiles of all pieces and of sampled stretches; counts by fold, style and pattern."""
    width = len(vocabulary)
    # The spare last fold and first pattern take what is numbered -1.
    counts = np.zeros((fold.max() + 2, labels.style_count, 1 + width), np.float32)
    first_cell = (fold % len(counts) * labels.style_count + labels.style) * (1 + width) + 1
    sampled: dict[int, Any] = dict.fromkeys(sample.tolist())

    def piece_rows() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for rows in _batches(range(len(bags))):
            batch = [bags[row] for row in rows]
            sizes = np.array([len(bag.keys) for bag in batch])
            columns = columns_in(vocabulary, np.concatenate([bag.keys for bag in batch]))
            repeats = np.concatenate([bag.counts for bag in batch], dtype=np.float32)
            np.add.at(counts.ravel(), first_cell[rows].repeat(sizes) + columns, repeats)
            for row, end, size in zip(rows, sizes.cumsum(), sizes, strict=True):
                if row in sampled:
                    sampled[row] = columns[end - size : end].take(bags[row].stretch_rows)
            yield columns, np.concatenate([bag.stored_profile for bag in batch]), sizes.cumsum()

    def stretch_rows() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for rows in _batches(list(sampled)):
            yield (
                np.concatenate([sampled.pop(row) for row in rows]),
                np.concatenate([bags[row].stretch_profile for row in rows]),
                np.concatenate([bags[row].stretch_sizes for row in rows]).cumsum(),
            )

    pieces = sparse_rows(piece_rows(), most=sum(len(bag.keys) for bag in bags), width=width)
    most = sum(len(bags[row].stretch_rows) for row in sampled)
    return pieces, sparse_rows(stretch_rows(), most=most, width=width), counts[..., 1:]


def _batches(rows: Sequence[int]) -> Iterator[Sequence[int]]:
    """Threads that work a piece at a time would mostly wait for the interpreter."""
    return (rows[first : first + BATCH_PIECES] for first in range(0, len(rows), BATCH_PIECES))


def _coverage(known: np.ndarray, found: np.ndarray | int, learned: int) -> np.ndarray:
    """The log-odds that a pattern of the piece is among a style's common ones.

    `found` and `learned` count the piece's viewpoints and the model's. One that finds nothing, as
    counterpoint in a single line, counts as unknown.
    """
    share = np.clip(known / np.maximum(found, learned, dtype=known.dtype), 1e-3, 1 - 1e-3)
    return np.log(share / (1 - share))


def _count_weights(vocabulary: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each pattern's log-share of its viewpoint in each style, shrunk toward all styles'."""
    first = np.flatnonzero(np.diff(viewpoint_of(vocabulary), prepend=-1))
    sizes = np.diff(first, append=len(vocabulary))
    totals = np.add.reduceat(counts, first) + 1
    shares = (counts / np.repeat(totals, sizes, axis=0)).astype(np.float32)
    mean = np.full((counts.shape[1], 1), 1 / counts.shape[1], np.float32)
    floor = np.repeat(1 / totals @ mean, sizes, axis=0).astype(np.float32)
    weights = np.log(shares + SHRINKAGE * shares @ mean + floor)
    return weights - weights @ mean


def _stretch_sample(bags: Sequence[Bag], labels: Labels, seed: int) -> np.ndarray:
    """The pieces whose stretches are learned from: all, or in a large corpus an even sample."""
    sizes = np.array([len(bag.stretch_sizes) for bag in bags])
    order = np.random.default_rng(seed).permutation(len(bags))
    earlier = np.zeros(len(bags))
    for style in range(labels.style_count):
        rows = order[labels.style[order] == style]
        earlier[rows] = np.cumsum(sizes[rows]) - sizes[rows]
    order = np.argsort(earlier, kind="stable")
    within = np.cumsum(sizes[order]) - sizes[order] < MOST_STRETCHES
    return np.sort(order[within | (earlier[order] == 0)])
