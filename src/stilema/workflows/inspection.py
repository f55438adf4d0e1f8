"""What was read from a file, row by row."""

from typing import Any

from stilema.report.table import Result, Table
from stilema.workflows.reading import Kind, Source, read_named


class Records(list[dict[str, Any]], Result):
    """A list of plain dictionaries with the same keys, ready for ``pandas.DataFrame``."""

    title = ""

    def to_json(self) -> list[dict[str, Any]]:
        return list(self)

    def tables(self) -> list[Table]:
        rows = [[f"{v:g}" if isinstance(v, float) else v for v in row.values()] for row in self]
        return [Table(self.title, list(self[0]) if self else [], rows, "" if self else "No notes.")]


def notes(source: Source, *, kind: Kind | None = None) -> Records:
    """The notes of a file. In a book of tunes each row also has the number of its `piece`."""
    pieces = read_named(source, kind)
    if len(pieces) == 1:
        return Records(pieces[0].music.records())
    return Records(
        {"piece": number} | record
        for number, piece in enumerate(pieces, start=1)
        for record in piece.music.records()
    )
