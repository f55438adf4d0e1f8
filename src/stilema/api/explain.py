"""Where does a style show, and why?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stilema.api.provenance import cited
from stilema.errors import InputError, blaming
from stilema.evidence import SOMEONE_ELSE, Findings, Inquiry
from stilema.learn.verdict import check_probability
from stilema.models.classification import Classification
from stilema.models.inputs import Focus, Source, read_one
from stilema.models.kinds import KINDS
from stilema.models.model import Model, load_model
from stilema.models.verdict import candidates, conclude, judge
from stilema.music.excerpt import BarSpan, Voices
from stilema.report.explanation import explanation_page, finding_tables
from stilema.report.page import Report
from stilema.report.values import ValueFindings, values_page, values_section
from stilema.results import Table


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Report):
    """The verdict on a piece, with what was found of its styles and of its values."""

    classification: Classification
    of_styles: Findings | None
    model: Model
    of_values: Sequence[ValueFindings]
    title: str

    def __repr__(self) -> str:
        return f"<Explanation of {self.classification.title}: {self.classification.headline}>"

    @property
    def findings(self) -> Findings:
        if not self.of_styles:
            raise InputError("this model has no styles; see the explanation's of_values")
        return self.of_styles

    @property
    def passages(self) -> list[dict[str, Any]]:
        return self.to_json()["passages"]

    @property
    def rules(self) -> list[dict[str, Any]]:
        return self.to_json()["rules"]

    def to_json(self) -> dict[str, Any]:
        found = self.findings.to_json() if self.of_styles else {"passages": [], "rules": []}
        pulls = {each.name: each.to_json() for each in self.of_values}
        return self.classification.to_json() | found | {"pulls": pulls}

    def tables(self) -> list[Table]:
        return [
            *self.classification.tables(),
            *(finding_tables(self.findings) if self.of_styles else ()),
            *(table for each in self.of_values for table in each.tables()),
        ]

    def html(self) -> str:
        model, values = self.model, values_section(self.classification, self.of_values)
        if not self.of_styles:
            return values_page(self.classification, self.title, values, self.provenance)
        return explanation_page(
            self.findings,
            self.classification,
            model,
            self.provenance,
            extra=values,
        )


@cited
def explain(
    model: Model | str | Path,
    source: Source,
    *,
    styles: Sequence[str] | None = None,
    method: str | None = None,
    theta: float = 0.2,
    bars: BarSpan | None = None,
    voices: Voices | None = None,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Explanation:
    """The verdict on one piece, the passages where each style shows, and the rules behind them.

    A model of one style shows what speaks for it, and what for someone else. One of values
    shows the passages and habits that pull each up or down.

    Parameters
    ----------
    model, styles, bars, voices, key, analysis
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
    focus = Focus(bars, model.voices if voices is None else voices, key, analysis)
    piece, findings = focus.on(read_one(source, model.kind)), None
    columns, names = chosen, [model.styles[index] for index in chosen]
    if len(chosen) == 1:
        columns, names = np.arange(2), [*names, SOMEONE_ELSE]
    by = method.lower() if method and method.lower() != model.method_name else None
    find = KINDS[model.kind].part("explain")
    inquiry = Inquiry(columns, names, by, theta, "span" if piece.span.words else "piece")
    with blaming(piece.name):
        if model.styles:
            findings = find(model.method, model.classifier, piece.music, inquiry)
        pulls = model.regressor.pulls(piece.music) if model.regressor else {}
    verdict = conclude(model, [judge(model, piece, findings and findings.judgement)], chosen)
    values = [
        ValueFindings(name, pulls[name], high - low)
        for name, (low, high) in model.value_ranges.items()
    ]
    return Explanation(verdict, findings, model, values, getattr(piece.music, "title", ""))
