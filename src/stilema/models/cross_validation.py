"""Judging each piece by a model that never saw it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from stilema.attribution.committee import CommitteeClassifier
from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.learn.folds import splits
from stilema.learn.method import Classifier, Judgement, Labels, Method
from stilema.learn.metrics import confusion_matrix
from stilema.parallel.spreading import map_folds

Split = tuple[np.ndarray, np.ndarray]


def cross_validate(
    method: Method,
    examples: Sequence[Any],
    cases: Sequence[Sequence[Any]],
    labels: Labels,
    splits: Iterable[Split],
    seed: int,
) -> dict[int, list[Judgement]]:
    """The judgements of each tested piece's cases, in the pieces' order.

    A split is the rows to train on and the rows to test.
    """
    test_fold = partial(_test_fold, method, examples, cases, labels, seed)
    outcomes = map_folds(test_fold, list(splits), "Cross-validating")
    return dict(sorted(item for outcome in outcomes for item in outcome.items()))


def trained_and_tested(
    method: Method, corpus: Corpus, examples: Sequence[Any], *, seed: int
) -> Classifier:
    """A classifier of scores. The default one keeps the confusion that `evaluate` would show."""
    classifier, labels = method.fit(examples, corpus.labels, seed=seed), corpus.labels
    if not isinstance(classifier, CommitteeClassifier) or classifier.verifies:
        return classifier
    try:
        # Whether a verdict can be sure rests on this, so it does not follow the user's seed.
        folds = corpus.folds(seed=0)
    except InputError:  # `evaluate` would refuse, so the figure of the inner folds stays.
        return classifier
    cases = [[example] for example in examples]
    judged = cross_validate(method, examples, cases, labels, splits(folds), seed)
    probabilities = np.array([judgement.probabilities for (judgement,) in judged.values()])
    choice = replace(
        classifier.attributor.choice, confusion=confusion_matrix(labels.style, probabilities)
    )
    return replace(classifier, attributor=replace(classifier.attributor, choice=choice))


def _test_fold(
    method: Method,
    examples: Sequence[Any],
    cases: Sequence[Sequence[Any]],
    labels: Labels,
    seed: int,
    split: Split,
) -> dict[int, list[Judgement]]:
    training, test = split
    classifier = method.fit([examples[row] for row in training], labels.select(training), seed=seed)
    return {row: [classifier.judge(case) for case in cases[row]] for row in test.tolist()}
