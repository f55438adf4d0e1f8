"""Families of features: each column's name, its words, and how it is learned from.

A model finds its columns by name, so a column is never changed: a new one gets a new name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product
from typing import Any, NamedTuple, TypeVar

from stilema.errors import InputError

Compute = TypeVar("Compute", bound=Callable[..., Any])
# Columns that speak of one thing, each with its words. A passage gets at most one reason from each.
Topic = Sequence[tuple[int, str]]


class Family(NamedTuple):
    """Columns that are computed together.

    `words` has a phrase per column, to follow "more" or "less" or to begin as "longer|shorter". A
    column that a musician has no words for has an empty one, and is never given as a reason.
    `weight` is how much each column counts once it is standardized. The columns of a histogram
    share a unit. The few that are broad are all that a handful of takes can support.
    """

    name: str
    names: Sequence[str]
    words: Sequence[str]
    compute: Callable[..., Any]
    weight: float = 1
    is_histogram: bool = False
    is_broad: bool = False


class Families(list[Family]):
    """A module's families. `separator` stands before a column's number, and `traits` are usual."""

    def __init__(self, separator: str = " ", **traits: Any) -> None:
        self._separator, self._traits = separator, traits

    def add(self, *words: Iterable[str], **traits: Any) -> Callable[[Compute], Compute]:
        """Add the decorated function, with columns named after it."""

        def added(compute: Compute) -> Compute:
            name, phrases = compute.__name__, tuple(chain(*words))
            names = [f"{name}{self._separator}{number}" for number in range(len(phrases))]
            self.append(Family(name, names, phrases, compute, **self._traits | traits))
            return compute

        return added


def names_of(families: Iterable[Family]) -> tuple[str, ...]:
    return tuple(name for family in families for name in family.names)


def positions(names: Sequence[str], among: Sequence[str]) -> list[int]:
    """Where each of a model's features lies among those that are computed."""
    index = {name: position for position, name in enumerate(among)}
    if unknown := [name for name in names if name not in index]:
        raise InputError(f"the feature {unknown[0]!r} is from a later stilema; upgrade to open it")
    return [index[name] for name in names]


def topics_of(groups: Iterable[Iterable[Family]], feature_names: Sequence[str]) -> list[Topic]:
    """For each group of families, the columns that a model has and that have words."""
    column = {name: position for position, name in enumerate(feature_names)}
    return [
        [
            (column[name], words)
            for family in group
            for name, words in zip(family.names, family.words, strict=True)
            if words and name in column
        ]
        for group in groups
    ]


def phrases(template: str, *choices: Iterable[object]) -> list[str]:
    """The template filled with every combination of choices, the last varying fastest.

    An empty choice gives an empty phrase.
    """
    return [
        "" if "" in combination else template.format(*combination)
        for combination in product(*choices)
    ]


def phrase(words: str, is_high: bool) -> str:
    """A column's words, said of a high or of a low value."""
    comparatives, subject = words.split(" ", 1) if "|" in words else ("more|less", words)
    high, low = comparatives.split("|")
    return f"{high if is_high else low} {subject}"
