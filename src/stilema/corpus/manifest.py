"""The CSV file that lists a corpus.

Columns: ``path`` (relative to the manifest) and ``style``; optionally ``group``, ``fold``, one
``rating_STYLE`` per style, a ``value_NAME`` per number to learn, and ``keep_from_seconds`` and
``keep_to_seconds`` for recorded takes. Other columns are the user's.
"""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from stilema.corpus.columns import RATING_PREFIX, VALUE_PREFIX
from stilema.corpus.sheet import read_rows
from stilema.errors import InputError, blaming

MANIFEST_NAME = "manifest.csv"
GROUPS_NAME = "groups.csv"
LARGEST_VALUE = 1e12
# How R, pandas and spreadsheets write a missing number, and how people do.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"}
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Entry:
    """One file of a corpus. `columns` is its whole row in the manifest.

    `digest` is the file's SHA-256, once it has been read.
    """

    path: Path
    style: str
    group: str = ""
    fold: str = ""
    ratings: dict[str, float] = field(default_factory=dict)
    kept_seconds: tuple[float, float] | None = None
    columns: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    values: dict[str, float] = field(default_factory=dict)
    digest: str | None = field(default=None, compare=False, repr=False)

    @property
    def value_names(self) -> list[str]:
        """In the order of the manifest's columns, also those whose cell is empty."""
        named = (c.removeprefix(VALUE_PREFIX) for c in self.columns if c.startswith(VALUE_PREFIX))
        return list(dict.fromkeys([*named, *self.values]))


def read_manifest(path: Path, *, labelled: bool = True, only: str | None = None) -> list[Entry]:
    """With `only`, just the entries whose path is typed so."""
    entries, rows = [], read_rows(path, labelled=labelled)
    with blaming(path):
        _check_commas(list(rows.values()))
    for number, row in rows.items():
        if only in (None, row["path"]):
            with blaming(f"{path}, row {number}"):
                entries.append(_entry({"style": ""} | row, path.parent, labelled))
    return entries


def _entry(row: dict[str, str], folder: Path, labelled: bool) -> Entry:
    values = {
        column.removeprefix(VALUE_PREFIX): _number(row, column, -LARGEST_VALUE, LARGEST_VALUE)
        for column, cell in row.items()
        if column.startswith(VALUE_PREFIX) and cell.lower() not in _MISSING
    }
    has_values = any(column.startswith(VALUE_PREFIX) for column in row)
    for column in ("path", "style") if labelled and not has_values else ("path",):
        if not row[column]:
            raise InputError(f"the {column} is empty; fill it in or delete the row")
    for column in ("path", "style", "group", "fold"):
        if not {"\r", "\n", "\0"}.isdisjoint(row.get(column, "")):
            raise InputError(f"the {column} is not one line of text; look for a stray quote")
    ratings = {
        column.removeprefix(RATING_PREFIX): _number(row, column, 0, 1)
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
    return Entry(path, row["style"], group, fold, ratings, kept, row, values)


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


def _check_commas(rows: list[dict[str, str]]) -> None:
    """A comma is a decimal mark, unless all those of a column may as well part thousands."""
    for column in (c for row in rows[:1] for c in row if c.startswith(VALUE_PREFIX)):
        cells = [row[column] for row in rows if "," in row[column]]
        if cells and all(map(_THOUSANDS.fullmatch, cells)):
            whole, decimal = cells[0].replace(",", ""), cells[0].replace(",", ".")
            raise InputError(f"{column} has {cells[0]!r}; write it as {whole} or as {decimal}")


def _number(row: dict[str, str], column: str, low: float = 0, high: float = LARGEST_VALUE) -> float:
    cell = row.get(column, "")
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not low <= value <= high:
        bound = " from 0 to 1" if high == 1 else " of 0 or more"
        cure = ", without units or marks, or leave it empty" if low else bound
        raise InputError(f"{column} is {cell!r}; write a number{cure}")
    return value
