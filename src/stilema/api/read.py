"""What was read from a file, row by row."""

from pathlib import Path
from typing import Any

from stilema.corpus.pieces import Music
from stilema.errors import blaming
from stilema.models.inputs import Source, read_named, read_one, with_given
from stilema.music.score import Score
from stilema.results import Result, Table
from stilema.theory.harmony import analyse


class Records(list[dict[str, Any]], Result):
    """A list of plain dictionaries with the same keys, ready for ``pandas.DataFrame``."""

    def to_json(self) -> list[dict[str, Any]]:
        return list(self)

    def tables(self) -> list[Table]:
        rows = [[f"{v:g}" if isinstance(v, float) else v for v in row.values()] for row in self]
        return [Table("", list(self[0]) if self else [], rows, "" if self else "No notes.")]


def read(source: Source, *, kind: str | None = None) -> list[Music]:
    """Every piece in a file or a music21 Stream: one, except in a book of tunes.

    Notation is read as a score and MIDI as a performance, unless `kind` is ``"score"``.

    >>> (chorale,) = stilema.read("chorale.krn")
    """
    return [piece.music for piece in read_named(source, kind)]


def notes(source: Source, *, kind: str | None = None) -> Records:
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
