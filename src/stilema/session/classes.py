"""Class numbers while several programs may be recording into one folder."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterable

from stilema.corpus.classes import CLASSES_NAME, Classes, class_numbers_of, stored_numbers
from stilema.corpus.listing import comparable
from stilema.formats.atomic import write_atomically
from stilema.session.take_folder import TakeFolder

logger = logging.getLogger("stilema")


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
        are_known = all(comparable(style) in self._by_name for style in styles)
        if self.numbers == stored_numbers(path) and are_known:
            return
        with self._folder.locked():
            self.refresh()
            text = json.dumps(self.admit(styles).numbers, indent=1, ensure_ascii=False)
            write_atomically(path / CLASSES_NAME, text.encode())
