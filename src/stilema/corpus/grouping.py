"""Which pieces belong together, and so must lie on one side of every test?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stilema.corpus.home_key import works_by_key
from stilema.corpus.listing import comparable
from stilema.corpus.pieces import Piece
from stilema.corpus.takes import is_take
from stilema.corpus.work_names import MOST_BY_NAME, works_by_name
from stilema.learn.folds import linked_groups
from stilema.music.fingerprint import copy_pairs
from stilema.music.shared_material import sharing_pairs, version_pairs
from stilema.music.tunes import tune_pairs

GIVEN = "given"


class Group(NamedTuple):
    """Related pieces, by their `rows` in the corpus. A piece on its own has no `reasons`."""

    name: str
    rows: list[int]
    reasons: list[str]

    @property
    def was_found(self) -> bool:
        return bool(set(self.reasons) - {GIVEN})


class _Link(NamedTuple):
    """Pieces that one reason joins."""

    rows: Sequence[int]
    reason: str
    title: str = ""


def find_groups(pieces: Sequence[Piece], hashes: Sequence[np.ndarray]) -> list[Group]:
    """All groups. Only pieces without a given group are joined to others.

    `hashes` are those of the pieces' runs of notes, and are needed only if one lacks a group.
    """
    given = [piece.entry.group for piece in pieces]
    links = [_Link(rows, GIVEN) for name, rows in _rows_by(given).items() if name]
    for link in _found_links(pieces, hashes) if not all(given) else ():
        if free := [row for row in link.rows if not given[row]]:
            joined = free + [row for row in link.rows if given[row]][:1]
            links.append(link._replace(rows=joined))
    first = linked_groups(len(given), [(link.rows[0], row) for link in links for row in link.rows])
    links_of = _rows_by(first[link.rows[0]] for link in links)
    groups, taken = [], set(given)
    for row, rows in _rows_by(first.tolist()).items():
        own = [links[index] for index in links_of[row]]
        name = next((given[member] for member in rows if given[member]), None)
        if name is None:
            title = next((link.title for link in own if link.title), Path(pieces[row].name).name)
            plain = comparable(f"{pieces[row].entry.style}: {title}".removeprefix(": "))
            names = chain([plain], (f"{plain} ({number})" for number in count(2)))
            taken.add(name := next(name for name in names if name not in taken))
        groups.append(Group(name, rows, list(dict.fromkeys(link.reason for link in own))))
    return groups


def _found_links(pieces: Sequence[Piece], hashes: Sequence[np.ndarray]) -> Iterator[_Link]:
    for style, rows in _rows_by(piece.entry.style for piece in pieces).items():
        yield from _named_links(pieces, rows, style)
        scores = _scores(pieces, rows)
        pairs = version_pairs(scores) if scores else sharing_pairs([hashes[row] for row in rows])
        for one, other in pairs + tune_pairs([pieces[row].music.tune_steps() for row in rows]):
            yield _Link((rows[one], rows[other]), "shared material")
    yield from (_Link(pair, "shared material") for pair in copy_pairs(hashes))


def _named_links(pieces: Sequence[Piece], rows: list[int], style: str) -> Iterator[_Link]:
    # A recorded take is named by the clock, and a book's tunes have only the book in common.
    named = [row for row in rows if not is_take(pieces[row].entry.path)]
    files = {
        file: [named[index] for index in found]
        for file, found in _rows_by(pieces[row].entry.path for row in named).items()
        if len(found) == 1 or (len(found) <= MOST_BY_NAME and file.suffix.lower() != ".abc")
    }
    yield from (_Link(held, "one file", file.stem) for file, held in files.items() if held[1:])
    if files:
        held, movements = list(files.values()), pieces[0].music.has_movements
        for work in works_by_name(list(files), style, movements=movements):
            members = [held[member][0] for member in work.members]
            scores = _scores(pieces, members) if work.may_be_a_set else []
            for part in works_by_key(scores) if scores else [list(range(len(members)))]:
                if part[1:]:
                    yield _Link([members[place] for place in part], work.reason, work.name)


def _scores(pieces: Sequence[Piece], rows: Iterable[int]) -> list[Any]:
    """Only music that comes in movements has voices and finals to compare."""
    return [pieces[row].music for row in rows if pieces[row].music.has_movements]


def _rows_by(values: Iterable[Any]) -> dict[Any, list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return rows
