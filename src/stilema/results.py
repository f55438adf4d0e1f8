"""What the verbs return: JSON for programs, and plain tables that each interface draws."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from html import escape
from types import MappingProxyType
from typing import Any, NamedTuple


class Table(NamedTuple):
    """Rows of plain text. A table without column names is a list of labelled values."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def __html__(self) -> str:
        """For pages and notebooks alike."""

        def tagged(tag: str, cells: Sequence[object]) -> str:
            return "".join(f"<{tag}>{escape(str(cell))}</{tag.split()[0]}>" for cell in cells)

        names = tagged('th scope="col"', self.columns)
        head = f"<thead><tr>{names}</tr></thead>" if names else ""
        body = "".join(f"<tr>{tagged('td', row)}</tr>\n" for row in self.rows)
        caption = tagged("caption", [self.title]) if self.title else ""
        note = tagged('p class="note"', [self.note]) if self.note else ""
        return f"<table>{caption}{head}<tbody>{body}</tbody></table>\n{note}"


class Result(ABC):
    """What a verb returns. `provenance` says what made it, where a verb of the API did."""

    provenance: Mapping[str, Any] = MappingProxyType({})

    @abstractmethod
    def to_json(self) -> Any:
        """The result as plain values, as ``--json`` prints it but for the `provenance`."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The result for people to read."""

    def cited_json(self) -> Any:
        """`to_json` with the `provenance`: on each item, if it is a list."""
        values = self.to_json()
        if not self.provenance:
            return values
        if isinstance(values, dict):
            return values | {"provenance": self.provenance}
        makers: Any = self if isinstance(self, list) else [self] * len(values)
        pairs = zip(values, makers, strict=True)
        return [value | {"provenance": m.provenance or self.provenance} for value, m in pairs]

    def _repr_html_(self) -> str:
        return "".join(table.__html__() for table in self.tables())


def percent(share: float, *, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f}%"


def probability(value: float) -> str:
    """A probability that is never rounded to certainty."""
    return ">99.9%" if value > 0.999 else "<0.1%" if value < 0.001 else percent(value)


def probability_range(interval: Sequence[float] | None) -> str:
    """Nothing where both ends would read alike."""
    ends = dict.fromkeys(map(probability, interval or ()))
    return " to ".join(ends) if len(ends) > 1 else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02d}"
