"""The CSV file that lists a corpus.

Columns: ``path`` (relative to the manifest) and ``style``; optionally ``group``, ``fold``, one
``rating_STYLE`` per style, and ``keep_from_seconds`` and ``keep_to_seconds`` for recorded takes.
Other columns are the user's.
"""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from stilema.corpus.columns import RATING_PREFIX
from stilema.corpus.sheet import read_rows
from stilema.errors import InputError, blaming

MANIFEST_NAME = "manifest.csv"
GROUPS_NAME = "groups.csv"


@dataclass(frozen=True)
class Entry:
    """One file of a corpus. `columns` is its whole row in the manifest."""

    path: Path
    style: str
    group: str = ""
    fold: str = ""
    ratings: dict[str, float] = field(default_factory=dict)
    kept_seconds: tuple[float, float] | None = None
    columns: dict[str, str] = field(default_factory=dict, compare=False, repr=False)


def read_manifest(path: Path, *, labelled: bool = True, only: str | None = None) -> list[Entry]:
    """With `only`, just the entries whose path is typed so."""
    entries = []
    for number, row in read_rows(path, labelled=labelled).items():
        if only in (None, row["path"]):
            with blaming(f"{path}, row {number}"):
                entries.append(_entry({"style": ""} | row, path.parent, labelled))
    return entries


def _entry(row: dict[str, str], folder: Path, labelled: bool) -> Entry:
    for column in ("path", "style") if labelled else ("path",):
        if not row[column]:
            raise InputError(f"the {column} is empty; fill it in or delete the row")
    for column in ("path", "style", "group", "fold"):
        if not {"\r", "\n", "\0"}.isdisjoint(row.get(column, "")):
            raise InputError(f"the {column} is not one line of text; look for a stray quote")
    ratings = {
        column.removeprefix(RATING_PREFIX): _number(row, column, highest=1)
        for column, cell in row.items()
        if column.startswith(RATING_PREFIX) and cell
    }
    kept = None
    if row.get("keep_from_seconds") or row.get("keep_to_seconds"):
        kept = (_number(row, "keep_from_seconds"), _number(row, "keep_to_seconds"))
        if kept[0] >= kept[1]:
            raise InputError("keep_from_seconds must be less than keep_to_seconds")
    path = folder / _typed_path(row["path"])
    group, fold = row.get("group", ""), row.get("fold", "")
    return Entry(path, row["style"], group, fold, ratings, kept, row)


def _typed_path(cell: str) -> Path:
    # Windows' "Copy as path" adds quotes.
    typed = cell[1:-1] if cell[0] == cell[-1] == '"' else cell
    path = typed.replace("\\", "/")
    if path[1:3] == ":/" and os.name != "nt":
        raise InputError(f"{typed} is on a Windows drive; write it relative to the manifest")
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        raise InputError("this locale cannot spell the path; set LC_ALL=C.UTF-8") from error
    return Path(path).expanduser() if path.startswith("~/") else Path(path)


def _number(row: dict[str, str], column: str, *, highest: float = math.inf) -> float:
    cell = row.get(column, "")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not (0 <= value <= highest and math.isfinite(value)):
        bound = f"from 0 to {highest}" if math.isfinite(highest) else "of 0 or more"
        raise InputError(f"{column} is {cell!r}; write a number {bound}")
    return value
