"""Our methods as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from stilema.api.train import train
from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Piece
from stilema.errors import InputError, blaming
from stilema.models.inputs import Source, read_one
from stilema.parallel.threads import one_thread


class StyleClassifier(ClassifierMixin, BaseEstimator):
    """A case is a file, a note table or a music21 Stream. `kind` says how MIDI is read.

    The other options are those of `stilema.train`, and ``model_`` is the model that it made.

    >>> cross_val_score(StyleClassifier(), files, composers, scoring="balanced_accuracy")
    """

    def __init__(self, *, method: str | None = None, kind: str | None = None, seed: int = 0):
        self.method, self.kind, self.seed = method, kind, seed

    @one_thread()
    def fit(self, X: Sequence[Source], y: Any, groups: Any = None) -> Self:
        """`groups` names each case's work. Without it, copies are found and grouped."""
        check_consistent_length(X, y, groups)
        works = [""] * len(X) if groups is None else map(str, groups)
        pieces = [
            Piece(
                name,
                music.kept(getattr(music, "kept_seconds", None)),
                Entry(Path(name), str(style), work),
            )
            for (name, music), style, work in zip(
                (read_one(source, self.kind) for source in X), np.asarray(y), works, strict=True
            )
        ]
        kinds = {piece.music.kind for piece in pieces}
        if len(kinds) != 1:
            raise InputError("the cases are not of one kind; give kind='score' to read MIDI so")
        corpus = Corpus("the cases", kinds.pop(), pieces, [])
        self.model_ = train(corpus, method=self.method, seed=self.seed)
        self.classes_ = np.array([c for c in np.unique(y) if str(c) in self.model_.styles])
        return self

    @one_thread()
    def predict_proba(self, X: Sequence[Source]) -> np.ndarray:
        """Cases × ``classes_``, calibrated as if all styles were equally likely."""
        check_is_fitted(self)
        model, rows = self.model_, []
        for source in X:
            name, music = read_one(source, model.kind)
            with blaming(name):
                rows.append(model.classifier.judge(model.method.prepare(music)).probabilities)
        columns = [model.styles.index(str(style)) for style in self.classes_]
        return np.reshape(rows, (-1, len(model.styles)))[:, columns]

    def predict(self, X: Sequence[Source]) -> np.ndarray:
        """The likeliest style, sure or not."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
