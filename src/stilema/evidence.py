"""What a model says about a piece, place by place: evidence, passages and rules.

A place is a beat of a score or a window of playing. Everything here counts places and styles by
index; only `Places` knows their unit.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from stilema.learn.contrasts import Effect
from stilema.learn.method import Judgement
from stilema.results import Table, clock

# The rival in the findings of a model of one style.
SOMEONE_ELSE = "someone else"
BY_CHANCE = "This is only a tendency: chance could explain it."
EFFECT_LEGEND = (
    "The effect size is the share of pairs of works, one from each side, that differ as stated; "
    "50% is no difference. Its 95% interval follows. The p is corrected for all that was tested: "
    "of the findings under 0.05, about one in twenty at most is false. Chance could explain the "
    "others, which are the strongest of many and will look weaker in new works."
)


def shown_name(style: str) -> str:
    """A style's name for readers. One that has capitals is shown as it was typed.

    >>> shown_name("la_rue"), shown_name("de Orto")
    ('La Rue', 'de Orto')
    """
    if not style.islower() or style == SOMEONE_ELSE:
        return style
    return re.sub(r"(?<![^ -])\w", lambda first: first[0].upper(), style.replace("_", " "))


def effect_remarks(effect: Effect) -> dict[str, str]:
    """
    >>> effect_remarks(Effect(0.87, 0.68, 0.95, 0.012))
    {'effect size': '87% (68–95%)', 'corrected p': '0.012'}
    """
    size, low, high, p_value, measure = effect
    words = f"{size:.0%} ({100 * low:.0f}–{high:.0%})"
    if measure == "rate ratio":
        size, low, high = (float(f"{value:.2g}") for value in (size, low, high))
        words = f"{size:,g} times the rate ({low:,g}–{high:,g})"
    return {"effect size": words, "corrected p": "< 0.001" if p_value < 0.001 else f"{p_value:.2g}"}


def effect_record(effect: Effect) -> dict[str, Any]:
    return {
        "effect_size": effect.size,
        "effect_interval": [effect.low, effect.high],
        "effect_measure": effect.measure,
        "p_value": effect.p_value,
        "beyond_chance": effect.beyond_chance,
    }


def marked(sentence: str, effect: Effect) -> str:
    return sentence if effect.beyond_chance else f"{sentence.removesuffix('.')}. {BY_CHANCE}"


class Places(Protocol):
    """The places of a piece, which know their `unit` and their words."""

    unit: ClassVar[str]

    def at(self, index: Any) -> dict[str, Any]:
        """Where one place or a slice of them begins, as JSON values."""
        ...

    def span(self, first: int, last: int) -> dict[str, Any]: ...

    def words(self, first: int, last: int) -> str: ...


@dataclass(frozen=True, eq=False)
class BarPlaces:
    """Beats, by the printed bar number, the beat within it and, of several, the movement."""

    unit: ClassVar[str] = "bar"

    bar: np.ndarray
    beat: np.ndarray
    movement: np.ndarray | None = None

    def at(self, index: Any) -> dict[str, Any]:
        return {name: at[index].tolist() for name, at in vars(self).items() if at is not None}

    def span(self, first: int, last: int) -> dict[str, Any]:
        ends = {"start": self.at(first), "end": self.at(last)}
        return {f"{end}_{name}": value for end, at in ends.items() for name, value in at.items()}

    def words(self, first: int, last: int) -> str:
        start, end = (f"bar {self.bar[n]}, beat {self.beat[n]:.3g}" for n in (first, last))
        if self.movement is not None:
            start = f"movement {self.movement[first]}, {start}"
            if self.movement[last] != self.movement[first]:
                end = f"movement {self.movement[last]}, {end}"
        return start if first == last else f"{start} to {end}"


@dataclass(frozen=True, eq=False)
class TimePlaces:
    """Windows, by the time that each speaks for."""

    unit: ClassVar[str] = "second"

    start_seconds: np.ndarray
    end_seconds: np.ndarray

    @classmethod
    def of_windows(cls, start_seconds: np.ndarray, window_seconds: float) -> TimePlaces:
        """Each speaks up to halfway to a neighbour that it overlaps."""
        start, end = start_seconds.copy(), start_seconds + window_seconds
        halfway = (end[:-1] + start[1:]) / 2
        touching = end[:-1] + 1e-6 > start[1:]
        end[:-1][touching] = start[1:][touching] = halfway[touching]
        return cls(start.round(3), end.round(3))

    def at(self, index: Any) -> dict[str, Any]:
        return {"time_seconds": self.start_seconds[index].tolist()}

    def span(self, first: int, last: int) -> dict[str, Any]:
        start, end = self.start_seconds[first], self.end_seconds[last]
        return {"start_seconds": float(start), "end_seconds": float(end)}

    def words(self, first: int, last: int) -> str:
        return "–".join(map(clock, self.span(first, last).values()))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Calibrated log-scores whose sum is the verdict.

    `log_scores` is places × styles.
    """

    places: Places
    log_scores: np.ndarray

    def among(self, styles: np.ndarray) -> Evidence:
        """The evidence for these styles alone, each against their mean."""
        placed = self.log_scores[:, styles]
        centred = placed - placed.mean(axis=1, keepdims=True)
        return Evidence(self.places, centred)

    def lead(self, passage: Passage) -> float:
        """The log-odds that a passage gives its style over the best rival."""
        total = self.log_scores[passage.first : passage.last + 1].sum(axis=0)
        return float(total[passage.style] - np.delete(total, passage.style).max())


@dataclass(frozen=True)
class Passage:
    """The places from `first` to `last`, both included, that speak for one style.

    `remarks` are for the reader, by their labels, and `details` are further JSON values.
    """

    style: int
    first: int
    last: int
    verdict: str = "sure"
    remarks: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Rule:
    """A habit of one style, and the `places` that show it.

    `notes` has the rows of the notes at each of them, where a rule is about single notes.
    `example` is the one of them to engrave. `remarks` and `details` are as in a `Passage`.
    """

    style: int
    sentence: str
    places: list[int]
    notes: Sequence[np.ndarray] = ()
    remarks: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    example: int = 0

    def with_effect(self, effect: Effect) -> Rule:
        """With how far it sets the style's works apart, and whether chance could explain that."""
        return replace(
            self,
            sentence=marked(self.sentence, effect),
            remarks=self.remarks | effect_remarks(effect),
            details=self.details | effect_record(effect),
        )

    def explains(self, passage: Passage) -> bool:
        inside = (passage.first <= place <= passage.last for place in self.places)
        return self.style == passage.style and any(inside)


class HabitSpread(NamedTuple):
    """One habit in a piece's profile: its `rate` there, among each style's `works`.

    `works` gives the sorted rates of a style's training works, the leading style first.
    """

    name: str
    meaning: str
    unit: str
    occurrences: int
    rate: float
    works: dict[int, np.ndarray]

    def summary(self, style: int) -> dict[str, float]:
        """The mean, the range of the middle 80%, and the share of works under the piece."""
        if not len(rates := self.works[style]):
            return {}
        low, high = np.quantile(rates, [0.1, 0.9]).tolist()
        below = float(np.mean(rates < self.rate) + np.mean(rates == self.rate) / 2)
        return {"mean": float(rates.mean()), "low": low, "high": high, "share_below": below}


class Inquiry(NamedTuple):
    """What `explain` is asked: among the styles `names`, which are the model's `chosen` ones.

    `by` names another method than the model's own, and `theta` is that of the paper's equation 3.
    `noun` is what to call the music: a "span", if only some bars or voices of a piece are judged.
    """

    chosen: np.ndarray
    names: Sequence[str]
    by: str | None
    theta: float
    noun: str = "piece"


class Loudness(NamedTuple):
    """The picture of a recording that has no notes."""

    time_seconds: np.ndarray
    decibels: np.ndarray


@dataclass(frozen=True, eq=False)
class Findings:
    """All that a model finds in one piece, among `styles`. `judgement` is among all of its own.

    `picture` is what a page draws the piece from: a labelled score, played notes or `Loudness`.
    `sections` divide the whole piece, and `passages` are its telling parts. `legends` say how the
    passages and the rules were found. `tables` and `details` hold a method's own results,
    and `glossary` explains its symbols and terms. `profile` sets the piece among the styles' works.
    `noun` is the inquiry's.
    """

    styles: list[str]
    judgement: Judgement
    evidence: Evidence
    picture: Any
    sections: Sequence[Passage]
    passages: Sequence[Passage]
    rules: Sequence[Rule]
    legends: tuple[str, str]
    tables: Sequence[Table] = ()
    details: dict[str, Any] = field(default_factory=dict)
    glossary: dict[str, str] = field(default_factory=dict)
    profile: Sequence[HabitSpread] = ()
    noun: str = "piece"

    def where(self, passage: Passage) -> str:
        return self.evidence.places.words(passage.first, passage.last)

    def label(self, passage: Passage) -> str:
        if passage.verdict == "unlike_any":
            return "unlike any"
        name = shown_name(self.styles[passage.style])
        return name if passage.verdict == "sure" else f"perhaps {name}"

    def rules_of(self, passage: Passage) -> list[int]:
        return [index for index, rule in enumerate(self.rules) if rule.explains(passage)]

    def passage_record(self, passage: Passage) -> dict[str, Any]:
        return {
            "style": self.styles[passage.style] if passage.verdict == "sure" else None,
            **self.evidence.places.span(passage.first, passage.last),
            "evidence": self.evidence.lead(passage),
            "rules": self.rules_of(passage),
        } | passage.details

    def rule_record(self, rule: Rule) -> dict[str, Any]:
        places = list(map(self.evidence.places.at, dict.fromkeys(rule.places)))
        record = {"style": self.styles[rule.style], "sentence": rule.sentence, "places": places}
        return record | rule.details

    def to_json(self) -> dict[str, Any]:
        evidence = self.evidence
        key = "by_beat" if isinstance(evidence.places, BarPlaces) else "by_window"
        by_style = zip(self.styles, evidence.log_scores.T, strict=True)
        styles = {style: {key: scores.tolist()} for style, scores in by_style}
        return self.details | {
            "passages": list(map(self.passage_record, self.passages)),
            "rules": list(map(self.rule_record, self.rules)),
            "sections": list(map(self.passage_record, self.sections)),
            "evidence": evidence.places.at(slice(None)) | {"styles": styles},
            "profile": [
                {"habit": s.name, "unit": s.unit, "count": s.occurrences, "rate": s.rate}
                | {"styles": {self.styles[style]: s.summary(style) for style in s.works}}
                for s in self.profile
            ],
        }


@dataclass(frozen=True, eq=False)
class Contrast:
    """Something that a style `favours` or avoids.

    `name` is for programs, `words` say what it is, and `sentence` adds the figures. `values` has a
    number for each style, in `unit`, and `figures` the same in words. `piece` is a row of the
    corpus that shows it; if that is a score, `notes` are the rows to engrave. `details` are further
    JSON values.
    """

    style: int
    favours: bool
    name: str
    words: str
    sentence: str
    values: Sequence[float]
    figures: Sequence[str]
    unit: str
    effect: Effect
    piece: int
    notes: np.ndarray | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Contrasts:
    """What sets the styles of a corpus apart, out of so many things `tested`.

    `works` counts each style's independent works, and `legend` says how the test was made.
    `tables` and `details` are as in `Findings`.
    """

    found: Sequence[Contrast]
    tested: int
    works: Sequence[int]
    legend: str
    tables: Sequence[Table] = ()
    details: dict[str, Any] = field(default_factory=dict)
