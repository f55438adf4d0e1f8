"""Barlines and signatures, as a reader meets them, to a table of bars."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import NamedTuple, TypeVar

import numpy as np

from stilema.errors import InputError
from stilema.formats.limits import MAX_BARS, check_limit
from stilema.music.score import TOLERANCE_QUARTERS, Bars

T = TypeVar("T")


class Metre(NamedTuple):
    """A time signature: so many `beats` of the note value `unit`, which is 4 for a quarter."""

    beats: int
    unit: float

    @property
    def quarters(self) -> float:
        return 4 * self.beats / self.unit

    @property
    def beamed_quarters(self) -> float:
        """The length of a beamed group, which is dotted in 3/8, 6/8 and their kin."""
        is_compound = self.beats % 3 == 0 and (self.beats > 3 or self.unit >= 8)
        return 4 / self.unit * (3 if is_compound else 1)


COMMON_TIME = Metre(4, 4)


def checked_metre(beats: int, unit: float) -> Metre:
    if not (1 <= beats <= 1024 and 1 / 16 <= unit <= 1024):
        raise InputError(f"{beats}/{unit:g} is not a time signature; correct it")
    return Metre(beats, int(unit) if unit == int(unit) else unit)


def summed_metre(terms: Sequence[tuple[float, float]]) -> Metre:
    """Sums such as 3/8+2/4 are counted in their smallest unit."""
    smallest = max(unit for _, unit in terms)
    whole_notes = sum(count / unit for count, unit in terms)
    return checked_metre(round(min(whole_notes * smallest, 1e6)), smallest)


@lru_cache(maxsize=1 << 12)
def bar_number(label: str) -> int | None:
    """The number with which a bar's label begins."""
    number = re.match(r"\s*([0-9]{1,9})", label)
    return int(number[1]) if number else None


@dataclass
class BarMarks:
    """The barlines and signatures that a file prints, by time in quarters.

    A barline's number is None if it has none.
    """

    barlines: dict[float, int | None] = field(default_factory=dict)
    metres: dict[float, Metre] = field(default_factory=dict)
    key_fifths: dict[float, int] = field(default_factory=dict)

    def build(self, end_quarters: float) -> Bars:
        """The bars of a piece that ends at the given time."""
        check_limit(len(self.barlines), MAX_BARS, "bars")
        starts, printed_numbers = self._printed_bars(end_quarters)
        lengths = [b - a for a, b in zip(starts, [*starts[1:], end_quarters], strict=True)]
        signatures = self.metres or {0.0: _implied_metre(lengths)}
        metres = _in_force(signatures, starts)
        printed = not _only_sections(lengths, metres, printed_numbers)
        if printed:
            downbeats, numbers = _place_bars(starts, lengths, metres, printed_numbers)
        else:
            downbeats = starts = counted_starts(signatures, end_quarters)
            metres = _in_force(signatures, starts)
            numbers = list(range(1, len(starts) + 1))
        return Bars(
            start_quarters=np.round(starts, 9),
            downbeat_quarters=np.round(downbeats, 9),
            number=np.array(numbers),
            metre_count=np.array([metre.beats for metre in metres]),
            metre_unit=np.array([metre.unit for metre in metres]),
            key_fifths=np.array(_in_force({0.0: 0} | self.key_fifths, starts)),
            printed=printed,
        )

    def _printed_bars(self, end_quarters: float) -> tuple[list[float], list[int | None]]:
        starts: list[float] = [0.0]
        numbers: list[int | None] = [None]
        for time, number in sorted(self.barlines.items()):
            if time < starts[-1] + TOLERANCE_QUARTERS:
                numbers[-1] = numbers[-1] if number is None else number
            elif time < end_quarters - TOLERANCE_QUARTERS:
                starts.append(time)
                numbers.append(number)
        return starts, numbers


def _in_force(changes: dict[float, T], starts: list[float]) -> list[T]:
    """The latest change at each start; the first change also governs what comes before it."""
    times = sorted(changes)
    if len(times) == 1:
        return [changes[times[0]]] * len(starts)
    rows = (bisect_right(times, start + TOLERANCE_QUARTERS, lo=1) - 1 for start in starts)
    return [changes[times[row]] for row in rows]


def _implied_metre(lengths: list[float]) -> Metre:
    """The metre of the commonest bar, for a file without a time signature."""
    length = Counter(round(length, 4) for length in lengths[1:] or [4]).most_common(1)[0][0]
    quarters = Fraction(length).limit_denominator(8)
    if quarters.denominator not in (1, 2, 4) or not 1 <= quarters <= 16:
        return COMMON_TIME
    if quarters in (6, 8, 12, 16):
        return Metre(3, 12 // int(quarters)) if quarters % 3 == 0 else Metre(4, 16 // int(quarters))
    return Metre(quarters.numerator, 4 * quarters.denominator)


def _only_sections(lengths: list[float], metres: list[Metre], numbers: list[int | None]) -> bool:
    """Whether the barlines, if there are any, only mark off sections."""
    if len(lengths) == 1 and numbers[0] is None:
        return True
    if any(number is not None for number in numbers[1:]):
        return False
    overlong = (n for n, metre in zip(lengths, metres, strict=True) if n > 2 * metre.quarters)
    return sum(overlong) > sum(lengths) / 2


def counted_starts(signatures: dict[float, Metre], end_quarters: float) -> list[float]:
    """Where bars begin if each is as long as its time signature says."""
    times = [0.0, *(t for t in sorted(signatures) if 0 < t < end_quarters - TOLERANCE_QUARTERS)]
    starts: list[float] = []
    stops = [*times[1:], end_quarters]
    for start, stop, metre in zip(times, stops, _in_force(signatures, times), strict=True):
        count = ceil((stop - start - TOLERANCE_QUARTERS) / metre.quarters)
        check_limit(len(starts) + count, MAX_BARS, "bars")
        starts += [start + bar * metre.quarters for bar in range(count)]
    return starts or [0.0]


def _place_bars(
    starts: list[float], lengths: list[float], metres: list[Metre], printed: list[int | None]
) -> tuple[list[float], list[int]]:
    """The downbeat and the number of each bar."""
    downbeats: list[float] = []
    numbers: list[int] = []
    numbered = any(number is not None for number in printed[1:])
    lacking = 0.0  # What the bar before left unfilled.
    for row, (start, length, metre) in enumerate(zip(starts, lengths, metres, strict=True)):
        number, last = printed[row], row == len(starts) - 1
        following = None if last else printed[row + 1]
        missing = metre.quarters - length
        short = missing > TOLERANCE_QUARTERS
        completes = short and row > 0 and abs(length - lacking) < TOLERANCE_QUARTERS
        unnumbered = numbered and number is None
        if completes or (short and unnumbered and length < lacking):
            downbeat, step = downbeats[-1], 0
        elif short and not last and (row == 0 or (unnumbered and length <= missing)):
            downbeat, step = start - missing, 0
        else:
            downbeat, step = start, 1
        if number is None:
            number = (numbers[-1] if numbers else 0) + step
            if following is not None:
                number = min(number, max(following - 1, numbers[-1])) if row else following - 1
        lacking = downbeat + metre.quarters - start - length
        downbeats.append(downbeat)
        numbers.append(number)
    return downbeats, numbers
