"""A model's verdict on a piece, and its doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stilema.corpus.corpus import style_indices
from stilema.corpus.pieces import Music
from stilema.errors import InputError
from stilema.evidence import shown_name
from stilema.learn.method import Judgement
from stilema.learn.verdict import (
    Doubt,
    Interval,
    Verdict,
    check_probability,
    doubt_of,
    narrowed,
    probability_intervals,
    someone_else_interval,
    verdict_from,
)
from stilema.models.model import Model
from stilema.music.fingerprint import run_hashes
from stilema.results import Result, Table, probability

_REASONS: dict[Doubt | None, str] = {
    "copy": "This piece, or one that holds it or nearly copies it, was in training as "
    "{trained_as}, so the model can only repeat that label.",
    "unlike_any": "The probabilities only rank candidates that all fit badly.",
    "at_chance": "The model tells its own training works apart no better than chance.",
    "someone_else": "It is nearest to {best}, but the chance that it is by none of them is "
    "{someone_else}.",
    "isolated": "It is like {best}, but the model knows too little music of this kind by others to "
    "rule them out; train it with more of that as a background.",
    "atypical": "It is nearest to {best}, but too short or too unusual to be sure.",
    "close": "No style is far enough ahead of the others.",
    "unsteady": "It is nearest to {best}, but not if a part of the training works is left out.",
    None: "The evidence is clear among these candidates; it says nothing about others.",
}
_CLEAR = "It is clearly nearest to {best}, and the chance of none of these is {someone_else}."
_ALONE = "Against the works of its time and kind, the chance of someone else is {someone_else}."
_FOREIGN = "It has far fewer of the patterns of {best} than their own works have."


@dataclass(frozen=True)
class Classification(Result):
    """The verdict on one piece.

    `probabilities` hold if it is by one of the candidates, and `someone_else` is the chance that
    it is not. The 80% `intervals` show how far both hang on the choice of training works.
    `trained_as` is its label if it, or a piece that holds it, was in training.
    """

    file: str
    probabilities: dict[str, float]
    doubt: Doubt | None
    someone_else: float | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    someone_else_interval: Interval | None = None
    trained_as: str | None = None

    @property
    def verdict(self) -> Verdict:
        return verdict_from(self.doubt)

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
        return None if self.doubt else self.likeliest

    @property
    def headline(self) -> str:
        best, is_foreign = shown_name(self.likeliest), self.doubt == "unlike_any"
        is_likelier = (self.someone_else or 0) > 0.5
        is_other = self.doubt == "someone_else" and is_likelier
        if len(self.probabilities) == 1:
            is_denied = is_other or (is_foreign and is_likelier)
            doubted = "Probably not by" if is_denied else "Unsure whether by"
            return f"{doubted if self.doubt else 'By'} {best}"
        if is_foreign:
            return "Unlike any of these styles"
        if is_other:
            return f"Perhaps someone else; nearest to {best}"
        return f"Unsure, leaning to {best}" if self.doubt else best

    @property
    def reason(self) -> str:
        """Why the verdict is what it is, in one sentence."""
        sentence = _REASONS[self.doubt]
        if len(self.probabilities) == 1:
            alone = {"unlike_any": _FOREIGN, "someone_else": _ALONE, None: _ALONE}
            sentence = alone.get(self.doubt, sentence)
        elif not self.doubt and self.someone_else is not None:
            sentence = _CLEAR
        someone_else = probability(self.someone_else or 0)
        return sentence.format(
            best=shown_name(self.likeliest),
            someone_else=someone_else,
            trained_as=shown_name(self.trained_as or ""),
        )

    def to_json(self) -> dict[str, Any]:
        names = ("file", "style", "verdict", "probabilities", "someone_else", "intervals")
        more = ("someone_else_interval", "likeliest", "trained_as", "reason")
        return {name: getattr(self, name) for name in (*names, *more)}

    def tables(self) -> list[Table]:
        chances = [
            (shown_name(style), value, self.intervals.get(style)) for style, value in self.ranking
        ]
        if self.someone_else is not None:
            others = ("(someone else)", self.someone_else, self.someone_else_interval)
            chances = [*chances[: len(chances) * (len(chances) > 1)], others]
        columns = ("style", "probability", "80% interval")[: 2 + bool(self.intervals)]
        rows = [
            (name, probability(value), " to ".join(map(probability, bounds or ())))[: len(columns)]
            for name, value, bounds in chances
        ]
        return [Table(f"{self.file}: {self.headline}", columns, rows, self.reason)]


def candidates(model: Model, styles: Sequence[str] | None) -> np.ndarray:
    """The indices of the styles to choose among."""
    chosen = style_indices(styles or model.styles, model.styles)
    if len(chosen) < min(len(model.styles), 2):
        raise InputError(f"name two or more styles to choose among: {', '.join(model.styles)}")
    return chosen


def conclude(
    model: Model,
    name: str,
    parts: Sequence[Music],
    judgement: Judgement,
    chosen: np.ndarray,
    *,
    threshold: float | None = None,
) -> Classification:
    """The verdict among the `chosen` styles, never sure of a work with a part that was in training.

    The `threshold` is the user's, or else the classifier's own, or else its method's.
    """
    if threshold is None:
        threshold = judgement.threshold or model.method.sure_threshold
    check_probability("threshold", threshold)
    judgement, prints = narrowed(judgement, chosen), model.fingerprints
    copies = [row for part in parts if prints for row in prints.copies_of(run_hashes(part))]
    names = [model.styles[index] for index in chosen]
    return Classification(
        name,
        dict(zip(names, judgement.probabilities.tolist(), strict=True)),
        "copy" if copies else doubt_of(judgement, threshold=threshold),
        judgement.someone_else,
        dict(zip(names, probability_intervals(judgement), strict=False)),
        someone_else_interval(judgement),
        model.styles[model.trained_styles[copies[0]]] if copies else None,
    )
