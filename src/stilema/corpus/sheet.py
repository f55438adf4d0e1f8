"""A table with a ``path`` and a ``style`` column, as any spreadsheet saves it as CSV.

Rewriting one changes only what must change: its title rows, separator, header and other cells stay.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stilema.corpus.columns import column_names, is_numeric
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.formats.text import decode

MAX_BYTES = 50_000_000
_FORMULA_STARTS = ("=", "+", "-", "@")
_HEADER_SEARCH_ROWS = 20
_END = "end"
_NUMBER = re.compile(r"-?[\d.]+(e[-+]?\d+)?")
# How .xlsx, .ods and .numbers files begin, and the older .xls.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
Row = dict[str, str]


class _Sheet(NamedTuple):
    """`header` and `body` are as typed; `columns` are our names for the header's cells."""

    separator: str
    title: str
    title_rows: int
    header: list[str]
    body: list[list[str]]
    columns: list[str]


def read_rows(path: Path, *, labelled: bool = True) -> dict[int, Row]:
    """Each filled row's cells by column name, keyed by its row number in a spreadsheet."""
    with blaming(path):
        return {number: dict(row) for number, row in _table(_content(path), labelled).items()}


def write_rows(path: Path, rows: Sequence[Row], *, like: Path | None = None) -> None:
    """Replace the table's rows atomically, adding any column that it lacks.

    A new file takes its layout from `like`, if that exists.
    """
    pattern = next((file for file in (path, like) if file and file.exists()), None)
    with blaming(pattern):
        old = _sheet(_content(pattern)) if pattern else _Sheet(",", "", 0, [], [], [])
    named = ["path", "style", *(name for row in rows for name in row)]
    added = [name for name in dict.fromkeys(named) if name not in old.columns]
    # The owner's own formula or minus sign is not ours to defuse.
    typed = {
        (name, _meant(cell)): cell
        for row in old.body
        for name, cell in zip(old.columns, row, strict=False)
    }
    has_commas = any(is_numeric(name) and "," in cell for name, cell in typed)

    def cell(name: str, value: str) -> object:
        if not (is_numeric(name) and _NUMBER.fullmatch(value)):
            return typed.get((name, value), _guarded(value))
        return typed.get((name, value), value.replace(".", ",") if has_commas else value)

    body = ([cell(name, row.get(name, "")) for name in [*old.columns, *added]] for row in rows)
    header = [*old.header, *map(_guarded, added)]
    write_atomically(path, _csv_bytes([header, *body], old.separator, old.title))


def rename_column(path: Path, old: str, new: str) -> None:
    """Change one cell of the header, if the file has that column."""
    with blaming(path):
        sheet = _sheet(_content(path)) if path.exists() else None
    if sheet and old in sheet.columns:
        sheet.header[sheet.columns.index(old)] = new
        write_atomically(
            path, _csv_bytes([sheet.header, *sheet.body], sheet.separator, sheet.title)
        )


def table_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file whose text no spreadsheet takes for a formula."""
    return _csv_bytes(map(_guarded, row) for table in ([columns], rows) for row in table)


def _csv_bytes(rows: Iterable[Iterable[object]], separator: str = ",", title: str = "") -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    text = title + buffer.getvalue()
    # Excel takes UTF-8 for Windows text unless it starts with a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


# A folder of takes asks for its rows many times between two changes.
@lru_cache(maxsize=2)
def _table(content: bytes, labelled: bool) -> dict[int, Row]:
    sheet, table = _sheet(content, labelled), {}
    for number, row in enumerate(sheet.body, start=sheet.title_rows + 2):
        cells = list(map(_meant, row))
        if any(cells[len(sheet.columns) :]):
            raise InputError(f"row {number} has more cells than the header; quote its commas")
        if any(cells):
            named = zip(sheet.columns, cells, strict=False)
            table[number] = dict.fromkeys(sheet.columns, "") | dict(named)
    return table


def _sheet(content: bytes, labelled: bool = True) -> _Sheet:
    """The table under the separator with which one of its first rows names the needed columns."""
    text = decode(content)
    for separator in ",;\t|":
        title_lines = 0
        for index, (lines, row) in enumerate(islice(_rows(text, separator), _HEADER_SEARCH_ROWS)):
            if columns := column_names(list(map(_meant, row)), labelled=labelled):
                # A quote that never closes would swallow the rows after it, and this last one.
                *rows, last = (row for _, row in _rows(f"{text}\n{_END}", separator))
                if last != [_END]:
                    raise InputError(f"a quote in row {len(rows) + 1} never closes; remove it")
                title = "".join(islice(io.StringIO(text, newline=""), title_lines))
                return _Sheet(separator, title, index, row, rows[index + 1 :], columns)
            title_lines = lines
    first = text.strip().partition("\n")[0].strip()[:60]
    cure = f"add one above {first!r}, or correct it" if first else "the file is empty"
    raise InputError(f"no header row names the columns 'path' and 'style'; {cure}")


def _content(path: Path) -> bytes:
    size = path.stat().st_size
    if path.suffix.lower() == ".zip":
        raise InputError("this is an archive; unpack it and give the folder")
    if size > MAX_BYTES:
        raise InputError(f"a manifest may have {MAX_BYTES // 10**6} MB; split it")
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_STARTS):
        raise InputError("this is a workbook; in the spreadsheet, choose Save As > CSV UTF-8")
    return content


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of lines read so far."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise InputError(f"{error}; look for a stray quote, or save it again as CSV") from error


def _guarded(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _meant(cell: str) -> str:
    cell = cell.strip()
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_STARTS) else cell
