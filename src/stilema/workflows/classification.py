"""Which style is this?"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stilema.errors import InputError, blaming
from stilema.learn.method import Judgement
from stilema.learn.verdict import Verdict, check_probability, narrowed, verdict_of
from stilema.music.fingerprint import run_hashes
from stilema.progress import track
from stilema.report.table import Result, Table, probability
from stilema.workflows.corpus import style_indices
from stilema.workflows.model import Model, load_model
from stilema.workflows.reading import Named, Source, read_named, with_given, with_notes

logger = logging.getLogger("stilema")


@dataclass(frozen=True)
class Classification(Result):
    """The verdict on one piece. `trained_as` is its label if it, or a copy, was in training."""

    file: str
    verdict: Verdict
    probabilities: dict[str, float]
    resembles_likeliest: bool
    trained_as: str | None = None

    @property
    def ranking(self) -> list[tuple[str, float]]:
        return sorted(self.probabilities.items(), key=lambda item: -item[1])

    @property
    def likeliest(self) -> str:
        """The forced choice."""
        return self.ranking[0][0]

    @property
    def style(self) -> str | None:
        """The style, or None when the model abstains."""
        return self.likeliest if self.verdict == "sure" else None

    @property
    def headline(self) -> str:
        if self.verdict == "unlike_any":
            return "Unlike any of these styles"
        return self.style or f"Unsure, leaning to {self.likeliest}"

    @property
    def reason(self) -> str:
        if self.trained_as:
            return (
                f"This piece, or a near copy, was in training as {self.trained_as}, so the model "
                "can only repeat that label."
            )
        if self.verdict == "unlike_any":
            return "The probabilities only rank candidates that all fit badly."
        if not self.resembles_likeliest:
            return f"It is nearest to {self.likeliest}, but too short or too unusual to be sure."
        if self.verdict == "unsure":
            return "No style is far enough ahead of the others."
        return "The evidence is clear among these candidates; it says nothing about others."

    def to_json(self) -> dict[str, Any]:
        names = ("file", "style", "verdict", "probabilities", "likeliest", "trained_as", "reason")
        return {name: getattr(self, name) for name in names}

    def tables(self) -> list[Table]:
        rows = [(style, probability(value)) for style, value in self.ranking]
        return [Table(f"{self.file}: {self.headline}", ("style", "probability"), rows, self.reason)]


class Classifications(list[Classification], Result):
    """A list of verdicts. `skipped` says why each unreadable file has none."""

    skipped: list[str]

    def to_json(self) -> list[dict[str, Any]]:
        return [classification.to_json() for classification in self]

    def tables(self) -> list[Table]:
        if len(self) == 1:
            return self[0].tables()
        rows = [
            (
                one.file,
                one.headline + (f" (in training as {one.trained_as})" if one.trained_as else ""),
                ", ".join(f"{style} {probability(value)}" for style, value in one.ranking[:2]),
            )
            for one in self
        ]
        return [Table("", ("file", "verdict", "likeliest"), rows)]


def classify(
    model: Model | str | Path,
    *sources: Source,
    styles: Sequence[str] | None = None,
    threshold: float | None = None,
    key: str | None = None,
    analysis: str | Path | None = None,
) -> Classifications:
    """A verdict on each piece in the files, note tables or music21 Streams.

    `styles` narrows the candidates. `threshold` is the probability from which a verdict is sure.
    `key` and a RomanText `analysis` stand in for ours.
    An unreadable file is logged and the rest goes on; if none can be read, that is an error.

    >>> stilema.classify("chorales", "chorale.krn")[0].probabilities
    """
    model = load_model(model)
    chosen, threshold = candidates(model, styles), sure_threshold(model, threshold)
    results = Classifications()
    problems = []
    for source in track(sources, "Classifying", len(sources)):
        try:
            pieces = read_named(source, model.kind)
        except InputError as error:
            problems.append(error)
            continue
        for found in pieces:
            try:
                piece = with_given(with_notes(found), key=key, analysis=analysis)
                with blaming(piece.name):
                    judgement = model.classifier.judge(model.method.prepare(piece.music))
                results.append(conclude(model, piece, judgement, chosen, threshold=threshold))
            except InputError as error:
                problems.append(error)
    fatal = problems.pop() if problems and not results else None
    results.skipped = [str(problem) for problem in problems]
    for problem in problems:
        logger.warning("skipped %s", problem)
    if fatal:
        raise fatal
    return results


def candidates(model: Model, styles: Sequence[str] | None) -> np.ndarray:
    """The indices of the styles to choose among."""
    chosen = style_indices(styles or model.styles, model.styles)
    if len(chosen) < 2:
        raise InputError(f"name two or more styles to choose among: {', '.join(model.styles)}")
    return chosen


def sure_threshold(model: Model, wanted: float | None) -> float:
    """The user's threshold, or else that of the model's method."""
    if wanted is None:
        return model.method.sure_threshold
    check_probability("threshold", wanted)
    return wanted


def conclude(
    model: Model,
    piece: Named,
    judgement: Judgement,
    chosen: np.ndarray,
    *,
    threshold: float | None = None,
) -> Classification:
    """The verdict among the `chosen` styles, never sure of a piece that was in training."""
    judgement = narrowed(judgement, chosen)
    verdict = verdict_of(judgement, threshold=sure_threshold(model, threshold))
    trained_as = None
    if model.fingerprints and len(copies := model.fingerprints.copies_of(run_hashes(piece.music))):
        trained_as = model.styles[model.trained_styles[copies[0]]]
        verdict = "unsure"
    names = [model.styles[index] for index in chosen]
    probabilities = dict(zip(names, judgement.probabilities.tolist(), strict=True))
    # A method for performances calls ambiguous what lies between two styles, not outside one.
    atypical = judgement.ambiguous and model.kind == "score"
    resembles = bool(judgement.familiar[judgement.probabilities.argmax()]) and not atypical
    return Classification(piece.name, verdict, probabilities, resembles, trained_as)
