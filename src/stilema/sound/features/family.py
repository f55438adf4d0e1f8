"""What a family of features is, and the scales that the families share."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from stilema.sound.features.excerpt import Excerpt

Compute = Callable[[Excerpt], Sequence[np.ndarray]]

QUARTILES = (0.25, 0.5, 0.75)
SPREAD = (0.05, *QUARTILES, 0.95)
WIDE_SPREAD = (0.02, 0.1, *QUARTILES, 0.9, 0.98)


class Family(NamedTuple):
    """`words` has a phrase per column, or an empty one where a musician would have none.

    A phrase follows "more" or "less", or begins as "brighter|darker". `weight` is how much each
    column counts once it is standardized.
    """

    names: Sequence[str]
    words: Sequence[str]
    compute: Compute
    weight: float


def family(
    families: list[Family], *words: Iterable[str], weight: float = 1
) -> Callable[[Compute], Compute]:
    """Add the decorated function to `families`, with columns named after it."""

    def add(compute: Compute) -> Compute:
        phrases = tuple(phrase for some in words for phrase in some)
        names = tuple(f"{compute.__name__}_{number}" for number in range(len(phrases)))
        families.append(Family(names, phrases, compute, weight))
        return compute

    return add


def unspoken(count: int) -> list[str]:
    return [""] * count


def at(shares: Sequence[float], phrases: dict[float, str]) -> list[str]:
    """The words of quantiles, of which only some have a phrase."""
    return [phrases.get(share, "") for share in shares]


def compressed(values: np.ndarray, unit: float) -> np.ndarray:
    """Logarithms that keep their sign, and are linear within `unit` of zero."""
    return np.arcsinh(values / unit)
