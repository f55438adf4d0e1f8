"""Each style's class number, which never changes: patches depend on it."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from stilema.corpus.listing import comparable
from stilema.corpus.manifest import MANIFEST_NAME
from stilema.corpus.sheet import read_rows
from stilema.corpus.takes import CLASS_COLUMN
from stilema.errors import InputError, blaming

ABSTENTION, MAX_CLASS = 0, 127
CLASSES_NAME = "classes.json"
_NUMBERED_STYLE = re.compile(r"class \d{1,3}")


class Classes:
    """Styles count from 1. A number stays taken when its style is gone."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self.numbers: dict[str, int] = {}
        self._by_name: dict[str, int] = {}
        self.admit(numbers, wished=numbers)

    def admit(self, styles: Iterable[str], *, wished: Mapping[str, int] | None = None) -> Self:
        """Number new styles: as `wished`, ``class 3`` as 3, and others by the first free number."""
        styles = list(styles)
        named = {s: int(s.split()[1]) for s in styles if _NUMBERED_STYLE.fullmatch(s)}
        wishes = named | dict(wished or {})
        for style in [*wishes, *styles]:
            if comparable(style) not in self._by_name:
                free = itertools.chain(
                    [wishes[style]] if style in wishes else [], itertools.count(1)
                )
                number = next(n for n in free if n not in self.numbers.values())
                self.numbers[style] = self._by_name[comparable(style)] = number
        return self

    def number(self, style: str | None) -> int:
        return self._by_name.get(comparable(style or ""), ABSTENTION)

    def style(self, number: int) -> str:
        """The style of this number; ``class N`` if it has none yet."""
        return next((s for s, known in self.numbers.items() if known == number), f"class {number}")


def class_numbers_of(corpus: str | Path) -> dict[str, int]:
    """The numbers kept in a folder of takes, or beside its manifest. Other corpora have none."""
    path = Path(corpus)
    folder = path.parent if path.is_file() else path
    rows = read_rows(folder / MANIFEST_NAME).values() if (folder / MANIFEST_NAME).exists() else ()
    last = {int(r[CLASS_COLUMN]): r["style"] for r in rows if r.get(CLASS_COLUMN, "").isdecimal()}
    recorded = {style: number for number, style in last.items()}
    return Classes(stored_numbers(folder)).admit(recorded, wished=recorded).numbers


def stored_numbers(folder: Path) -> dict[str, int]:
    path = folder / CLASSES_NAME
    if not path.is_file():
        return {}
    with blaming(path):
        try:
            numbers = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            numbers = {"": None}
        if not all(type(number) is int and 0 <= number < 1000 for number in numbers.values()):
            raise InputError('gives no class numbers; write them as in {"calm": 1, "wild": 2}')
    return numbers
