"""What a family of features is, and how its columns are named."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from stilema.live.features.histograms import Part
    from stilema.live.features.playing import Playing

    Compute = Callable[[Playing], Sequence[Part]]


class Family(NamedTuple):
    """`words` has a phrase per column, to follow "more" or "less" or to begin as "longer|shorter".

    The columns of a family share a unit, unless it is `mixed`.
    """

    name: str
    words: Sequence[str]
    compute: Compute
    mixed: bool


def family(
    families: list[Family], words: Iterable[str], *, mixed: bool = False
) -> Callable[[Compute], Compute]:
    """Add the decorated function to `families`, under its own name."""

    def add(compute: Compute) -> Compute:
        families.append(Family(compute.__name__, tuple(words), compute, mixed))
        return compute

    return add


def phrases(template: str, *choices: Iterable[object]) -> list[str]:
    """The template filled with every combination of choices, the last varying fastest."""
    return [template.format(*combination) for combination in product(*choices)]


def note_name(key: float) -> str:
    octave, step = divmod(round(key), 12)
    return f"{PITCH_CLASSES[step]}{octave - 1}"


PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
