"""A model's verdict on a piece, and its doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import starmap, zip_longest
from typing import Any, NamedTuple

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
    log_likelihood_ratios,
    narrowed,
    probability_intervals,
    share_intervals,
    shares,
    verdict_from,
)
from stilema.models.model import NOT_FINITE, Model
from stilema.models.weight import Weight
from stilema.music.fingerprint import Fingerprints, run_hashes
from stilema.results import Result, Table, probability

_AS_BEFORE = " Someone else keeps the share that they had beforehand."
_IN_BACKGROUND = (
    " It is also in the background, as {in_background}, which counts a little against every style."
)
_REASONS: dict[Doubt | None, str] = {
    "copy": "This piece, or one that holds it or nearly copies it, was in training as "
    "{trained_as}, so the model can only repeat that label.",
    "unlike_any": "It has too little in common with what the model learned of {styles}.",
    "at_chance": "The model tells its own training works apart no better than chance.",
    "no_reference": "It is like {best}, but the model knows no music of this kind by others, so it "
    "cannot tell an author from a genre. Train it with a few works by contemporaries, as further "
    "styles or as --background." + _AS_BEFORE,
    "closed_set": "This method only compares the candidates with each other, so it cannot tell "
    "whether it is by someone else; the default method can." + _AS_BEFORE,
    "outdated": "An earlier release made this model, which cannot tell whether it is by someone "
    "else; it needs retraining to be sure." + _AS_BEFORE,
    "someone_else": "The chance of {other} is {someone_else}.",
    "atypical": "It is nearest to {best}, but too unusual to be sure.",
    "close": "No style is far enough ahead of the others.",
    None: "The evidence for {best} is clear, and the chance of {other} is {someone_else}.",
}


class Share(NamedTuple):
    """A row of the table that people read. Someone else's has no `style`."""

    style: str | None
    label: str
    chance: float
    interval: Interval | None = None


@dataclass(frozen=True)
class Classification(Result):
    """The verdict on one piece.

    `probabilities` hold if it is by one of the candidates, and `someone_else` is the chance that
    it is not, or None if the model cannot tell. `shares` joins them in one table that sums to 1,
    with someone else last. Each of the `log10_likelihood_ratios` weighs a style against someone
    else. The 80% intervals show how far a figure hangs on the choice of training works.
    `trained_as` is its label if it, or a piece that holds it, was in training, and
    `in_background` the work of the built-in background that it is a copy of. `weight` is that of
    the evidence for the likeliest style, where that was measured.
    """

    file: str
    probabilities: dict[str, float]
    doubt: Doubt | None
    someone_else: float | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    someone_else_interval: Interval | None = None
    trained_as: str | None = None
    log10_likelihood_ratios: dict[str, float] = field(default_factory=dict)
    shares: Sequence[Share] = ()
    weight: Weight | None = None
    in_background: str | None = None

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
        if len(self.probabilities) == 1:
            doubted = "Probably not by" if is_foreign else "Unsure whether by"
            return f"{doubted if self.doubt else 'By'} {best}"
        if is_foreign:
            return "Unlike any of these styles"
        if self.doubt == "someone_else" and (self.someone_else or 0) > 0.5:
            return f"Perhaps someone else; nearest to {best}"
        return f"Unsure, leaning to {best}" if self.doubt else best

    @property
    def reason(self) -> str:
        """Why the verdict is what it is."""
        best, is_alone = shown_name(self.likeliest), len(self.probabilities) == 1
        sentences = _REASONS[self.doubt] + (_IN_BACKGROUND if self.in_background else "")
        return sentences.format(
            best=best,
            in_background=self.in_background,
            styles=best if is_alone else "these styles",
            other="someone else" if is_alone else "none of these",
            someone_else=probability(self.someone_else or 0),
            trained_as=shown_name(self.trained_as or ""),
        )

    def leading_shares(self, count: int) -> list[Share]:
        """The table with at most so many styles by name, and the rest in one row."""
        *styles, other = self.shares
        if len(styles) <= count + 1:
            return list(self.shares)
        rest = sum(share.chance for share in styles[count:])
        return [*styles[:count], Share(None, f"{len(styles) - count} other styles", rest), other]

    def to_json(self) -> dict[str, Any]:
        names = ("file", "style", "verdict", "probabilities", "someone_else")
        more = ("log10_likelihood_ratios", "intervals", "someone_else_interval", "likeliest")
        about = ("trained_as", "in_background", "reason")
        weight = {name: getattr(self.weight, name, None) for name in ("support", "error_rate")}
        return {name: getattr(self, name) for name in (*names, *more, *about)} | weight

    def tables(self) -> list[Table]:
        columns = ("style", "chance", "80% interval")[: 2 + bool(self.someone_else_interval)]
        rows = [
            (label, probability(chance), " to ".join(map(probability, ends or ())))[: len(columns)]
            for _, label, chance, ends in self.shares
        ]
        note = f"{self.reason} {self.weight.words}" if self.weight else self.reason
        return [Table(f"{self.file}: {self.headline}", columns, rows, note)]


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
    if not np.isfinite(shares(judgement)).all():
        raise InputError(f"{name}: cannot be judged, since {NOT_FINITE}")
    ratios = log_likelihood_ratios(judgement)[chosen] / np.log(10)
    judgement = narrowed(judgement, chosen)
    copies, best = _copies(model.fingerprints, parts), judgement.probabilities.argmax()
    background = model.repertoire
    in_background = _copies(background and background.fingerprints, parts)
    names = [model.styles[index] for index in chosen]
    table = _table(judgement, names)
    return Classification(
        name,
        dict(zip(names, judgement.probabilities.tolist(), strict=True)),
        "copy" if copies else doubt_of(judgement, threshold=threshold),
        None if judgement.cannot_tell else judgement.someone_else,
        dict(zip(names, probability_intervals(judgement), strict=False)),
        table[-1].interval,
        model.styles[model.trained_styles[copies[0]]] if copies else None,
        dict(zip(names, ratios.tolist(), strict=True)),
        table,
        None if judgement.cannot_tell else _weight(model, chosen[best], ratios[best]),
        background.works[in_background[0]] if background and in_background else None,
    )


def _copies(prints: Fingerprints | None, parts: Sequence[Music]) -> list[int]:
    return [row for part in parts if prints for row in prints.copies_of(run_hashes(part))]


def _weight(model: Model, style: int, log10_ratio: float) -> Weight | None:
    if not (known_ratios := getattr(model.classifier, "known_ratios", None)):
        return None
    known = (ratios / np.log(10) for ratios in known_ratios(style))
    return Weight(model.styles[style], float(log10_ratio), *known)


def _table(judgement: Judgement, names: Sequence[str]) -> list[Share]:
    other = "Someone else (cannot tell)" if judgement.cannot_tell else "Someone else"
    intervals = [] if judgement.cannot_tell else share_intervals(judgement)
    labels, chances = [*map(shown_name, names), other], shares(judgement).tolist()
    rows = list(starmap(Share, zip_longest(names, labels, chances, intervals)))
    return [*(rows[n] for n in np.argsort(-judgement.probabilities, kind="stable")), rows[-1]]
