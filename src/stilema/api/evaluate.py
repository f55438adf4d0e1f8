"""How well does a method tell these styles apart, on pieces that it never saw?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from stilema.api.groups import GroupList
from stilema.api.provenance import cite, cited
from stilema.corpus.corpus import Corpus
from stilema.corpus.hold_out import column_values, hold_out_splits
from stilema.errors import InputError, blaming
from stilema.learn import metrics
from stilema.learn.folds import splits
from stilema.learn.method import Judgement, Labels, Method
from stilema.learn.verdict import verdict_of
from stilema.models.inputs import as_corpus
from stilema.models.kinds import KINDS
from stilema.models.model import Model
from stilema.models.training import Prepared, Split, Study
from stilema.models.value_tests import ValueTest, value_tests
from stilema.parallel.spreading import map_files
from stilema.parallel.threads import one_thread
from stilema.report.page import Report
from stilema.report.values import errors_table
from stilema.results import Table, counted, percent

EXCERPTS_PER_PIECE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Report):
    """Held-out judgements, one per case: a piece, or an excerpt of the piece at `piece_rows`.

    There are none if the corpus has only values. Each of those has a test in `values`.
    """

    corpus: Corpus
    method_name: str
    method: Method
    judgements: list[Judgement]
    piece_rows: np.ndarray
    excerpt_notes: int | None
    seed: int
    hold_out: str | None
    values: dict[str, ValueTest]

    def __repr__(self) -> str:
        styles = [f"{percent(self.balanced_accuracy)} balanced"] if self.judgements else []
        return f"<Evaluation of {self.corpus.name}: {', '.join([*styles, *self.values])}>"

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
        values = {"values": {name: test.figures() for name, test in self.values.items()}}
        if not self.judgements:
            return dict.fromkeys(("balanced_accuracy", "accuracy", "calibration_error")) | values
        truth, probabilities = self.labels.style, self.probabilities
        right = probabilities.argmax(axis=1) == truth
        usual = self.method.sure_threshold
        verdicts = [verdict_of(j, threshold=j.threshold or usual) for j in self.judgements]
        sure = np.array(verdicts) == "sure"
        return {
            "balanced_accuracy": self.balanced_accuracy,
            "balanced_accuracy_interval": metrics.balanced_accuracy_interval(
                truth, probabilities, self.labels.group, seed=self.seed
            ),
            "accuracy": float(right.mean()),
            "calibration_error": metrics.calibration_error(truth, probabilities),
            "sure_verdicts": float(sure.mean()),
            "sure_verdicts_wrong": float((~right[sure]).mean()) if sure.any() else None,
            **self.method.measures(self.judgements, self.labels),
        } | values

    @cached_property
    def by_value(self) -> list[dict[str, Any]]:
        """Under `hold_out`, each value's pieces and accuracy; None if it could not be left out."""
        if not (self.hold_out and self.judgements):
            return []
        values = column_values(self.corpus, self.hold_out)
        right = self.probabilities.argmax(axis=1) == self.labels.style
        return [
            {"value": value, "pieces": count, "accuracy": float(own.mean()) if len(own) else None}
            for value, count in sorted(Counter(values.tolist()).items())
            for own in [right[values[self.piece_rows] == value]]
        ]

    def _held_out_tables(self) -> list[Table]:
        rows = [
            (value, count, "holds all of a style" if accuracy is None else percent(accuracy))
            for value, count, accuracy in (row.values() for row in self.by_value)
        ]
        note = "If this is far below the usual cross-validation, the model leans on this column."
        columns = (str(self.hold_out), "pieces", "named rightly")
        return [Table("Left out in turn", columns, rows, note)] if rows else []

    def to_json(self) -> dict[str, Any]:
        styles = self.corpus.styles if self.judgements else []
        pieces, groups = self.corpus.pieces, self.corpus.group_names
        return self.figures | {
            "method": self.method_name,
            "held_out": self.by_value,
            "styles": styles,
            "confusion": self.confusion.tolist() if styles else [],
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
            "value_predictions": {name: test.predictions() for name, test in self.values.items()},
        }

    def tables(self) -> list[Table]:
        return [
            *(self._style_tables() if self.judgements else ()),
            *([errors_table(self.values)] if self.values else ()),
            *GroupList(self.corpus).found_tables(),
        ]

    def _style_tables(self) -> list[Table]:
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
            *self._held_out_tables(),
        ]

    def html(self) -> str:
        """The tables, a plot of each value, and for windows the figures of the 1997 paper."""
        from stilema.report.evaluation import evaluation_page

        return evaluation_page(self)


@cited
def evaluate(
    corpus: Corpus | str | Path,
    *,
    method: str | None = None,
    excerpt_notes: int | None = None,
    hold_out: str | None = None,
    background: Corpus | str | Path | None = None,
    without: Sequence[str] | None = None,
    seed: int = 0,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
) -> Evaluation:
    """Cross-validate a method on pieces that it never saw.

    The folds are the manifest's, or five grouped and stratified ones. A small corpus of scores gets
    more, up to one for each group. All fitting and calibration happens inside each training fold.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.
    excerpt_notes : int, optional
        Test five random stretches of this many notes in place of each score.
    hold_out : str, optional
        A column of the manifest, such as an edition. Each of its values is left out in turn.
    method, background, without, seed, window_seconds, hop_seconds
        As for `train`.

    Returns
    -------
    Evaluation
        Its `figures` are shares from 0 to 1, and under ``"values"`` the errors of each value.

    Examples
    --------
    >>> found = stilema.evaluate("music21:bach/bwv25,palestrina/Benedictus_0")
    >>> found.balanced_accuracy > 0.9
    True
    """
    study = Study.of(
        as_corpus(corpus, or_values=True),
        method,
        background=background,
        without=without,
        seed=seed,
        window_seconds=window_seconds,
        hop_seconds=hop_seconds,
    )
    return _evaluation(study, excerpt_notes, hold_out)


@one_thread()
def train_and_evaluate(corpus: Corpus, **options: Any) -> tuple[Model, Callable[[], Evaluation]]:
    """The model, and a call that evaluates its method without analysing or testing again."""
    study = Study.of(corpus, None, seed=0, **options)
    changed = {name: value for name, value in options.items() if value}
    given = {"corpus": corpus, "seed": study.seed}
    return study.model(), lambda: cite(_evaluation(study), "evaluate", given, changed)


def _evaluation(study: Study, notes: int | None = None, hold_out: str | None = None) -> Evaluation:
    corpus, seed = study.corpus, study.seed
    has_styles = study.styled is not None and len(study.styled.styles) > 1
    if not (has_styles or study.valued):
        corpus.need_styles(2)
    if notes is not None:
        KINDS[corpus.kind].part("excerpt", wanted_for="an excerpt")
        if notes < 2:
            raise InputError("an excerpt is two or more notes")
    if hold_out:
        with blaming(corpus.name):
            column_values(corpus, hold_out)  # Before the long work.

    def plan(analysis: Prepared, *, of_values: bool) -> tuple[Iterable[Split], list[list[Any]]]:
        own, cases = analysis.corpus, []
        if hold_out:
            divided: Iterable[Split] = _by_column(own, hold_out, seed, of_values=of_values)
        else:
            divided = splits(own.folds(seed=seed, of_values=of_values))
        if notes:
            excerpts = partial(_excerpts, analysis.learner, notes, seed)
            cases = map_files(excerpts, list(enumerate(p.music for p in own.pieces)), "Excerpting")
        return divided, cases

    by_piece, values = {}, {}
    if study.valued:
        corpus = study.of_values.corpus
        values = value_tests(study.of_values, *plan(study.of_values, of_values=True))
    if has_styles:
        corpus, analysis = study.of_styles.corpus, study.of_styles
        is_usual = not (notes or hold_out or seed)
        by_piece = (
            study.usual_test
            if is_usual
            else analysis.cross_validated(*plan(analysis, of_values=False))
        )
    judgements = [judgement for of_piece in by_piece.values() for judgement in of_piece]
    rows = np.array([row for row, of_piece in by_piece.items() for _ in of_piece], int)
    named = study.method_name, study.method
    return Evaluation(corpus, *named, judgements, rows, notes, seed, hold_out, values)


def _by_column(corpus: Corpus, column: str, seed: int, *, of_values: bool) -> list[Split]:
    labels = corpus.labels
    if of_values:
        labels = Labels(0 * labels.style, labels.group, labels.ratings[:, :1])
    found = list(hold_out_splits(labels, column_values(corpus, column), seed=seed))
    if of_values:
        if not found:
            raise InputError(f"{corpus.name}: no {column} can be left out; choose another column")
        return found
    tested = {style for _, test in found for style in corpus.labels.style[test].tolist()}
    if lacking := [style for index, style in enumerate(corpus.styles) if index not in tested]:
        raise InputError(
            f"{corpus.name}: no {column} of {lacking[0]!r} can be left out, since some style would "
            f"go with it; the styles cannot be told from their {column}. Add pieces that cross it, "
            "or choose others with --styles"
        )
    return found


def _excerpts(learner: Any, notes: int, seed: int, numbered: tuple[int, Any]) -> list[Any]:
    row, score = numbered
    rng, cut = np.random.default_rng([seed, row]), KINDS[score.kind].part("excerpt")
    return [learner.prepare(cut(score, notes, rng)) for _ in range(EXCERPTS_PER_PIECE)]
