"""Devices by name: the one that a user means, and the same one again after it was unplugged."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stilema.errors import InputError

# The numbers that are given anew at each plugging in: ALSA's client in "EWI:MIDI 1 24:0" and in
# "a2j:EWI [24] (capture)", its card in "USB Audio (hw:1,0)", and Windows's place in "EWI 0".
_PASSING = re.compile(
    r" \d+$" if sys.platform == "win32" else r" \d+(?=:\d+$)|\[\d+\](?= \()|(?<=hw:)\d+(?=,\d+\))"
)


class Identity(NamedTuple):
    """A device's name, and the names of the other devices that were there beside it."""

    name: str
    others: tuple[str, ...] = ()

    @classmethod
    def at(cls, row: int, names: Sequence[str]) -> Identity:
        return cls(names[row], (*names[:row], *names[row + 1 :]))

    def find(self, names: Sequence[str]) -> int | None:
        """Its place among these devices. A second device of the same make is not it."""
        new = Counter(names) - Counter(self.others)
        rows = [r for r, n in enumerate(names) if n in new and _lasting(n) == _lasting(self.name)]
        return min(rows, key=lambda row: names[row] != self.name, default=None)


def matching(wanted: str, names: list[str]) -> list[int]:
    """The places of the devices that have this number (from 1), name or part of a name."""
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return [int(wanted) - 1]
    if wanted in names:
        return [names.index(wanted)]
    rows = [row for row, name in enumerate(names) if wanted.casefold() in name.casefold()]
    return rows or [row for row, name in enumerate(names) if _lasting(wanted) == _lasting(name)]


def the_only(thing: str, wanted: str | None, rows: list[int], names: list[str]) -> int:
    """The one place among `rows`. The user must choose again if there are several, or none."""
    if len(rows) == 1:
        return rows[0]
    problem = f"several {thing}s could be meant" if rows else f"no {thing} is called {wanted!r}"
    offered = [names[row] for row in rows] or names
    raise InputError(f"{problem}; name one of {', '.join(map(repr, offered))}")


def _lasting(name: str) -> str:
    return _PASSING.sub("", name).casefold()
