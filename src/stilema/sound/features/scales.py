"""The quantiles and scales that the families share."""

from collections.abc import Sequence

import numpy as np

QUARTILES = (0.25, 0.5, 0.75)
SPREAD = (0.05, *QUARTILES, 0.95)
WIDE_SPREAD = (0.02, 0.1, *QUARTILES, 0.9, 0.98)


def unspoken(count: int) -> list[str]:
    return [""] * count


def at(shares: Sequence[float], phrases: dict[float, str]) -> list[str]:
    """The words of quantiles, of which only some have a phrase."""
    return [phrases.get(share, "") for share in shares]


def compressed(values: np.ndarray, unit: float) -> np.ndarray:
    """Logarithms that keep their sign, and are linear within `unit` of zero."""
    return np.arcsinh(values / unit)
