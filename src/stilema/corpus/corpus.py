"""A corpus read into memory, with its labels, groups and folds."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os.path import realpath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stilema.corpus.grouping import Group, find_groups
from stilema.corpus.listing import MUSIC21_PREFIX, comparable, corrected_groups, style_names
from stilema.corpus.manifest import Entry
from stilema.corpus.pieces import Music, Piece, Reader, file_digest, file_of, read_file, with_notes
from stilema.errors import InputError, blaming
from stilema.learn.folds import LEAST_FOLDS, assign_folds, steady_fold_count
from stilema.learn.method import Labels, Method
from stilema.learn.regression import Targets
from stilema.music.fingerprint import copy_pairs, run_hashes
from stilema.parallel.spreading import map_files
from stilema.results import counted

VALUE_FOLDS = 10
logger = logging.getLogger("stilema")


class CorpusReader(NamedTuple):
    """How a corpus's files are read: by what, as which kind, and how many pieces at most.

    `select` gives the wanted part of a piece, or None if it is to be passed over.
    """

    kind: str
    read: Reader
    select: Callable[[Music], Music | None] | None = None
    most_pieces: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Pieces of one kind. `skipped` says why each other file is missing.

    `source` is what it was read from, if anything, and `selection` the options that chose its part.
    """

    name: str
    kind: str
    pieces: list[Piece]
    skipped: list[str]
    source: str = ""
    selection: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.pieces:
            raise InputError(f"{self.name}: has no usable piece")

    def need_styles(self, count: int) -> None:
        if "" in self.styles:
            cure = "fill it in" if self.pieces[0].entry.columns else "put each into a subfolder"
            raise InputError(f"{self.name}: has pieces without a style; {cure}")
        if len(self.styles) < count:
            raise InputError(
                f"{self.name}: has only the style {self.styles[0]!r}; two or more styles are "
                "needed, each in a subfolder of its own or named in a manifest"
            )

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Its `sha256` is of the pieces' files and labels, wherever they lie."""
        rows = []
        for (_, music, entry), file in zip(self.pieces, self.digests, strict=True):
            row = [file or len(music), entry.style, entry.group, entry.ratings, entry.kept_seconds]
            rows.append([*row, entry.values] if entry.values else row)
        digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
        name = self.name if self.name.startswith(MUSIC21_PREFIX) else Path(self.name).resolve().name
        return {"name": name, "pieces": len(rows), "sha256": digest}

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self.pieces)} {self.kind}s in {self.styles}>"

    @cached_property
    def styles(self) -> list[str]:
        return sorted({piece.entry.style for piece in self.pieces}, key=comparable)

    @cached_property
    def value_names(self) -> list[str]:
        """Of the values that some piece has, in the order of their columns."""
        given = {name for piece in self.pieces for name in piece.entry.values}
        named = (name for piece in self.pieces for name in piece.entry.value_names)
        return [name for name in dict.fromkeys(named) if name in given]

    @cached_property
    def digests(self) -> list[str | None]:
        """Of each piece's file, as it was when the corpus was read."""
        return [piece.entry.digest or file_digest(file_of(piece.name)) for piece in self.pieces]

    @cached_property
    def hashes(self) -> list[np.ndarray]:
        return [run_hashes(piece.music) for piece in self.pieces]

    @cached_property
    def copies(self) -> list[tuple[int, int]]:
        """Pairs of pieces that are duplicates or nearly so."""
        return copy_pairs(self.hashes)

    @cached_property
    def groups(self) -> list[Group]:
        """The groups that were given, and those found for the other pieces."""
        given = all(piece.entry.group for piece in self.pieces)
        return find_groups(self.pieces, [] if given else self.hashes)

    @cached_property
    def group_names(self) -> list[str]:
        names = {group.rows[0]: group.name for group in self.groups}
        return [names[first_row] for first_row in self.labels.group.tolist()]

    @cached_property
    def labels(self) -> Labels:
        entries = [piece.entry for piece in self.pieces]
        index = {style: number for number, style in enumerate(self.styles)}
        style = np.array([index[entry.style] for entry in entries])
        ratings = np.eye(len(self.styles))[style]
        for row, entry in enumerate(entries):
            for name in entry.ratings.keys() & index.keys():
                ratings[row, index[name]] = entry.ratings[name]
        first_rows = np.empty(len(entries), int)
        for group in self.groups:
            first_rows[group.rows] = group.rows[0]
        return Labels(style, first_rows, ratings)

    @cached_property
    def targets(self) -> Targets:
        names = self.value_names
        table = [[piece.entry.values.get(name, np.nan) for name in names] for piece in self.pieces]
        return Targets(names, np.array(table), self.labels.group)

    def folds(self, *, seed: int, of_values: bool = False) -> np.ndarray:
        """The manifest's folds, or some that keep each group whole. Each style lies in two."""
        given = [piece.entry.fold for piece in self.pieces]
        if not any(given):
            # A work is judged once, where the many windows of a take steady the figure.
            is_work = self.pieces[0].music.has_movements
            count = steady_fold_count(self.labels) if is_work else LEAST_FOLDS
            folds = assign_folds(self.labels, count=VALUE_FOLDS if of_values else count, seed=seed)
        elif not all(given):
            name = self.pieces[given.index("")].name
            raise InputError(f"{self.name}: {name} has no fold; give every row one, or none")
        else:
            folds = np.unique(given, return_inverse=True)[1]
            strays = np.flatnonzero(folds != folds[self.labels.group])
            if len(strays):
                names = (self.pieces[i].name for i in (self.labels.group[strays[0]], strays[0]))
                raise InputError(
                    f"{self.name}: {' and '.join(names)} are one group or copies, but lie in "
                    "different folds; give them one fold or, if they are unrelated, two groups"
                )
        for index, style in enumerate([""] if of_values else self.styles):
            if len(set(folds[of_values | (self.labels.style == index)])) < 2:
                what = repr(style) if style else "it"
                raise InputError(
                    f"{self.name}: all of {what} is one piece, group or fold, so none is left "
                    "to test; add independent pieces, correct its groups (see 'stilema groups') "
                    "or leave it out with --styles"
                )
        return folds

    def only(self, wanted: Callable[[Piece], object]) -> Corpus:
        pieces = list(filter(wanted, self.pieces))
        return self if len(pieces) == len(self.pieces) else replace(self, pieces=pieces)

    def prepared(self, method: Any) -> tuple[Corpus, list[Any]]:
        """The corpus without the pieces that the method cannot use, and its examples."""
        local = getattr(self.pieces[0].music, "stays_on_disk", False)
        outcomes = map_files(partial(_prepare, method), self.pieces, "Analysing", local=local)
        problems = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
        if not problems:
            return self, outcomes
        usable = [row for row, o in enumerate(outcomes) if not isinstance(o, InputError)]
        pieces = [self.pieces[row] for row in usable]
        corpus = replace(self, pieces=pieces, skipped=self.skipped + _reported(problems))
        if len(corpus.styles) < len(self.styles) and "" not in self.styles:
            corpus.need_styles(2)
        return corpus, [outcomes[row] for row in usable]


def read_corpus(name: str, entries: list[Entry], reading: CorpusReader) -> Corpus:
    """Read the files. Those that cannot be read are logged."""
    # A file counts as a piece before it is read, unless it may be passed over.
    presumed, most_pieces = int(reading.select is None), reading.most_pieces
    expected = presumed * len(entries)

    def count(found: list[Piece | InputError]) -> None:
        nonlocal expected
        expected += sum(isinstance(outcome, Piece) for outcome in found) - presumed
        _check_most(name, expected, most_pieces)

    _check_most(name, expected, most_pieces)
    by_file = map_files(partial(_read, reading), entries, "Reading", local=True, check=count)
    outcomes = [outcome for found in by_file for outcome in found]
    pieces = [outcome for outcome in outcomes if isinstance(outcome, Piece)]
    if corrected := corrected_groups(name):
        for row, piece in enumerate(pieces):
            group = corrected.get(realpath(piece.name), piece.entry.group)
            pieces[row] = piece._replace(entry=replace(piece.entry, group=group))
    skipped = _reported([outcome for outcome in outcomes if isinstance(outcome, InputError)])
    for style in sorted(
        {e.style for e in entries} - {piece.entry.style for piece in pieces} - {""}
    ):
        logger.warning("no piece is left in the style %r", style)
    return Corpus(name, reading.kind, pieces, skipped, name)


def _check_most(name: str, pieces: int, most_pieces: int | None) -> None:
    if most_pieces is not None and pieces > most_pieces:
        raise InputError(
            f"{name}: has more than the {most_pieces:,} pieces that can be taken here; "
            "choose a part of it, with --styles or a manifest"
        )


def style_indices(wanted: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """The sorted positions in `known` of style names as a user types them."""
    index = {comparable(style): number for number, style in enumerate(known)}
    names = style_names(wanted, known)
    for name in names:
        if comparable(name) not in index:
            listed = ", ".join(f'"{style}"' if "," in style else style for style in known)
            raise InputError(f"there is no style {name!r}; choose from {listed}")
    return np.unique(np.array([index[comparable(name)] for name in names], int))


def _read(reading: CorpusReader, entry: Entry) -> list[Piece | InputError]:
    try:
        found = read_file(str(entry.path), reading.read)
    except InputError as error:
        return [error]
    entry = replace(entry, digest=file_digest(file_of(str(entry.path))))
    outcomes: list[Piece | InputError] = []
    for named in found:
        try:
            name, music = with_notes(named)
            with blaming(name):
                music = music.kept(entry.kept_seconds)
                if (part := reading.select(music) if reading.select else music) is not None:
                    outcomes.append(Piece(name, part, entry))
        except InputError as error:
            outcomes.append(error)
    return outcomes


def _prepare(method: Method, piece: Piece) -> Any:
    try:
        with blaming(piece.name):
            return method.prepare(piece.music)
    except InputError as error:
        return error


def _reported(problems: list[InputError]) -> list[str]:
    for problem in problems:
        logger.warning("skipped %s", problem)
    if problems:
        logger.warning("%s skipped in all", counted(len(problems), "file"))
    return [str(problem) for problem in problems]
