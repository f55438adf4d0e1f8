"""A model's verdict on a piece, and its doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stilema.corpus.corpus import style_indices
from stilema.corpus.pieces import Named
from stilema.errors import InputError
from stilema.learn.method import Judgement
from stilema.learn.verdict import (
    Verdict,
    check_probability,
    narrowed,
    resembles_likeliest,
    verdict_of,
)
from stilema.models.model import Model
from stilema.music.fingerprint import run_hashes
from stilema.results import Result, Table, probability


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
    resembles = resembles_likeliest(judgement)
    return Classification(piece.name, verdict, probabilities, resembles, trained_as)
