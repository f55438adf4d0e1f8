"""What was read from a file, row by row."""

from pathlib import Path
from typing import Any

from stilema.errors import blaming
from stilema.music.score import Score
from stilema.report.table import Result, Table
from stilema.theory.harmony import analyse
from stilema.workflows.reading import Kind, Source, read_named, read_one, with_given


class Records(list[dict[str, Any]], Result):
    """A list of plain dictionaries with the same keys, ready for ``pandas.DataFrame``."""

    def to_json(self) -> list[dict[str, Any]]:
        return list(self)

    def tables(self) -> list[Table]:
        rows = [[f"{v:g}" if isinstance(v, float) else v for v in row.values()] for row in self]
        return [Table("", list(self[0]) if self else [], rows, "" if self else "No notes.")]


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


def chords(
    source: Source, *, key: str | None = None, analysis: str | Path | None = None
) -> Records:
    """The chord on each beat of a score, as root and quality, function and numeral.

    `key` and a RomanText `analysis` stand in for ours.
    """
    name, score = with_given(read_one(source, "score"), key=key, analysis=analysis)
    assert isinstance(score, Score)
    with blaming(name):
        return Records(analyse(score).records())
