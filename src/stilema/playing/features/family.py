"""What a family of features is, and how its columns are named."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from stilema.errors import InputError

if TYPE_CHECKING:
    from stilema.playing.features.columns import Playing
    from stilema.playing.features.histograms import Part

    Compute = Callable[[Playing], Sequence[Part]]


class Family(NamedTuple):
    """`words` has a phrase per column, to follow "more" or "less" or to begin as "longer|shorter".

    A column that a musician has no words for has an empty phrase, and is never given as a reason.
    The columns of a family share a unit, unless it is `mixed`.
    """

    name: str
    words: Sequence[str]
    compute: Compute
    mixed: bool

    @property
    def column_names(self) -> list[str]:
        return [f"{self.name} {number}" for number in range(len(self.words))]


def positions(names: Sequence[str], among: Sequence[str]) -> list[int]:
    """Where each of a model's features lies among those that are computed."""
    index = {name: position for position, name in enumerate(among)}
    if unknown := [name for name in names if name not in index]:
        raise InputError(f"the feature {unknown[0]!r} is from a later stilema; upgrade to open it")
    return [index[name] for name in names]


def family(
    families: list[Family], words: Iterable[str], *, mixed: bool = False
) -> Callable[[Compute], Compute]:
    """Add the decorated function to `families`, under its own name."""

    def add(compute: Compute) -> Compute:
        families.append(Family(compute.__name__, tuple(words), compute, mixed))
        return compute

    return add


def phrases(template: str, *choices: Iterable[object]) -> list[str]:
    """The template filled with every combination of choices, the last varying fastest.

    An empty choice gives an empty phrase.
    """
    return [
        "" if "" in combination else template.format(*combination)
        for combination in product(*choices)
    ]


def note_name(key: float) -> str:
    octave, step = divmod(round(key), 12)
    return f"{PITCH_CLASSES[step]}{octave - 1}"


PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
