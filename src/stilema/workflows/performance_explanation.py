"""Where in a performance does each style show, and why?"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stilema.errors import blaming
from stilema.learn.calibration import softmax
from stilema.live.passages import Passage, Reason, find_passages, reasons, window_spans
from stilema.live.topics import topics
from stilema.music.performance import Performance
from stilema.report.page import render
from stilema.report.piano_roll import clock, roll_rows
from stilema.report.table import Report, Table, probability
from stilema.workflows.classification import Classification, conclude
from stilema.workflows.model import Model
from stilema.workflows.reading import Named
from stilema.workflows.recognition import window_parts

REASONS_PER_PASSAGE = 4
DESCRIBED_PASSAGES = 100
RULES = 10


@dataclass(frozen=True, eq=False, repr=False)
class PerformanceExplanation(Report):
    """`spans` and `probabilities` have a row per window; `reasons` has a list per passage."""

    classification: Classification
    model: Model
    chosen: np.ndarray
    performance: Performance
    spans: tuple[np.ndarray, np.ndarray]
    probabilities: np.ndarray
    passages: list[Passage]
    reasons: list[list[Reason]]

    def __repr__(self) -> str:
        return f"<Explanation of {self.classification.file}: {self.classification.headline}>"

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The features that spoke longest for a style."""
        seconds: Counter[tuple[str, str]] = Counter()
        for passage, found in zip(self.passages, self.reasons, strict=True):
            for reason in found:
                length = round(passage.end_seconds - passage.start_seconds)
                seconds[self._style_of(passage), reason.words] += length
        return [
            {"style": style, "feature": words, "seconds": total}
            for (style, words), total in seconds.most_common(RULES)
        ]

    def to_json(self) -> dict[str, Any]:
        passages = [
            {
                "start_seconds": passage.start_seconds,
                "end_seconds": passage.end_seconds,
                "style": self._style_of(passage) if passage.verdict == "sure" else None,
                "likeliest": self._style_of(passage),
                "verdict": passage.verdict,
                "probability": passage.probability,
                "features": [{"feature": words, "evidence": weight} for words, weight in found],
            }
            for passage, found in zip(self.passages, self.reasons, strict=True)
        ]
        return self.classification.to_json() | {"passages": passages, "rules": self.rules}

    def tables(self) -> list[Table]:
        rows = [
            (
                f"{clock(passage.start_seconds)}–{clock(passage.end_seconds)}",
                self._label_of(passage),
                probability(passage.probability),
                "; ".join(reason.words for reason in found),
            )
            for passage, found in zip(self.passages, self.reasons, strict=True)
        ]
        columns = ("time", "style", "probability", "compared with the average of these styles")
        return [*self.classification.tables(), Table("Stretches", columns, rows, self._note)]

    def html(self) -> str:
        """A page with the style timeline over a piano roll."""
        rules = [(rule["style"], rule["feature"], clock(rule["seconds"])) for rule in self.rules]
        return render(
            "performance_explanation.html",
            title=Path(self.classification.file).name,
            classification=self.classification,
            all_styles=self.model.styles,
            chosen=self.chosen.tolist(),
            window_seconds=window_parts(self.model)[0].window_seconds,
            rows=roll_rows(self.performance, self.spans, self.probabilities, self.passages),
            passages=list(zip(self.passages, self.reasons, strict=True)),
            rules=Table("Over the whole performance", ("style", "feature", "time"), rules),
            note=self._note,
            credit=self.model.credit,
            label_of=self._label_of,
            clock=clock,
        )

    @property
    def _note(self) -> str:
        note = "Listed are the features that count most, each alone; the model weighs many more."
        if len(self.passages) > DESCRIBED_PASSAGES:
            note += f" Only the {DESCRIBED_PASSAGES} longest stretches are described."
        return note

    def _style_of(self, passage: Passage) -> str:
        return self.model.styles[self.chosen[passage.style]]

    def _label_of(self, passage: Passage) -> str:
        if passage.verdict == "unlike_any":
            return "unlike any"
        return ("" if passage.verdict == "sure" else "perhaps ") + self._style_of(passage)


def explain_performance(model: Model, piece: Named, chosen: np.ndarray) -> PerformanceExplanation:
    """The verdict among the `chosen` styles, each stretch's style, and the features behind it."""
    method, classifier = window_parts(model)
    performance = piece.music
    assert isinstance(performance, Performance)
    with blaming(piece.name):
        example = method.prepare(performance)
    judgement = classifier.judge(example)
    windows = judgement.details["windows"]
    spans = window_spans(example.start_seconds, method.window_seconds)
    passages = find_passages(
        windows, chosen, spans, overlap=method.overlap, threshold=method.sure_threshold
    )
    longest = sorted(passages, key=lambda p: p.start_seconds - p.end_seconds)[:DESCRIBED_PASSAGES]
    spoken = topics(method, performance)
    found = [
        reasons(
            classifier, example.features[p.rows], p.style, chosen, spoken, most=REASONS_PER_PASSAGE
        )
        if p in longest and p.verdict != "unlike_any"
        else []
        for p in passages
    ]
    classification = conclude(model, piece, judgement, chosen)
    probabilities = softmax(windows.logits[:, chosen])
    return PerformanceExplanation(
        classification, model, chosen, performance, spans, probabilities, passages, found
    )
