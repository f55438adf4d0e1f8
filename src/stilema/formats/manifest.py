"""The CSV file that lists a corpus, as any spreadsheet saves it.

Columns: ``path`` (relative to the manifest) and ``style``; optionally ``group``, ``fold``, one
``rating_STYLE`` per style, and ``keep_from_seconds`` and ``keep_to_seconds`` for recorded takes.
Other columns are the user's, and are kept when the file is rewritten.
"""

from __future__ import annotations

import csv
import io
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.formats.text import decode

MANIFEST_NAME = "manifest.csv"
RATING_PREFIX = "rating_"
MAX_BYTES = 50_000_000
_FORMULA_STARTS = ("=", "+", "-", "@")
_HEADER_SEARCH_ROWS = 20
_END = "end"
# How .xlsx, .ods and .numbers files begin, and the older .xls.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Entry:
    """One file of a corpus."""

    path: Path
    style: str
    group: str = ""
    fold: str = ""
    ratings: dict[str, float] = field(default_factory=dict)
    kept_seconds: tuple[float, float] | None = None


def read_rows(path: Path) -> dict[int, dict[str, str]]:
    """Each filled row's cells by column name, keyed by its row number in a spreadsheet."""
    with blaming(path):
        rows, header_index = _rows_with_header(_text(path))
        header = [_column_name(cell) for cell in rows[header_index]]
        if repeated := {name for name in header if name and header.count(name) > 1}:
            raise InputError(f"the column {min(repeated)!r} appears twice; remove one")
        header = [name or f"column {index}" for index, name in enumerate(header, start=1)]
        table = {}
        for number, row in enumerate(rows[header_index + 1 :], start=header_index + 2):
            cells = [_unguarded(cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                raise InputError(f"row {number} has more cells than the header; quote its commas")
            if any(cells):
                table[number] = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        return table


def write_rows(path: Path, rows: Sequence[dict[str, str]]) -> None:
    """Replace the manifest atomically, with every column that any row has."""
    columns = list(dict.fromkeys(["path", "style", *(name for row in rows for name in row)]))
    write_table(path, columns, ([row.get(name, "") for name in columns] for row in rows))


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_atomically(path, table_bytes(columns, rows))


def table_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file whose text no spreadsheet takes for a formula."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_guarded, columns))
    writer.writerows(map(_guarded, row) for row in rows)
    text = buffer.getvalue()
    # Excel takes UTF-8 for Windows text unless it starts with a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def read_manifest(path: Path) -> list[Entry]:
    entries = []
    for number, row in read_rows(path).items():
        with blaming(f"{path}, row {number}"):
            entries.append(_entry(row, path.parent))
    return entries


def _text(path: Path) -> str:
    size = path.stat().st_size
    if path.suffix.lower() == ".zip":
        raise InputError("this is an archive; unpack it and give the folder")
    if size > MAX_BYTES:
        raise InputError(f"a manifest may have {MAX_BYTES // 10**6} MB; split it")
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_STARTS):
        raise InputError("this is a workbook; in the spreadsheet, choose Save As > CSV UTF-8")
    return decode(content)


def _entry(row: dict[str, str], folder: Path) -> Entry:
    for column in ("path", "style"):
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
    return Entry(path, row["style"], row.get("group", ""), row.get("fold", ""), ratings, kept)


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


def _rows_with_header(text: str) -> tuple[list[list[str]], int]:
    """The rows under the separator with which one of them names both required columns."""
    for separator in ",;\t|":
        for index, row in enumerate(islice(_rows(text, separator), _HEADER_SEARCH_ROWS)):
            if {"path", "style"} <= set(map(_column_name, row)):
                # A quote that never closes would swallow the rows after it, and this last one.
                *rows, last = _rows(f"{text}\n{_END}", separator)
                if last != [_END]:
                    raise InputError(f"a quote in row {len(rows) + 1} never closes; remove it")
                return rows, index
    raise InputError("no header row names the columns 'path' and 'style'; add one")


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{error}; look for a stray quote, or save it again as CSV") from error


def _column_name(cell: str) -> str:
    name = _unguarded(cell.strip())
    joined = name.lower().replace(" ", "_").replace("-", "_")
    if joined.startswith(RATING_PREFIX):
        return RATING_PREFIX + name[len(RATING_PREFIX) :]
    return joined if joined.startswith("keep_") else name.lower()


def _guarded(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell
