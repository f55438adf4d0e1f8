"""Checks on the columns of a note table that a user built."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from stilema.errors import InputError

_LARGEST = sys.float_info.max


def checked_column(
    name: str,
    values: Any,
    *,
    length: int | None = None,
    low: float = 0,
    high: float = math.inf,
    whole: bool = False,
) -> np.ndarray:
    """The values as floats: one flat row of finite numbers from `low` to `high`."""
    try:
        column = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        column = None
    if column is None or column.ndim != 1:
        raise InputError(f"{name} is not a flat list of numbers; give one number for each row")
    if length not in (None, len(column)):
        raise InputError(f"{name} has {len(column)} values for {length} rows; give one for each")
    sound = (max(low, -_LARGEST) <= column) & (column <= min(high, _LARGEST))
    if whole:
        sound &= column == np.rint(column)
    if np.count_nonzero(sound) < len(sound):
        row = int(sound.argmin())
        span = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more"
        kind = f"{'whole' if whole else 'finite'} number{span if low > -math.inf else ''}"
        raise InputError(f"{name}[{row}] is {column[row]:g}; give a {kind}")
    return column
