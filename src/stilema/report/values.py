"""Values in tables and charts: what pulls a piece's, and how held-out pieces fared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stilema.learn.regression import Pulls
from stilema.models.classification import Classification
from stilema.models.value_tests import ValueTest
from stilema.models.value_words import error_cells, estimate_table, rounded
from stilema.report.charts import Axis, markers
from stilema.report.page import render, short_path
from stilema.results import Table, percent

SECTIONS, PASSAGES = 16, 6


class Section(NamedTuple):
    """The places from `first` to `last`, both included, and their pull."""

    first: int
    last: int
    pull: float


class ValueFindings(NamedTuple):
    """The `pulls` on one value of a piece. `spread` is the width of the taught range."""

    name: str
    pulls: Pulls
    spread: float

    @property
    def directions(self) -> tuple[str, str]:
        is_time = {"year", "date"} & set(self.name.lower().replace("_", " ").split())
        return ("earlier", "later") if is_time else ("lower", "higher")

    @property
    def sections(self) -> list[Section]:
        """The piece in about equal parts."""
        by_place, starts = self.pulls.by_place, self.pulls.starts
        firsts = [int(part[0]) for part in np.array_split(starts, min(SECTIONS, len(starts)))]
        ends = pairwise([*firsts, len(by_place)])
        return [Section(first, stop - 1, float(by_place[first:stop].sum())) for first, stop in ends]

    @property
    def passages(self) -> list[Section]:
        ranked = sorted(self.sections, key=lambda section: -abs(section.pull))
        return sorted(section for section in ranked[:PASSAGES] if section.pull)

    def words(self, pull: float) -> str:
        return f"{rounded(abs(pull), self.spread / 20)} {self.directions[pull > 0]}"

    def to_json(self) -> dict[str, Any]:
        span = self.pulls.places.span
        return {
            "passages": [span(first, last) | {"pull": pull} for first, last, pull in self.passages],
            "sections": [span(first, last) | {"pull": pull} for first, last, pull in self.sections],
            "habits": [habit._asdict() for habit in self.pulls.habits],
        }

    def tables(self) -> list[Table]:
        where, habits = self.pulls.places.words, self.pulls.habits
        columns = ("habit", "pull", "above all")[: 3 if any(h.instance for h in habits) else 2]
        of_passages = Table(
            f"Passages that pull the {self.name}",
            ("position", "pull"),
            [(where(first, last), self.words(pull)) for first, last, pull in self.passages],
            "Against the piece as a whole, before the estimate is calibrated.",
        )
        of_habits = Table(
            f"Habits that pull the {self.name}",
            columns,
            [(h.habit, self.words(h.pull), h.instance)[: len(columns)] for h in habits],
            "Against the average training piece.",
        )
        return [table for table in (of_passages, of_habits) if table.rows]


def values_section(verdict: Classification, values: Sequence[ValueFindings]) -> str:
    from markupsafe import Markup

    table = estimate_table(verdict)
    return Markup(render("value_pulls.html", values=values, table=table, Axis=Axis))


def values_page(
    verdict: Classification, title: str, section: str, provenance: Mapping[str, Any]
) -> str:
    title = ", ".join(filter(None, (title or short_path(verdict.file), verdict.span)))
    return render(
        "values.html",
        verdict=verdict,
        section=section,
        provenance=provenance,
        title=title,
        file_stem=verdict.file_stem,
    )


def errors_table(tests: Mapping[str, ValueTest]) -> Table:
    rows = [
        (name, figures["cases"], *error_cells(figures), percent(figures["interval_coverage"]))
        for name, test in tests.items()
        for figures in [test.figures()]
    ]
    columns = ("value", "cases", "mean error", "constant guess", "within the 80% interval")
    note = (
        "Each case is judged by a model that never saw its group. The guess is that model's median."
    )
    return Table("Cross-validation of the values", columns, rows, note)


def errors_chart(test: ValueTest) -> dict[str, Any]:
    """Estimates against the truth, on one scale."""
    low, high = min(test.truth.min(), test.low.min()), max(test.truth.max(), test.high.max())
    margin = (high - low) / 30 or 1
    x, y = (Axis(low - margin, high + margin, *ends) for ends in ((70, 630), (470, 10)))
    at, held = x.place(test.truth), (test.low <= test.truth) & (test.truth <= test.high)
    spans = zip(at, y.place(test.low), y.place(test.high), strict=True)
    return {
        "x": x,
        "y": y,
        "intervals": "".join(f"M{a:g} {b:g}V{c:g}" for a, b, c in spans),
        "held": markers(0, at[held], y.place(test.estimate[held])),
        "missed": markers(3, at[~held], y.place(test.estimate[~held])),
        "guess": y.place(np.median(test.guess)),
    }
