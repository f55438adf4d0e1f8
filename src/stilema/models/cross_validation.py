"""Judging each piece by a model that never saw it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from stilema.learn.method import Judgement, Labels, Method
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
