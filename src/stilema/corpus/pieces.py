"""Pieces of music under the names by which a user knows them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from stilema.corpus.manifest import Entry
from stilema.errors import InputError
from stilema.music.performance import Performance
from stilema.music.recording import Recording
from stilema.music.score import Score
from stilema.music.stream import Stream

Music = Score | Performance | Recording | Stream
Reader = Callable[[Path], Sequence[Music]]


class Named(NamedTuple):
    """Music under its file's name, or else its title."""

    name: str
    music: Music


class Piece(NamedTuple):
    """Named music in a corpus, with the `entry` that lists it."""

    name: str
    music: Music
    entry: Entry


def file_of(name: str) -> Path:
    """The file that holds a piece: ``FILE#3`` is the third of a book."""
    book, _, number = name.rpartition("#")
    return Path(book if number.isdecimal() and _is_file(book) else name)


def file_digest(path: Path) -> str | None:
    """The SHA-256 of a file's bytes; None if there is no such file."""
    if not _is_file(path):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_file(name: str | Path) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 - Path's raises for a name that is too long.


def read_file(name: str, read: Reader) -> list[Named]:
    """The pieces, named by their file. A book's are ``FILE#1`` and so on, which selects one."""
    file = file_of(name)
    book, _, number = name.rpartition("#") if file != Path(name) else (name, "", "")
    found = read(file)
    names = [book] if len(found) == 1 else [f"{book}#{n + 1}" for n in range(len(found))]
    pieces = list(map(Named, names, found))
    if number and not 1 <= int(number) <= len(pieces):
        raise InputError(f"{book}: there is no piece {number}; choose 1 to {len(pieces)}")
    return [pieces[int(number) - 1]] if number else pieces


def with_notes(piece: Named) -> Named:
    if not len(piece.music):
        raise InputError(f"{piece.name}: has no notes; check that it is the right file")
    return piece
