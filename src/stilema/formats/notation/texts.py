"""The words in a score file. They are shown, and no model reads them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

# Some programs give a movement the name of its file.
_FILE_NAME = re.compile(r"\.(mxl|xml|musicxml)$")


@dataclass
class Texts:
    """The titles, names and lyrics of one piece, by its reader's own numbers of staves.

    `title` is that of the song or movement, `work` that of the whole that it belongs to, and
    `number` its place there. `lyrics` are the first verse's syllables by onset and staff; one
    that its word goes on from ends in a hyphen.
    """

    title: str = ""
    work: str = ""
    number: str = ""
    encoder: str = ""
    part_names: dict[float, str] = field(default_factory=dict)
    lyrics: dict[tuple[float, float], str] = field(default_factory=dict)

    @property
    def full_title(self) -> str:
        """Such as "Widmung (Myrthen, Op. 25)" or "Sonata in D (movement 3)"."""
        title, work = one_line(self.title), one_line(self.work)
        if work and (not title or _FILE_NAME.search(title)):
            return f"{work} (movement {int(self.number)})" if self.number.isdecimal() else work
        return title if work.casefold() in title.casefold() else f"{title} ({work})"


def one_line(text: str) -> str:
    return " ".join(text.split())
