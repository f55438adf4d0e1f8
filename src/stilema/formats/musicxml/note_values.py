"""One voice's bar to written note values: dots, tied pieces, tuplets and beams.

Times are whole ticks from the start of the bar.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import gcd, lcm
from typing import NamedTuple

from stilema.formats.notation.written import dotted

Span = tuple[int, int, tuple[int, ...]]  # Start, stop and the rows of a chord; none for a rest.

_TYPES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
QUARTERS_BY_TYPE = {name: 32 / 2**halvings for halvings, name in enumerate(_TYPES.split())}
TYPE_BY_QUARTERS = {quarters: name for name, quarters in QUARTERS_BY_TYPE.items()}
_PLAIN = list(TYPE_BY_QUARTERS)[1:]  # Few programs draw a maxima.
_WITH_DOTS = {dotted(plain, dots): (plain, dots) for plain in _PLAIN for dots in (0, 1, 2)}


class Grid(NamedTuple):
    """A bar's grid: the ticks in a quarter, in a beamed beat, and since its downbeat."""

    quarter: int
    beat: float
    offset: int


@dataclass
class Value:
    """One written note, chord or rest."""

    start: int
    ticks: int
    rows: tuple[int, ...]
    plain_quarters: float
    dots: int
    tuplet: tuple[int, int] | None = None  # So many in the time of so many.
    group: int = -1  # Where its tuplet starts.
    bracket: str = ""
    beam: str = ""


def written_values(spans: list[Span], length: int, grid: Grid) -> list[Value]:
    """Fill a bar with the given chords, in order, and with rests between them."""
    values: list[Value] = []
    for run in _runs(_with_rests(spans, length), grid):
        for group in _runs(_cut_at_tuplet_edges(run, grid), grid):
            values += _group_values(group, grid)
    _beam(values, grid)
    return values


def _with_rests(spans: list[Span], length: int) -> Iterator[Span]:
    now = 0
    for span in spans:
        if span[0] > now:
            yield now, span[0], ()
        yield span
        now = span[1]
    if now < length:
        yield now, length, ()


def _odd_divisor(tick: int, grid: Grid) -> int:
    """3 for a time that only triplets reach, and 1 for one that halving reaches."""
    denominator = grid.quarter // gcd(tick, grid.quarter)
    return denominator // (denominator & -denominator)


def _runs(spans: Iterator[Span], grid: Grid) -> Iterator[list[Span]]:
    """Single spans, or several that make up a tuplet."""
    run: list[Span] = []
    for span in spans:
        run.append(span)
        if _odd_divisor(span[1], grid) == 1:
            yield run
            run = []
    if run:
        yield run


def _cut_at_tuplet_edges(run: list[Span], grid: Grid) -> Iterator[Span]:
    """Leave outside a tuplet the plain part of a long note that reaches into it."""
    if len(run) == 1:
        yield from run
        return
    divisor = lcm(*(_odd_divisor(stop, grid) for _, stop, _ in run))
    shortest = min(stop - start for start, stop, _ in run)
    unit = grid.quarter
    while unit < shortest * divisor / 2 + 1:
        unit *= 2
    for start, stop, rows in run:
        cuts = {start, stop}
        if stop - start > unit:
            cuts |= {-(-start // unit) * unit, stop // unit * unit}
        yield from ((a, b, rows) for a, b in pairwise(sorted(cuts)))


def _group_values(group: list[Span], grid: Grid) -> list[Value]:
    actual = lcm(*(_odd_divisor(stop, grid) for _, stop, _ in group))
    normal = 1 << actual.bit_length() - 1
    quarter = grid.quarter * normal / actual
    values = []
    for start, stop, rows in group:
        while start < stop:
            place = (start + grid.offset if actual == 1 else start - group[0][0]) / quarter
            quarters = _next_value(place, (stop - start) / quarter, grid, is_rest=not rows)
            ticks = min(max(round(quarters * quarter), 1), stop - start)
            values.append(Value(start, ticks, rows, *_WITH_DOTS[quarters]))
            start += ticks
    if actual > 1:
        for value in values:
            value.tuplet, value.group = (actual, normal), group[0][0]
        if len(values) > 1:
            values[0].bracket, values[-1].bracket = "start", "stop"
    return values


def _next_value(place: float, left: float, grid: Grid, *, is_rest: bool) -> float:
    """The first written value, in quarters, of what lasts `left` quarters from `place`."""
    place, left, beat = round(place, 9), round(left, 9), grid.beat / grid.quarter
    compound = _WITH_DOTS.get(beat, (0, 0))[1] == 1
    if left in _WITH_DOTS and not is_rest:
        return left
    if to_beat := -place % beat:
        left = min(left, to_beat)
        if left in _WITH_DOTS and not is_rest:
            return left
    elif compound and left >= beat:
        return 2 * beat if left >= 2 * beat and place % (2 * beat) == 0 and beat < 16 else beat
    for plain in _PLAIN:
        if not is_rest and 1.5 * plain <= left and 1.5 * plain % beat == 0:
            return 1.5 * plain
        if plain <= left and (not is_rest or (place % beat if compound else place) % plain == 0):
            return plain
    return _PLAIN[-1]


def _beam(values: list[Value], grid: Grid) -> None:
    def beam_of(value: Value) -> tuple[float, int] | None:
        if not value.rows or value.plain_quarters >= 1:
            return None
        return (0 if value.tuplet else (value.start + grid.offset) // grid.beat), value.group

    for beam, members in groupby(values, beam_of):
        if beam and len(beamed := list(members)) > 1:
            for value in beamed:
                value.beam = "continue"
            beamed[0].beam, beamed[-1].beam = "begin", "end"
