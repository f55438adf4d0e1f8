"""How well does a method tell these styles apart, on pieces that it never saw?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from stilema.errors import InputError, blaming
from stilema.learn import metrics
from stilema.learn.folds import splits
from stilema.learn.method import Judgement, Labels, Method
from stilema.learn.verdict import verdict_of
from stilema.music.excerpt import random_excerpt
from stilema.report.table import Report, Table, counted, percent
from stilema.workflows.corpus import Corpus, as_corpus
from stilema.workflows.group_list import GroupList
from stilema.workflows.methods import choose_method
from stilema.workflows.parallel import map_files, map_folds

EXCERPTS_PER_PIECE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Report):
    """Held-out judgements, one per case: a piece, or an excerpt of the piece at `piece_rows`."""

    corpus: Corpus
    method_name: str
    method: Method
    judgements: list[Judgement]
    piece_rows: np.ndarray
    excerpt_notes: int | None
    seed: int

    def __repr__(self) -> str:
        return f"<Evaluation of {self.corpus.name}: {percent(self.balanced_accuracy)} balanced>"

    @cached_property
    def labels(self) -> Labels:
        return self.corpus.labels.select(self.piece_rows)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Cases × styles."""
        return np.array([judgement.probabilities for judgement in self.judgements])

    @property
    def confusion(self) -> np.ndarray:
        """Counts of true style (rows) against the likeliest (columns)."""
        return metrics.confusion_matrix(self.labels.style, self.probabilities)

    @property
    def balanced_accuracy(self) -> float:
        return metrics.balanced_accuracy(self.labels.style, self.probabilities)

    @cached_property
    def figures(self) -> dict[str, Any]:
        """All figures by name; shares run from 0 to 1."""
        truth, probabilities = self.labels.style, self.probabilities
        right = probabilities.argmax(axis=1) == truth
        threshold = self.method.sure_threshold
        sure = np.array([verdict_of(j, threshold=threshold) == "sure" for j in self.judgements])
        return {
            "balanced_accuracy": self.balanced_accuracy,
            "balanced_accuracy_interval": metrics.balanced_accuracy_interval(
                truth, probabilities, self.labels.group, seed=self.seed
            ),
            "accuracy": float(right.mean()),
            "calibration_error": metrics.calibration_error(truth, probabilities),
            "sure_verdicts": float(sure.mean()),
            "sure_verdicts_wrong": float((~right[sure]).mean()) if sure.any() else None,
        } | self.method.measures(self.judgements, self.labels)

    def to_json(self) -> dict[str, Any]:
        styles = self.corpus.styles
        pieces, groups = self.corpus.pieces, self.corpus.group_names
        return self.figures | {
            "method": self.method_name,
            "styles": styles,
            "confusion": self.confusion.tolist(),
            "skipped": self.corpus.skipped,
            "predictions": [
                {
                    "file": pieces[row].name,
                    "style": pieces[row].entry.style,
                    "group": groups[row],
                    "probabilities": dict(zip(styles, shares, strict=True)),
                }
                for row, shares in zip(self.piece_rows, self.probabilities.tolist(), strict=True)
            ],
        }

    def tables(self) -> list[Table]:
        rows = [
            (name.replace("_", " "), f"{value:.3f}" if "calibration" in name else percent(value))
            for name, value in self.figures.items()
            if isinstance(value, float)
        ]
        low, high = map(percent, self.figures["balanced_accuracy_interval"])
        rows[0] = (rows[0][0], f"{rows[0][1]} (95% interval {low} to {high})")
        cases = counted(len(self.judgements), "excerpt" if self.excerpt_notes else "piece")
        groups = counted(len(set(self.labels.group.tolist())), "group")
        note = f"{cases} in {groups}, each judged by a model that never saw its group."
        if self.corpus.skipped:
            note += f" {counted(len(self.corpus.skipped), 'file')} skipped."
        styles = self.corpus.styles
        confusion = [(s, *row) for s, row in zip(styles, self.confusion.tolist(), strict=True)]
        return [
            Table(f"Cross-validation of the {self.method_name} method", (), rows, note),
            Table("Confusion", ("true style, taken for:", *styles), confusion),
            *GroupList(self.corpus).found_tables(),
        ]

    def html(self) -> str:
        """The tables; for performances also the figures of Dannenberg, Thom and Watson."""
        if self.corpus.kind == "performance":
            from stilema.workflows.performance_report import evaluation_report

            return evaluation_report(self)
        from stilema.report.page import render

        return render("tables.html", title=Path(self.corpus.name).name, tables=self.tables())


def evaluate(
    corpus: Corpus | str | Path,
    *,
    method: str | None = None,
    excerpt_notes: int | None = None,
    seed: int = 0,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
) -> Evaluation:
    """Cross-validate on the manifest's folds, or on five grouped and stratified ones.

    All fitting and calibration happens inside each training fold. With `excerpt_notes`, five
    random stretches of that many notes are tested in place of each score. The other options are
    those of `train`.

    >>> stilema.evaluate("chorales.csv", method="harmonet").balanced_accuracy
    """
    corpus = as_corpus(corpus)
    name, learner = choose_method(
        corpus.kind, method, window_seconds=window_seconds, hop_seconds=hop_seconds
    )
    if excerpt_notes is not None and (corpus.kind != "score" or excerpt_notes < 2):
        raise InputError("an excerpt is two or more notes of a score; performances have windows")
    corpus, examples = corpus.prepared(learner)
    cases: Sequence[Sequence[Any]] = [[example] for example in examples]
    if excerpt_notes:
        numbered = [(row, piece.music) for row, piece in enumerate(corpus.pieces)]
        cases = map_files(partial(_excerpts, learner, excerpt_notes, seed), numbered, "Excerpting")
    folds = corpus.folds(seed=seed)
    with blaming(corpus.name):
        by_piece = cross_validate(learner, examples, cases, corpus.labels, folds, seed)
    judgements = [judgement for of_piece in by_piece.values() for judgement in of_piece]
    piece_rows = np.repeat(np.arange(len(cases)), [len(of_piece) for of_piece in cases])
    return Evaluation(corpus, name, learner, judgements, piece_rows, excerpt_notes, seed)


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


def _excerpts(method: Method, notes: int, seed: int, numbered: tuple[int, Any]) -> list[Any]:
    row, score = numbered
    rng = np.random.default_rng([seed, row])
    return [method.prepare(random_excerpt(score, notes, rng)) for _ in range(EXCERPTS_PER_PIECE)]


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
