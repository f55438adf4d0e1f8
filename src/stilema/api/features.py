"""A corpus as a table of named numbers, for other tools."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.corpus.sheet import table_bytes
from stilema.formats.outputs import FEATURE_LABELS, FEATURE_TABLE, write_output
from stilema.models.inputs import as_corpus
from stilema.models.kinds import KINDS
from stilema.results import Result, Table


@dataclass(frozen=True, eq=False, repr=False)
class FeatureTable(Result):
    """`values` is pieces × `names`, in the order of the corpus."""

    corpus: Corpus
    names: list[str]
    values: np.ndarray

    def __repr__(self) -> str:
        return f"<FeatureTable of {len(self.values)} pieces × {len(self.names)} features>"

    def to_json(self) -> list[dict[str, object]]:
        return [dict(zip((*FEATURE_LABELS, *self.names), row, strict=True)) for row in self._rows()]

    def tables(self) -> list[Table]:
        corner = [row[:8] for row in islice(self._rows(), 10)]
        return [Table("", (*FEATURE_LABELS, *self.names)[:8], corner, repr(self).strip("<>"))]

    def save(self, path: str | Path) -> None:
        """Write a CSV file with a row per piece."""
        content = table_bytes((*FEATURE_LABELS, *self.names), self._rows())
        write_output(Path(path), content, FEATURE_TABLE)

    def _rows(self) -> Iterator[list[object]]:
        groups = self.corpus.group_names
        for piece, group, row in zip(self.corpus.pieces, groups, self.values, strict=True):
            yield [piece.name, piece.entry.style, group, *row.round(5).tolist()]


def features(corpus: Corpus | str | Path) -> FeatureTable:
    """Describe each piece by named numbers, for other tools.

    For scores these are the commonest patterns of each viewpoint, per thousand notes. For playing
    they are the 13 features of Dannenberg, Thom and Watson (1997), averaged over the windows.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.
        Its pieces need no style.

    Returns
    -------
    FeatureTable
        `values` is pieces × `names`; `save` writes CSV.

    Examples
    --------
    >>> table = stilema.features("music21:bach/bwv25")
    >>> table.names[0], len(table.values)
    ('notes', 11)
    """
    corpus = as_corpus(corpus, least_styles=0)
    return FeatureTable(*KINDS[corpus.kind].part("features")(corpus))
