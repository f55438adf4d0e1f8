"""Values in tables and charts: what pulls a piece's, and how held-out pieces fared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from stilema.learn.regression import Estimate, Pulls
from stilema.models.classification import Classification
from stilema.models.value_tests import ValueTest
from stilema.models.value_words import error_cells, estimate_table, estimate_words, rounded
from stilema.report.charts import Axis, markers
from stilema.report.page import render, short_path
from stilema.results import Table, percent

PASSAGES, NAMED_PASSAGES = 16, 3


class ValueFindings(NamedTuple):
    """A piece's `estimate` of one value, and its `pulls`. `spread` is the taught range's width."""

    name: str
    estimate: Estimate
    pulls: Pulls
    spread: float

    @property
    def directions(self) -> tuple[str, str]:
        """The words for less and for more."""
        is_time = {"year", "date"} & set(self.name.lower().replace("_", " ").split())
        return ("earlier", "later") if is_time else ("lower", "higher")

    @property
    def sections(self) -> list[tuple[int, int, float]]:
        """The piece in about equal parts: each one's first and last place, and its pull."""
        places, starts = self.pulls.by_place, self.pulls.starts
        firsts = [part[0] for part in np.array_split(starts, min(PASSAGES, len(starts)))]
        lasts = np.append(firsts[1:], len(places)).astype(int) - 1
        pulls = np.add.reduceat(places, firsts).tolist()
        return list(zip(map(int, firsts), lasts.tolist(), pulls, strict=True))

    @property
    def passages(self) -> list[tuple[int, int, float]]:
        """The strongest sections each way."""
        ranked = sorted(self.sections, key=lambda section: section[2])
        ends = (
            [s for s in ranked[:NAMED_PASSAGES] if s[2] < 0],
            [s for s in ranked[-NAMED_PASSAGES:] if s[2] > 0],
        )
        return sorted(ends[0] + ends[1])

    @property
    def habits(self) -> list[tuple[str, float, str]]:
        return sorted((habit for habit in self.pulls.habits if habit[1]), key=lambda h: -abs(h[1]))

    def to_json(self) -> dict[str, Any]:
        span = self.pulls.places.span
        return {
            "passages": [span(first, last) | {"pull": pull} for first, last, pull in self.passages],
            "sections": [span(first, last) | {"pull": pull} for first, last, pull in self.sections],
            "habits": [
                dict(zip(("habit", "pull", "instance"), h, strict=True)) for h in self.habits
            ],
        }

    def tables(self) -> list[Table]:
        where, width = self.pulls.places.words, 2 + any(habit[2] for habit in self.habits)
        return [
            Table(
                f"Passages that pull the {self.name}",
                ("position", "pull"),
                [(where(first, last), self._pull(pull)) for first, last, pull in self.passages],
                "How far the estimate would go the other way if the passage were like the rest.",
            ),
            Table(
                f"Habits that pull the {self.name}",
                ("habit", "pull", "above all")[:width],
                [
                    (name, self._pull(pull), instance)[:width]
                    for name, pull, instance in self.habits
                ],
                "Against the average training piece, before the estimate is calibrated.",
            ),
        ]

    def chart(self) -> dict[str, Any]:
        sections, count = self.sections, len(self.pulls.by_place)
        reach = max(abs(pull) for *_, pull in sections) or 1
        x, y = Axis(0, count, 70, 890), Axis(-reach, reach, 190, 10)
        bars = [
            {
                "left": x.place(first),
                "width": x.place(last + 1) - x.place(first) - 2,
                "top": y.place(max(pull, 0)),
                "height": abs(y.place(pull) - y.place(0)),
                "is_up": pull > 0,
                "label": f"{self.pulls.places.at(first)[self._unit]:g}",
                "words": f"{self.pulls.places.words(first, last)}: {self._pull(pull)}",
            }
            for first, last, pull in sections
        ]
        return {"y": y, "bars": bars, "estimate": estimate_words(self.estimate)}

    @property
    def _unit(self) -> str:
        return "bar" if self.pulls.places.unit == "bar" else "time_seconds"

    def _pull(self, pull: float) -> str:
        return f"{rounded(abs(pull), self.spread / 20)} {self.directions[pull > 0]}"


def values_section(verdict: Classification, values: Sequence[ValueFindings]) -> str:
    from markupsafe import Markup

    note = estimate_table({}, is_whole=not verdict.extent.bars).note
    return Markup(render("value_pulls.html", values=values, note=note))


def values_page(verdict: Classification, section: str, provenance: Mapping[str, Any]) -> str:
    title = ", ".join(filter(None, (short_path(verdict.file), verdict.span)))
    return render(
        "values.html", title=title, classification=verdict, section=section, provenance=provenance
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
