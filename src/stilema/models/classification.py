"""The verdict on a piece, as a result and in words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from stilema.evidence import shown_name
from stilema.learn.regression import Estimate
from stilema.learn.verdict import Doubt, Interval, Verdict, verdict_from
from stilema.models.value_words import estimate_table, estimate_words
from stilema.models.weight import Weight
from stilema.results import Result, Table, probability, probability_range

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
    "other_voices": "The model learned other voices than these, so it cannot tell whether they are "
    "by someone else; train it with the same --voices." + _AS_BEFORE,
    "outdated": "An earlier release made this model, which cannot tell whether it is by someone "
    "else; it needs retraining to be sure." + _AS_BEFORE,
    "someone_else": "The chance of {other} is {someone_else}.",
    "atypical": "It is nearest to {best}, but too unusual to be sure.",
    "close": "No style is far enough ahead of the others.",
    None: "The evidence for {best} is clear, and the chance of {other} is {someone_else}.",
}
_NO_STYLES = "The model knows values, but no styles."


class Span(NamedTuple):
    """The part of a piece that was judged: `bars` and `voices` as typed, and both in `words`."""

    bars: str | None = None
    voices: str | None = None
    words: str = ""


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
    the evidence for the likeliest style, where that was measured. `estimates` are the model's
    values with their 80% intervals, but for those that training left `untested`.
    A verdict on several `files` has one on each in `parts`.
    """

    files: Sequence[str]
    extent: Span = Span()  # noqa: RUF009
    estimates: dict[str, Estimate] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)
    doubt: Doubt | None = None
    someone_else: float | None = None
    intervals: dict[str, Interval] = field(default_factory=dict)
    someone_else_interval: Interval | None = None
    trained_as: str | None = None
    log10_likelihood_ratios: dict[str, float] = field(default_factory=dict)
    shares: Sequence[Share] = ()
    weight: Weight | None = None
    in_background: str | None = None
    parts: Sequence[Classification] = ()
    in_training: bool = False
    untested: Sequence[str] = ()

    @property
    def file(self) -> str:
        return " + ".join(self.files)

    @property
    def span(self) -> str:
        """Such as "bars 5–12"; nothing for a whole piece."""
        return self.extent.words

    @property
    def title(self) -> str:
        return f"{self.file}, {self.span}" if self.span else self.file

    @property
    def file_stem(self) -> str:
        """For a file that is saved from it."""
        names = [re.sub(r"\.\w+(?=#\d+$|$)", "", PurePath(file).name) for file in self.files]
        names[2:] = [f"{len(names) - 2} more"] if names[3:] else names[2:]
        return "-".join(re.findall(r"\w+", " ".join([" and ".join(names)[:150], self.span[:80]])))

    @property
    def values(self) -> dict[str, float]:
        return {name: estimate.value for name, estimate in self.estimates.items()}

    @property
    def verdict(self) -> Verdict:
        return verdict_from(self.doubt) if self.probabilities else "unsure"

    @property
    def ranking(self) -> list[tuple[str, float]]:
        return sorted(self.probabilities.items(), key=lambda item: -item[1])

    @property
    def likeliest(self) -> str:
        """The forced choice, or "" if the model has no styles."""
        return max(self.probabilities, key=self.probabilities.__getitem__, default="")

    @property
    def style(self) -> str | None:
        """The style, or None when the model abstains."""
        return None if self.doubt else self.likeliest or None

    @property
    def headline(self) -> str:
        if not self.probabilities:
            return "; ".join(f"{n} {estimate_words(e)}" for n, e in self.estimates.items())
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
        if not self.probabilities:
            return f"{_NO_STYLES} {estimate_table(self).note}"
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
        if len(self.shares) <= count + 2:
            return list(self.shares)
        *styles, other = self.shares
        rest = sum(share.chance for share in styles[count:])
        return [*styles[:count], Share(None, f"{len(styles) - count} other styles", rest), other]

    def to_json(self) -> dict[str, Any]:
        names = ("file", "style", "verdict", "probabilities", "someone_else", "values")
        more = ("log10_likelihood_ratios", "intervals", "someone_else_interval", "likeliest")
        about = ("in_training", "trained_as", "in_background", "reason", "span")
        return {name: getattr(self, name) for name in (*names, *more, *about)} | {
            **{name: getattr(self.weight, name, None) for name in ("support", "error_rate")},
            "value_intervals": {name: each[1:] for name, each in self.estimates.items()},
            "files": list(self.files),
            "bars": self.extent.bars,
            "voices": self.extent.voices,
        }

    def csv_rows(self) -> list[list[Any]]:
        """A header and one row, with those of the `parts` after it. Chances sum to 1."""
        cells: dict[str, object] = {"file": self.file, "span": self.span or "whole"}
        if self.probabilities:
            cells |= {"verdict": self.verdict, "style": self.style or "", "in words": self.headline}
            chances = {
                f"chance of {share.style or 'someone else'}": share.chance for share in self.shares
            }
            cells |= {f"chance of {style}": None for style in self.probabilities} | chances
            if self.someone_else is None:
                cells["in words"] = f"{self.headline} (cannot tell someone else)"
        for name, estimate in self.estimates.items():
            cells |= zip((f"value_{name}", f"{name} from", f"{name} to"), estimate, strict=True)
        return [[*cells], [*cells.values()], *(part.csv_rows()[1] for part in self.parts)]

    def tables(self) -> list[Table]:
        values = estimate_table(self)
        if not self.probabilities:
            return [values._replace(title=self.title)]
        columns = ("style", "chance", "80% interval")[: 2 + bool(self.someone_else_interval)]
        rows = [
            (label, probability(chance), probability_range(ends))[: len(columns)]
            for _, label, chance, ends in self.shares
        ]
        note = f"{self.reason} {self.weight.words}" if self.weight else self.reason
        styles = Table(f"{self.title}: {self.headline}", columns, rows, note)
        return [styles, values] if self.estimates else [styles]
