"""Each style's class number, which never changes: patches depend on it."""

from __future__ import annotations

import itertools
import json
import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from stilema.corpus.listing import comparable
from stilema.corpus.take_folder import TakeFolder
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically

ABSTENTION, MAX_CLASS = 0, 127
CLASSES_NAME = "classes.json"
_NUMBERED_STYLE = re.compile(r"class \d{1,3}")
logger = logging.getLogger("stilema")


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


class FolderClasses(Classes):
    """The numbers of a folder of takes, which other programs may be adding to.

    A number that is only admitted holds until the folder gives it away; a claimed one, for good.
    """

    def __init__(self, folder: TakeFolder) -> None:
        super().__init__(class_numbers_of(folder.path))
        self._folder = folder

    def style(self, number: int) -> str:
        if number not in self.numbers.values():
            self.refresh()
        return super().style(number)

    def refresh(self) -> None:
        """Take up the numbers that the folder has given since."""
        ours, merged = self.numbers, Classes(class_numbers_of(self._folder.path))
        kept = {s: number for s, number in ours.items() if number not in merged.numbers.values()}
        merged.admit(ours, wished=kept)
        for style, old in ours.items():
            if (new := merged.number(style)) != old:
                logger.warning("%s: %r is now class %d, not %d", self._folder.path, style, new, old)
        self.numbers, self._by_name = merged.numbers, merged._by_name

    def claim(self, styles: Iterable[str] = ()) -> None:
        """Number new styles, and store every number in the folder."""
        styles, path = list(styles), self._folder.path
        if self.numbers == _read(path) and all(comparable(s) in self._by_name for s in styles):
            return
        with self._folder.locked():
            self.refresh()
            text = json.dumps(self.admit(styles).numbers, indent=1, ensure_ascii=False)
            write_atomically(path / CLASSES_NAME, text.encode())


def class_numbers_of(corpus: str | Path) -> dict[str, int]:
    """The numbers kept in a folder of takes, or beside its manifest. Other corpora have none."""
    path = Path(corpus)
    folder = path.parent if path.is_file() else path
    recorded = {style: number for number, style in TakeFolder(folder).class_numbers().items()}
    return Classes(_read(folder)).admit(recorded, wished=recorded).numbers


def _read(folder: Path) -> dict[str, int]:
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
