"""Leaving out one value of a manifest's column at a time, such as an edition or a genre."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.corpus.listing import comparable
from stilema.errors import InputError
from stilema.learn.folds import assign_folds
from stilema.learn.method import Labels

MOST_VALUES = 200


def column_values(corpus: Corpus, column: str) -> np.ndarray:
    """Each piece's cell in that column, without the differences that typing adds."""
    known = {comparable(name): name for name in corpus.pieces[0].entry.columns}
    if comparable(column) not in known:
        choice = ", ".join(name for name in known if name not in ("path", "style"))
        cure = f"choose from {choice}" if choice else "list the corpus in a manifest that has it"
        raise InputError(f"there is no column {column!r} to hold out; {cure}")
    values = [comparable(piece.entry.columns[known[comparable(column)]]) for piece in corpus.pieces]
    if not all(values):
        raise InputError(f"{corpus.pieces[values.index('')].name} has no {column}; fill it in")
    if len(set(values)) > MOST_VALUES:
        raise InputError(f"{column} has over {MOST_VALUES} values; use it as the group instead")
    return np.array(values)


def hold_out_splits(
    labels: Labels, values: np.ndarray, *, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows to train on and to test, sharing neither a value nor a group.

    A value that holds all of some style cannot be left out, and is only ever trained on.
    """

    def sizes(rows: np.ndarray) -> np.ndarray:
        return np.bincount(labels.style[rows], minlength=labels.style_count)

    for value in np.unique(values):
        held, tests = values == value, [values == value]
        if (2 * sizes(~np.isin(labels.group, labels.group[held])) < sizes(~held)).any():
            # Most groups cross the column, as singers do sentences: a few at a time are tested.
            folds = assign_folds(labels, seed=seed)
            tests = [held & (folds == fold) for fold in np.unique(folds[held])]
        for test in tests:
            training = ~held & ~np.isin(labels.group, labels.group[test])
            if sizes(training).all():
                yield np.flatnonzero(training), np.flatnonzero(test)
