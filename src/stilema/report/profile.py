"""A piece's habits among those of each candidate's works, as a table and as strip charts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stilema.evidence import Findings, HabitSpread, shown_name
from stilema.report.charts import Axis, thinned
from stilema.results import Table, counted

MOST_DOTS = 50
FIRST_X, LAST_X = 84, 288


class Strips(NamedTuple):
    """One habit's chart: the x of the `piece` and of each style's `dots`, and the `ticks`."""

    spread: HabitSpread
    piece: float
    dots: dict[int, list[float]]
    ticks: list[tuple[float, float]]


def profile_tables(findings: Findings) -> list[Table]:
    if not (profile := findings.profile):
        return []
    rows = []
    for one in profile:
        ranges = [_range(one, style) for style in one.works]
        rows.append((one.name, one.unit, one.occurrences, _figure(one.rate), *ranges))
    works = {
        shown_name(findings.styles[style]): max(len(one.works[style]) for one in profile)
        for style in profile[0].works
    }
    sizes = ", ".join(f"{name} {counted(count, 'work')}" for name, count in works.items())
    note = (
        f"The mean of the training works ({sizes}), and the range of the middle 80% of them. These "
        "are counted beside the model, and are no part of its verdict."
    )
    columns = ("habit", "unit", "count", f"this {findings.noun}", *works)
    return [Table("Profile", columns, rows, note)]


def profile_charts(findings: Findings) -> list[Strips]:
    charts = []
    for spread in findings.profile:
        shown = {style: thinned(rates, MOST_DOTS) for style, rates in spread.works.items()}
        axis = Axis(0, np.r_[spread.rate, *shown.values()].max() or 1, FIRST_X, LAST_X)
        dots = {style: axis.place(rates).tolist() for style, rates in shown.items()}
        charts.append(Strips(spread, float(axis.place(spread.rate)), dots, axis.ticks(5)))
    return charts


def _range(spread: HabitSpread, style: int) -> str:
    if not (summary := spread.summary(style)):
        return "–"
    mean, low, high = (_figure(summary[name]) for name in ("mean", "low", "high"))
    return mean if low == high == mean else f"{mean} ({low}–{high})"


def _figure(rate: float) -> str:
    return f"{rate:.0f}" if rate >= 9.95 or rate < 0.05 else f"{rate:.1f}"
