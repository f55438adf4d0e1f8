"""A corpus as a table of named numbers, for other tools."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import isnan
from pathlib import Path

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.corpus.sheet import table_bytes
from stilema.formats.outputs import (
    FEATURE_LABELS,
    FEATURE_TABLE,
    OutputKind,
    check_output,
    write_output,
)
from stilema.models.inputs import as_corpus
from stilema.models.kinds import KINDS
from stilema.results import Result, Table


@dataclass(frozen=True, eq=False, repr=False)
class FeatureTable(Result):
    """A table of `values`, as pieces × `names`, in the order of the corpus.

    A table of habits has a record of `definitions` for each name, and NaN where a piece had no
    chance of a habit.
    """

    corpus: Corpus
    names: list[str]
    values: np.ndarray
    definitions: Sequence[dict[str, str]] = ()

    def __repr__(self) -> str:
        return f"<FeatureTable of {len(self.values)} pieces × {len(self.names)} features>"

    def to_json(self) -> list[dict[str, object]]:
        return [dict(zip((*FEATURE_LABELS, *self.names), row, strict=True)) for row in self._rows()]

    def tables(self) -> list[Table]:
        corner = [row[:8] for row in islice(self._rows(), 10)]
        return [Table("", (*FEATURE_LABELS, *self.names)[:8], corner, repr(self).strip("<>"))]

    def save(self, path: str | Path) -> list[Path]:
        """Write a CSV file with a row per piece, and any definitions beside it. Gives the paths."""
        path = Path(path)
        check_output(path, FEATURE_TABLE)
        written = [path]
        if self.definitions:
            header = list(self.definitions[0])
            text = table_bytes(header, [list(record.values()) for record in self.definitions])
            kind = OutputKind("a table of definitions", (".csv",), _is_definitions)
            written.append(path.with_stem(f"{path.stem}-definitions"))
            write_output(written[1], text, kind)
        write_output(path, table_bytes((*FEATURE_LABELS, *self.names), self._rows()), FEATURE_TABLE)
        return written

    def _rows(self) -> Iterator[list[object]]:
        groups = self.corpus.group_names
        for piece, group, row in zip(self.corpus.pieces, groups, self.values, strict=True):
            cells = (None if isnan(value) else value for value in row.round(5).tolist())
            yield [piece.name, piece.entry.style, group, *cells]


def _is_definitions(path: Path) -> bool:
    return path.read_text("utf-8-sig").startswith("column,family,unit,idiom,definition\n")


def features(corpus: Corpus | str | Path, *, habits: bool = False) -> FeatureTable:
    """Describe each piece by named numbers, for other tools.

    For scores these are the commonest patterns of each viewpoint, per thousand notes. For playing
    they are the 13 features of Dannenberg, Thom and Watson (1997), averaged over the windows.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.
        Its pieces need no style.
    habits : bool
        For scores, give the named habits instead, such as suspensions and imitations, with their
        `definitions`.

    Returns
    -------
    FeatureTable
        `values` is pieces × `names`; `save` writes CSV.

    Examples
    --------
    >>> table = stilema.features("music21:bach/bwv25")
    >>> table.names[0], len(table.values)
    ('notes', 11)
    >>> "4–3 suspensions" in stilema.features(table.corpus, habits=True).names
    True
    """
    corpus = as_corpus(corpus, least_styles=0)
    kind = KINDS[corpus.kind]
    describe = kind.part("habits", wanted_for="--habits") if habits else kind.part("features")
    return FeatureTable(*describe(corpus))
