"""Results as plain tables, which a terminal, a notebook and a page each draw their own way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stilema.formats.outputs import REPORT, write_output


class Table(NamedTuple):
    """Cells are plain text. A table without column names is a list of labelled values."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


class Result(ABC):
    """What the verbs of the API return."""

    @abstractmethod
    def to_json(self) -> Any:
        """The result as plain values, as ``--json`` prints it."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The result for people to read."""

    def _repr_html_(self) -> str:
        from stilema.report.page import render

        return render("notebook.html", tables=self.tables())


class Report(Result):
    """A result that is also a page."""

    @abstractmethod
    def html(self) -> str:
        """One self-contained HTML document."""

    def save(self, path: str | Path) -> None:
        """Write the page."""
        write_output(Path(path), self.html().encode(), REPORT)


def percent(share: float, *, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f}%"


def probability(value: float) -> str:
    """A probability that is never rounded to certainty."""
    return ">99.9%" if value > 0.999 else "<0.1%" if value < 0.001 else percent(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
