"""Fitting a method to a corpus: once for a model, or once for each fold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import blaming
from stilema.learn.folds import splits
from stilema.learn.method import Judgement, Labels, Method
from stilema.models.kinds import KINDS
from stilema.models.model import Model
from stilema.music.fingerprint import Fingerprints
from stilema.parallel.spreading import map_folds


def fit_model(corpus: Corpus, method: str | None, *, seed: int, **options: Any) -> Model:
    kind = KINDS[corpus.kind]
    name, learner = kind.method(method, **options)
    corpus, examples = corpus.prepared(learner)
    with blaming(corpus.name):
        classifier = learner.fit(examples, corpus.labels, seed=seed)
    # Only a written piece can come again note for note.
    fingerprints = None if kind.is_played else Fingerprints.of(corpus.hashes)
    trained_styles = corpus.labels.style.astype(np.int32)
    return Model(
        kind.name, name, learner, classifier, corpus.styles, trained_styles, fingerprints, seed
    )


def cross_validate(
    method: Method,
    examples: Sequence[Any],
    cases: Sequence[Sequence[Any]],
    labels: Labels,
    folds: np.ndarray,
    seed: int,
) -> dict[int, list[Judgement]]:
    """Each held-out piece's cases, judged by a model of the other folds, in the pieces' order."""
    test_fold = partial(_test_fold, method, examples, cases, labels, seed)
    outcomes = map_folds(test_fold, list(splits(folds)), "Cross-validating")
    return dict(sorted(item for outcome in outcomes for item in outcome.items()))


def _test_fold(
    method: Method,
    examples: Sequence[Any],
    cases: Sequence[Sequence[Any]],
    labels: Labels,
    seed: int,
    split: tuple[np.ndarray, np.ndarray],
) -> dict[int, list[Judgement]]:
    training, test = split
    classifier = method.fit([examples[row] for row in training], labels.select(training), seed=seed)
    return {row: [classifier.judge(case) for case in cases[row]] for row in test.tolist()}
