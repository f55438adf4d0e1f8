"""A logistic regression on the patterns of short stretches, of which even few works have many.

It reads the root of a profile, at unit length: that a pattern occurs says more than how often.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.learn.folds import even_sample
from stilema.learn.linear_folds import fit_logistic
from stilema.learn.method import ArrayLearner, Labels
from stilema.patterns.bags import PER_NOTES, Bag, columns_in, common_keys, sparse_rows

MOST_STRETCHES = 16_000


class HeldOut(NamedTuple):
    """Scores (cases × styles) from regressions that never saw the `piece` of each case."""

    piece: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class StretchRegression(ArrayLearner):
    """A logistic regression on stretches, fitted once for each inner fold.

    `weights` is patterns × samples × styles. The first sample is the mean of the others.

    `rates` is patterns × styles, per thousand notes, and `notes` the size of each style.
    """

    vocabulary: np.ndarray
    weights: np.ndarray
    rates: np.ndarray
    notes: np.ndarray

    @classmethod
    def fit(
        cls, bags: Sequence[Bag], labels: Labels, fold: np.ndarray
    ) -> tuple[StretchRegression, HeldOut, HeldOut]:
        """One sample leaves out each inner `fold`. Also scores its pieces, and their stretches."""
        vocabulary, styles = common_keys(bags), labels.style_count
        columns = [columns_in(vocabulary, bag.keys) for bag in bags]
        sizes = np.array([len(bag.stretch_sizes) for bag in bags])
        sample = even_sample(labels.style, sizes, MOST_STRETCHES)
        owner = sample.repeat(sizes[sample])
        runs = (_stretches(bags[row], columns[row]) for row in sample)
        most = sum(len(bags[row].stretch_rows) for row in sample)
        stretches = sparse_rows(runs, most=most, width=len(vocabulary))
        totals = np.repeat(stretches.sum(axis=1), np.diff(stretches.indptr))
        stretches.data = np.sqrt(stretches.data / totals)
        folds = np.arange(fold.max() + 1)
        members = fold[owner] != np.arange(max(len(folds), 1))[:, None]
        fitted = fit_logistic(stretches, labels.style[owner], members, styles)
        # The mean of the inner folds' regressions is as good as a further one, and costs nothing.
        weights = np.concatenate([fitted.mean(axis=1, keepdims=True), fitted[:, folds]], axis=1)
        # The spare last pattern takes what is numbered -1.
        counts = np.zeros((styles, len(vocabulary) + 1))
        for style, own, bag in zip(labels.style, columns, bags, strict=True):
            counts[style, own] += bag.counts
        notes = np.bincount(labels.style, [bag.notes for bag in bags])
        rates = (counts[:, :-1].T / notes * PER_NOTES).clip(max=np.finfo(np.float16).max)
        regression = cls(vocabulary, weights.astype(np.float16), rates.astype(np.float16), notes)
        pieces, rows = np.flatnonzero(fold >= 0), np.flatnonzero(fold[owner] >= 0)
        whole = [regression._scores(bags[row], columns[row])[1 + fold[row]] for row in pieces]
        short = (stretches @ fitted.reshape(len(fitted), -1)).reshape(len(owner), -1, styles)
        return (
            regression,
            HeldOut(pieces, np.reshape(whole, (-1, styles))),
            HeldOut(owner[rows], short[rows, fold[owner[rows]]]),
        )

    def scores(self, bag: Bag) -> np.ndarray:
        """Samples × styles."""
        return self._scores(bag, columns_in(self.vocabulary, bag.keys))

    def by_pattern(self, bag: Bag) -> np.ndarray:
        """The bag's keys × styles: what each pattern adds to the first sample's scores."""
        columns = columns_in(self.vocabulary, bag.keys)
        return self.weights[columns, 0] * _values(bag, columns)[:, None]

    def _scores(self, bag: Bag, columns: np.ndarray) -> np.ndarray:
        scores = _values(bag, columns) @ self._weights.take(columns, axis=0)
        return scores.reshape(self.weights.shape[1:])

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.weights.reshape(len(self.weights), -1).astype(np.float32)


def _values(bag: Bag, columns: np.ndarray) -> np.ndarray:
    known = bag.profile * (columns >= 0)
    return np.sqrt(known / (known.sum() or 1))


def _stretches(bag: Bag, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return columns.take(bag.stretch_rows), bag.stretch_profile, bag.stretch_sizes.cumsum()
