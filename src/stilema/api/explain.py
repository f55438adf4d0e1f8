"""Where does a style show, and why?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stilema.api.classify import Bars, in_bars
from stilema.api.provenance import cited
from stilema.errors import blaming
from stilema.evidence import Findings
from stilema.learn.verdict import check_probability
from stilema.models.inputs import Source, read_one, with_given
from stilema.models.kinds import KINDS
from stilema.models.model import Model, load_model
from stilema.models.verdict import Classification, candidates, conclude
from stilema.report.explanation import explanation_page, finding_tables
from stilema.report.page import Report
from stilema.results import Table

SOMEONE_ELSE = "someone else"


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Report):
    """The verdict on a piece, with its passages and rules."""

    classification: Classification
    findings: Findings
    model: Model

    def __repr__(self) -> str:
        return f"<Explanation of {self.classification.file}: {self.classification.headline}>"

    @property
    def passages(self) -> list[dict[str, Any]]:
        return [self.findings.passage_record(passage) for passage in self.findings.passages]

    @property
    def rules(self) -> list[dict[str, Any]]:
        return [self.findings.rule_record(rule) for rule in self.findings.rules]

    def to_json(self) -> dict[str, Any]:
        return self.classification.to_json() | self.findings.to_json()

    def tables(self) -> list[Table]:
        return [*self.classification.tables(), *finding_tables(self.findings)]

    def html(self, *, appendix: Sequence[Table] = ()) -> str:
        model = self.model
        return explanation_page(
            self.findings,
            self.classification,
            styles=model.styles,
            credit=model.credit,
            appendix=appendix,
            provenance=self.provenance,
        )


@cited
def explain(
    model: Model | str | Path,
    source: Source,
    *,
    styles: Sequence[str] | None = None,
    method: str | None = None,
    theta: float = 0.2,
    bars: Bars | None = None,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Explanation:
    """The verdict on one piece, the passages where each style shows, and the rules behind them.

    A model of one style shows what speaks for it, and what for someone else.

    Parameters
    ----------
    model, styles, bars, key, analysis
        As for `classify`.
    source
        A file, a note table or a music21 Stream.
    method : str, optional
        ``"harmonet"`` asks any score model for the passages and rules of Hörnel and Olbrich (1999).
    theta : float
        The lead in expectation, from 0 to 1, that makes a transition typical (their equation 3).

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from music21 import corpus
    >>> explanation = stilema.explain("chorales", corpus.getWork("bach/bwv66.6"))
    >>> explanation.rules[0]["style"]
    'bach'
    """
    check_probability("theta", theta)
    model = load_model(model)
    chosen = candidates(model, styles)
    piece = with_given(read_one(source, model.kind), key=key, analysis=analysis)
    columns, names = chosen, [model.styles[index] for index in chosen]
    if len(chosen) == 1:
        columns, names = np.arange(2), [*names, SOMEONE_ELSE]
    by = method.lower() if method and method.lower() != model.method_name else None
    span, find = in_bars(piece, bars).music, KINDS[model.kind].part("explain")
    with blaming(piece.name):
        findings = find(model.method, model.classifier, span, columns, names, by=by, theta=theta)
    verdict = conclude(model, piece.name, [piece.music], findings.judgement, chosen)
    return Explanation(verdict, findings, model)
