"""Whatever a user hands over as music, as named note tables."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stilema.errors import InputError
from stilema.formats import files
from stilema.music.key import Key
from stilema.music.performance import Performance
from stilema.music.score import Score

Kind = Literal["score", "performance"]
Music = Score | Performance
# A path, a note table or a music21 Stream, whose type cannot be named without a slow import.
Source = str | os.PathLike[str] | Music | Any


class Named(NamedTuple):
    name: str
    music: Music


def read(source: Source, *, kind: Kind | None = None) -> list[Music]:
    """Every piece in a file or a music21 Stream: one, except in a book of tunes.

    Notation is read as a score and MIDI as a performance, unless `kind` is ``"score"``.

    >>> (chorale,) = stilema.read("chorale.krn")
    """
    return [piece.music for piece in read_named(source, kind)]


def read_named(source: Source, kind: str | None) -> list[Named]:
    """The pieces, named by their file. A book's are ``FILE#1`` and so on, which selects one."""
    if isinstance(source, str | os.PathLike):
        book, _, number = str(source).rpartition("#")
        if number.isdecimal() and Path(book).is_file():
            pieces = read_named(book, kind)
            if not 1 <= int(number) <= len(pieces):
                raise InputError(f"{book}: there is no piece {number}; choose 1 to {len(pieces)}")
            return [pieces[int(number) - 1]]
        path, name = Path(source), str(source)
        if (kind or files.kind_of(path)) == "performance":
            return [Named(name, files.read_performance(path))]
        scores = files.read_scores(path)
        if len(scores) == 1:
            return [Named(name, scores[0])]
        return [Named(f"{name}#{number}", score) for number, score in enumerate(scores, start=1)]
    music = source if isinstance(source, Music) else files.score_from_stream(source)
    if kind not in (None, music.kind):
        raise InputError(f"a {kind} is needed here, not a {music.kind}")
    return [Named(getattr(music, "title", "") or f"untitled {music.kind}", music)]


def read_one(source: Source, kind: str | None) -> Named:
    """One piece that has notes."""
    pieces = read_named(source, kind)
    if len(pieces) != 1:
        raise InputError(f"{source}: holds {len(pieces)} pieces; choose one, as in {source}#1")
    return with_notes(pieces[0])


def with_given(piece: Named, *, key: str | None, analysis: str | Path | None) -> Named:
    """The piece with the user's own key and RomanText analysis, where they gave any."""
    if not (key or analysis):
        return piece
    if not isinstance(piece.music, Score):
        raise InputError(f"{piece.name}: a key or an analysis applies to scores only")
    score = replace(piece.music, given_key=Key.parse(key)) if key else piece.music
    if analysis:
        from stilema.formats.romantext import with_analysis

        score = with_analysis(score, Path(analysis))
    return Named(piece.name, score)


def with_notes(piece: Named) -> Named:
    if not len(piece.music):
        raise InputError(f"{piece.name}: has no notes; check that it is the right file")
    return piece
