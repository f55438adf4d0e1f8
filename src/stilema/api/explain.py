"""Where does a style show, and why?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
        )


def explain(
    model: Model | str | Path,
    source: Source,
    *,
    styles: Sequence[str] | None = None,
    method: str | None = None,
    theta: float = 0.2,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Explanation:
    """The verdict on one piece, the passages where each style shows, and the rules behind them.

    ``method="harmonet"`` asks any score model for the passages and rules of Hörnel and Olbrich
    (1999), with `theta` as the lead that makes a transition typical. `key` and a RomanText
    `analysis` stand in for ours.

    >>> stilema.explain("chorales", "chorale.krn").save("report.html")
    """
    check_probability("theta", theta)
    model = load_model(model)
    chosen = candidates(model, styles)
    piece = with_given(read_one(source, model.kind), key=key, analysis=analysis)
    names = [model.styles[index] for index in chosen]
    by = method.lower() if method and method.lower() != model.method_name else None
    with blaming(piece.name):
        find = KINDS[model.kind].part("explain")
        findings = find(
            model.method, model.classifier, piece.music, chosen, names, by=by, theta=theta
        )
    return Explanation(conclude(model, piece, findings.judgement, chosen), findings, model)
