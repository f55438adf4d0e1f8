"""Where does a style show, and why?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from stilema.attribution.findings import Findings, find
from stilema.attribution.transitions import DEFAULT_THETA
from stilema.errors import InputError, blaming
from stilema.learn.verdict import check_probability
from stilema.music.score import Score
from stilema.report import finding_tables
from stilema.report.table import Report, Table
from stilema.theory.harmony import analyse
from stilema.workflows.classification import Classification, candidates, conclude
from stilema.workflows.model import Model, load_model
from stilema.workflows.reading import Source, read_one, with_given

if TYPE_CHECKING:
    from stilema.workflows.performance_explanation import PerformanceExplanation


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Report):
    """The verdict on a score, with its passages and rules."""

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
        found = self.findings
        evidence = zip(found.styles, found.evidence.by_beat.T, found.evidence.unplaced, strict=True)
        bar, beat = found.harmony.score.bars.locate(found.harmony.beats.onset_quarters)
        return self.classification.to_json() | {
            "key": str(found.harmony.key),
            "passages": self.passages,
            "rules": self.rules,
            "sections": [found.span(section) for section in found.sections],
            "strongest_change": found.strongest_change,
            "experts": found.experts(),
            "sign_test": found.sign_test(),
            "evidence": {
                "bar": bar.tolist(),
                "beat": beat.tolist(),
                "styles": {
                    s: {"by_beat": e.tolist(), "unplaced": float(u)} for s, e, u in evidence
                },
            },
        }

    def tables(self) -> list[Table]:
        found = self.findings
        return [
            *self.classification.tables(),
            *[finding_tables.sections_table(found)] * (len(found.sections) > 1),
            finding_tables.passages_table(found),
            finding_tables.rules_table(found),
            finding_tables.experts_table(found),
        ]

    def html(self, *, appendix: Sequence[Table] = ()) -> str:
        from stilema.report.score_report import score_report

        return score_report(
            self.findings,
            self.classification,
            styles=self.model.styles,
            credit=self.model.credit,
            appendix=appendix,
        )


def explain(
    model: Model | str | Path,
    source: Source,
    *,
    styles: Sequence[str] | None = None,
    method: str | None = None,
    theta: float = DEFAULT_THETA,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Explanation | PerformanceExplanation:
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
    known = {model.method_name, *["harmonet"] * (model.kind == "score")}
    if method is not None and method.lower() not in known:
        raise InputError(f"this model explains by {' or '.join(sorted(known))}, not by {method!r}")
    if not isinstance(piece.music, Score):
        from stilema.workflows.performance_explanation import explain_performance

        return explain_performance(model, piece, chosen)
    with blaming(piece.name):
        findings = find(
            cast(Any, model.classifier),
            analyse(piece.music),
            chosen,
            model.styles,
            by_paper=(method or "").lower() == "harmonet",
            theta=theta,
        )
    return Explanation(conclude(model, piece, findings.judgement, chosen), findings, model)
