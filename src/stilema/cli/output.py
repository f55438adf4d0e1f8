"""Results go to standard output; progress, warnings and errors to standard error."""

from __future__ import annotations

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import stilema
from stilema.cli.terminal import plain_errors
from stilema.errors import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

    from stilema import Report, Result, Table

QUIET_SECONDS = 0.5
UNWRAPPED_COLUMNS = 10_000


def show(result: Result, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.cited_json(), allow_nan=False))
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

    from stilema.cli.tables import table_lines

    width = None if sys.stdout.isatty() else UNWRAPPED_COLUMNS
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for index, table in enumerate(tables):
        if index:
            console.print()
        if table.title:
            console.print(printable(table.title), style="bold")
        if table.rows:
            heading, body = table_lines(table, console)
            for line in heading:
                console.print(line, style="bold", soft_wrap=True)
            print("\n".join(body))
        if table.note:
            console.print(printable(table.note), style="dim")


def tell(message: str) -> None:
    """Say what was done, beside the results."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def complain(message: str) -> None:
    tell(f"stilema: {' '.join(message.splitlines())}")


def error_console() -> Console:
    """For drawing on standard error, which takes the escapes that `sys.stderr` blanks."""
    from rich.console import Console

    return Console(file=sys.__stderr__ if sys.stderr.isatty() else sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Print warnings, and draw a bar for long work when a person is watching."""
    handler, bar = _Warnings(), _Bar()
    logger = logging.getLogger("stilema")
    logger.addHandler(handler)
    try:
        with stilema.watching(bar.update if sys.stderr.isatty() else None):
            yield
    finally:
        bar.clear()
        logger.removeHandler(handler)


class _Warnings(logging.Handler):
    """A log handler that prints each warning as one line."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


class _Bar:
    """A progress bar that appears only once work has taken a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._progress: Progress | None = None
        self._drawing = ExitStack()

    def update(self, label: str, done: int, total: int) -> None:
        if done == total:
            self.clear()
        elif time.monotonic() - self._started > QUIET_SECONDS:
            from rich.markup import escape

            if self._progress is None:
                from rich.progress import Progress

                console = error_console()
                self._progress = Progress(console=console, transient=True, redirect_stdout=False)
                self._task = self._progress.add_task("")
                self._drawing.enter_context(self._progress)
                self._drawing.enter_context(plain_errors())  # Rich has put in its own.
            description = escape(printable(label))
            self._progress.update(self._task, description=description, completed=done, total=total)

    def clear(self) -> None:
        self._drawing.close()
        self._progress = None
