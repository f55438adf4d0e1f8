"""A table as lines of text. Rich's own tables take a second for every 4,000 rows."""

from __future__ import annotations

from itertools import zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING

from rich.cells import cell_len, chop_cells
from rich.console import Console

from stilema.errors import printable

if TYPE_CHECKING:
    from stilema import Table

PIPE_COLUMNS = 80
COLUMN_GAP = "   "
NARROWEST_COLUMN = 2  # One wide character.


def table_lines(table: Table, console: Console) -> tuple[list[str], list[str]]:
    """The heading's lines and the rest. The widest columns wrap until the table fits."""
    header = [table.columns] if table.columns else []
    columns = [list(map(str, column)) for column in zip(*header, *table.rows, strict=True)]
    in_pipe = not console.file.isatty()
    # Long columns mostly repeat themselves, so each distinct cell is laid out once.
    cells = [{text: _cell_lines(text, in_pipe) for text in set(column)} for column in columns]
    widths = [max(cell_len(line) for lines in c.values() for line in lines) for c in cells]
    gaps = len(COLUMN_GAP) * (len(widths) - 1)
    while sum(widths) + gaps > console.width and max(widths) > NARROWEST_COLUMN:
        widths[widths.index(max(widths))] -= 1
    for column, width in zip(cells, widths, strict=True):
        for text, lines in column.items():
            column[text] = [part for line in lines for part in _fitted(line, width)]

    blanks = [" " * width for width in widths]

    def lines_of(row: tuple[list[str], ...]) -> list[str]:
        return [
            COLUMN_GAP.join([part or blank for part, blank in zip(parts, blanks, strict=True)])
            for parts in zip_longest(*row)
        ]

    fitted = (map(c.__getitem__, column) for c, column in zip(cells, columns, strict=True))
    rows = map(lines_of, zip(*fitted, strict=True))
    heading = next(rows) if header else []
    rule = ("-" if console.options.ascii_only else "─") * (sum(widths) + gaps)
    return heading, [rule] * len(header) + [line.rstrip() for row in rows for line in row]


def _cell_lines(text: str, in_pipe: bool) -> list[str]:
    """Sentences stay readable in a pipe, where nothing else bounds a line; paths stay whole."""
    if len(text) <= PIPE_COLUMNS and text.isprintable():
        return [text]
    lines = list(map(printable, text.splitlines()))
    return [part for line in lines for part in _words(line, PIPE_COLUMNS)] if in_pipe else lines


def _fitted(line: str, width: int) -> list[str]:
    parts = [line]
    if cell_len(line) > width:
        parts = [part for words in _words(line, width) for part in chop_cells(words, width)]
    return [part + " " * (width - cell_len(part)) for part in parts]


def _words(line: str, width: int) -> list[str]:
    return wrap(line, width, break_long_words=False, break_on_hyphens=False) or [""]
