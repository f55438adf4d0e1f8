"""RomanText rewritten in the part of it that music21 reads rightly.

Left to itself music21 takes 3/8 for one beat, and gives a first and a second ending one number.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from stilema.formats.limits import MAX_BARS, check_limit

_BAR = r"([0-9]{1,9})([a-h]?)"
_BARS = rf"m{_BAR}(?:-m?{_BAR})?"
_BAR_LINE = re.compile(rf"{_BARS}(?![0-9a-z])(?!\s*var)(?:\s*=\s*{_BARS})?(.*)")
_METRE_LINE = re.compile(r"(?i)time ?signature:\s*(slow|fast)?\s*(.*)")
_COMPOUND = re.compile(r"(3|6|9|12|15|18|24)/[0-9]+")
_BEAT = re.compile(r"(?<!\S)b([0-9]{1,4}(?:\.[0-9]+)?)")


class Ending(NamedTuple):
    """A second or later ending, which goes back to bar `first` after bar `last`."""

    letter: str
    first: int
    last: int
    shift: int  # What makes its numbers, and all later ones, count straight on.


def plain_lines(text: str) -> tuple[list[str], list[Ending]]:
    """The lines, with bars numbered straight on and the beat of each compound metre stated."""
    lines = [line.strip() for line in text.splitlines()]
    endings: list[Ending] = []
    beats: dict[str, list[float]] = {}
    metre, last, last_letter = "", 0, ""
    for row, line in enumerate(lines):
        if found := _METRE_LINE.match(line):
            metre = found[2]
        elif found := _BAR_LINE.match(line):
            first, letter = int(found[1]), found[2]
            if letter > "a" and letter != last_letter and first <= last:
                shift = (endings[-1].shift if endings else 0) + last - first + 1
                endings.append(Ending(letter, first, last, shift))
            last, last_letter = int(found[3] or first), letter
            check_limit(max(first, last), MAX_BARS, "bars")
            spans = (found.group(1, 2, 3, 4), found.group(5, 6, 7, 8))
            lines[row] = " = ".join(_span(endings, *span) for span in spans if span[0]) + found[9]
            beats.setdefault(metre, []).extend(map(float, _BEAT.findall(found[9])))
    for row, line in enumerate(lines):
        if found := _METRE_LINE.match(line):
            pace = (found[1] or _pace(found[2], beats.get(found[2], []))).lower()
            lines[row] = f"Time Signature: {pace} {found[2]}"
    return lines, endings


def printed_name(bar: int, endings: list[Ending]) -> str:
    """What the analyst calls a bar that is numbered straight on."""
    for ending in reversed(endings):
        if (number := bar - ending.shift) >= ending.first:
            return f"{number}{ending.letter}" if number <= ending.last else str(number)
    return str(bar)


def _span(endings: list[Ending], first: str, letter: str, last: str, last_letter: str) -> str:
    bars = [(int(first), letter), *([(int(last), last_letter or letter)] if last else [])]
    return "m" + "-".join(str(number + _shift(endings, number, letter)) for number, letter in bars)


def _shift(endings: list[Ending], number: int, letter: str) -> int:
    for ending in reversed(endings):
        if number > ending.last or (number >= ending.first and letter >= ending.letter):
            return ending.shift
    return 0


def _pace(metre: str, beats: list[float]) -> str:
    """Whether the analyst counts every note of the metre (slow) or dotted ones (fast)."""
    if not (compound := _COMPOUND.fullmatch(metre)):
        return ""
    dotted = int(compound[1]) // 3
    if max(beats, default=0) >= dotted + 1:
        return "slow"
    in_thirds = any(round(beat % 1, 1) in (0.3, 0.7) for beat in beats)
    return "fast" if dotted > 1 or (in_thirds and int(metre.partition("/")[2]) >= 8) else "slow"
