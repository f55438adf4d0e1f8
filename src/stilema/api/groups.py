"""A corpus's groups, to look at and to correct."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stilema.corpus.corpus import Corpus
from stilema.corpus.manifest import GROUPS_NAME
from stilema.corpus.sheet import table_bytes
from stilema.formats.outputs import GROUP_LIST, write_output
from stilema.models.inputs import as_corpus
from stilema.results import Result, Table, counted

GROUPS_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class GroupList(Result):
    """Each piece of a corpus with its group, and why it is there."""

    corpus: Corpus

    def __repr__(self) -> str:
        return f"<{counted(len(self.corpus.groups), 'group')} of {self.corpus.name}>"

    def to_json(self) -> list[dict[str, Any]]:
        pieces = self.corpus.pieces
        return [
            {
                "file": pieces[row].name,
                "style": pieces[row].entry.style,
                "group": group.name,
                "reasons": group.reasons,
            }
            for group in self.corpus.groups
            for row in group.rows
        ]

    def tables(self) -> list[Table]:
        pieces, groups = self.corpus.pieces, self.corpus.groups
        rows = [
            (g.name, ", ".join(g.reasons), ", ".join(Path(pieces[row].name).name for row in g.rows))
            for g in groups
            if len(g.rows) > 1
        ]
        note = (
            f"{counted(len(pieces), 'piece')} in {counted(len(groups), 'group')}, "
            f"{len(groups) - len(rows):,} of them single pieces. {self._cure}"
        )
        return [Table("", ("group", "joined by", "pieces"), rows, note)]

    def found_tables(self) -> list[Table]:
        """A short list of the groups that the user did not give, if there are any."""
        found = [group for group in self.corpus.groups if group.was_found and group.rows[1:]]
        found.sort(key=lambda group: -len(group.rows))
        rows = [(g.name, len(g.rows), ", ".join(g.reasons)) for g in found[:GROUPS_SHOWN]]
        title = f"{counted(len(found), 'group')} found" + (
            ", the largest first" if found[1:] else ""
        )
        note = "Each stays on one side of every test. 'stilema groups' lists and corrects them."
        return [Table(title, ("group", "pieces", "joined by"), rows, note)] if found else []

    def save(self, path: str | Path) -> None:
        """Write a manifest with each piece's group. It never replaces a file."""
        folder = Path(path).parent.resolve()
        rows = []
        for group in self.corpus.groups:
            for name, _, entry in (self.corpus.pieces[row] for row in group.rows):
                file = Path(name).parent.resolve() / Path(name).name
                start, end = entry.kept_seconds or ("", "")
                row: dict[str, Any] = {
                    "path": Path(os.path.relpath(file, folder)).as_posix(),
                    "style": entry.style,
                }
                row |= {"group": group.name, "fold": entry.fold}
                row |= {"keep_from_seconds": str(start), "keep_to_seconds": str(end)}
                row |= {f"rating_{style}": rating for style, rating in entry.ratings.items()}
                rows.append(row | {f"value_{name}": value for name, value in entry.values.items()})
        columns = list(dict.fromkeys(name for row in rows for name in row if row[name] != ""))
        cells = ([row.get(name, "") for name in columns] for row in rows)
        write_output(Path(path), table_bytes(columns, cells), GROUP_LIST)

    @property
    def _cure(self) -> str:
        source = Path(self.corpus.name)
        if source.is_dir():
            return f"To correct them, add -o {source / GROUPS_NAME} and edit that file."
        return "To correct them, add -o NEW.csv, edit that manifest and use it as the corpus."


def groups(corpus: Corpus | str | Path) -> GroupList:
    """List the groups of a corpus: pieces that never lie on both sides of a test.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.

    Returns
    -------
    GroupList
        `save` writes them as a manifest, to correct.

    Examples
    --------
    >>> rows = stilema.groups("music21:mozart/k80,mozart/k155").to_json()
    >>> rows[0]["group"] == rows[1]["group"] != rows[-1]["group"]
    True
    """
    return GroupList(as_corpus(corpus, least_styles=1, or_values=True))
