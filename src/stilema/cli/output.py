"""Results go to standard output; progress, warnings and errors to standard error."""

from __future__ import annotations

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from stilema.formats.text import printable
from stilema.progress import watching

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

    from stilema.report.table import Report, Result, Table

QUIET_SECONDS = 0.5
UNWRAPPED_COLUMNS = 10_000
PIPE_COLUMNS = 80
COLUMN_GAP = "   "


def show(result: Result, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_json(), allow_nan=False))
    else:
        show_tables(result.tables())


def show_and_save(report: Report, path: Path | None, *, as_json: bool) -> None:
    if path:
        report.save(path)
    show(report, as_json=as_json)
    if path:
        tell(f"Wrote {path}")


def show_tables(tables: list[Table]) -> None:
    from rich.console import Console

    width = None if sys.stdout.isatty() else UNWRAPPED_COLUMNS
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for index, table in enumerate(tables):
        if index:
            console.print()
        if table.title:
            console.print(printable(table.title), style="bold")
        if table.rows:
            rows = [[_wrapped(cell) for cell in row] for row in table.rows]
            _draw(console, [printable(name) for name in table.columns], rows)
        if table.note:
            console.print(printable(table.note), style="dim")


def _draw(console: Console, header: list[str], rows: list[list[str]]) -> None:
    from rich import box
    from rich.cells import cell_len
    from rich.table import Column, Table

    columns = list(zip(*[header] * bool(header), *rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    rule = "─" * (sum(widths) + len(COLUMN_GAP) * (len(widths) - 1))
    needs_wrapping = len(rule) > console.width or any("\n" in "".join(c) for c in columns)
    if needs_wrapping or console.options.ascii_only:
        drawn = Table(
            *(Column(name, overflow="fold") for name in header),
            box=box.SIMPLE_HEAD,
            show_header=bool(header),
            show_edge=False,
            pad_edge=False,
        )
        for row in rows:
            drawn.add_row(*row)
        console.print(drawn)
        return
    # Rich takes a second to lay out 4,000 rows, and a list of notes may have many more.
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell in column]
        for column, width in zip(columns, widths, strict=True)
    )
    lines = [COLUMN_GAP.join(cells) for cells in zip(*padded, strict=True)]
    if header:
        console.print(lines[0], style="bold")
        lines[0] = rule
    print("\n".join(lines))


def _wrapped(cell: object) -> str:
    """Sentences stay readable in a pipe, where nothing else bounds a line; paths stay whole."""
    text = str(cell)
    if len(text) <= PIPE_COLUMNS and text.isprintable():
        return text
    lines = list(map(printable, text.splitlines()))
    if not sys.stdout.isatty():
        lines = [
            fill(line, PIPE_COLUMNS, break_long_words=False, break_on_hyphens=False)
            for line in lines
        ]
    return "\n".join(lines)


def tell(message: str) -> None:
    """Say what was done, beside the results."""
    print(message, file=sys.stderr)


def complain(message: str) -> None:
    tell(f"stilema: {' '.join(message.splitlines())}")


@contextmanager
def reporting() -> Iterator[None]:
    """Print warnings, and draw a bar for long work when a person is watching."""
    handler, bar = _Warnings(), _Bar()
    logger = logging.getLogger("stilema")
    logger.addHandler(handler)
    try:
        with watching(bar.update if sys.stderr.isatty() else None):
            yield
    finally:
        bar.clear()
        logger.removeHandler(handler)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


class _Bar:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._progress: Progress | None = None

    def update(self, label: str, done: int, total: int) -> None:
        if done == total:
            self.clear()
        elif time.monotonic() - self._started > QUIET_SECONDS:
            if self._progress is None:
                from rich.console import Console
                from rich.progress import Progress

                console = Console(stderr=True)
                self._progress = Progress(console=console, transient=True, redirect_stdout=False)
                self._task = self._progress.add_task(label)
                self._progress.start()
            self._progress.update(self._task, description=label, completed=done, total=total)

    def clear(self) -> None:
        if self._progress:
            self._progress.stop()
            self._progress = None
