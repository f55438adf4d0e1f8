"""The picture of findings in bars: evidence along the piece, and the engraved score."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from stilema.attribution.reasons.rolling import smoothed
from stilema.evidence import Findings
from stilema.music.score import TOLERANCE_QUARTERS, Score
from stilema.report.charts import Axis
from stilema.report.examples import MusicExample, engrave_examples
from stilema.report.player import playable

# A piece this short is engraved whole and first; a longer one has its passages first.
SHORT_NOTES = 700
MOST_ENGRAVED_NOTES = 10_000
MOST_EXCERPTS, MOST_EXCERPT_BARS, MOST_EXAMPLES = 10, 8, 30
CHART_LANES, CHART_POINTS, CHART_TICKS = 6, 380, 12


def draw(findings: Findings, colours: list[str]) -> dict[str, Any]:
    """`colours` are those of the findings' styles."""
    (harmony, labels, legend), passages = findings.picture, findings.passages
    score, beats = harmony.score, harmony.beats
    rows = [harmony.notes_in(passage.first, passage.last).tolist() for passage in passages]
    painted = {
        row: colours[p.style] for p, notes in zip(passages, rows, strict=True) for row in notes
    }
    strongest = sorted(range(len(passages)), key=lambda n: -findings.evidence.lead(passages[n]))
    excerpted = strongest[:MOST_EXCERPTS] if len(score) > SHORT_NOTES else []
    whole = MusicExample(score, range(0), painted, labels=labels, beats=beats)
    movements = _movements(score) if len(score) <= MOST_ENGRAVED_NOTES else []
    examples = [replace(whole, bar_rows=rows, id_prefix="n") for rows in movements]
    for n in excerpted:
        first, last = score.bars.index_at(
            beats.onset_quarters[[passages[n].first, passages[n].last]]
        )
        shown = range(first, last + 1)[:MOST_EXCERPT_BARS]
        examples.append(replace(whole, bar_rows=shown, id_prefix=f"e{n}-"))
    examples += [
        MusicExample.around(score, rule.notes[rule.example], colours[rule.style])
        for rule in findings.rules[:MOST_EXAMPLES]
    ]
    engraved = iter(engrave_examples(examples))
    return {
        "title": score.title,
        "chart": _chart(findings),
        "legend": legend,
        "movements": [next(engraved) for _ in movements],
        "excerpts": dict(zip(excerpted, engraved, strict=False)),
        "examples": list(engraved),
        "passage_rows": rows,
        "rule_rows": [[notes.tolist() for notes in rule.notes] for rule in findings.rules],
        "notes": playable(score, beats),
    }


def _movements(score: Score) -> list[range]:
    """The rows of each movement's bars, from the first note to the last.

    A span keeps all the bars of its piece, and may hold its last notes into the next one.
    """
    times = np.r_[score.onset_quarters[[0, -1]], score.end_quarters - 2 * TOLERANCE_QUARTERS]
    first, last, held = score.bars.index_at(times)
    rows = range(first, (held if held == len(score.bars) - 1 else last) + 1)
    starts = np.flatnonzero(np.diff(score.bars.movement[rows], prepend=0, append=0))
    return [rows[start:stop] for start, stop in pairwise(starts)]


def _chart(findings: Findings) -> dict[str, Any]:
    """A lane for each leading style: its evidence against the mean of all. Places are percents.

    `mark` is a round amount of evidence per beat, and its height.
    """
    by_beat = findings.evidence.log_scores
    count = len(by_beat)
    local = smoothed(by_beat, max(3, count // 40))
    points = np.unique(np.linspace(0, count - 1, CHART_POINTS).astype(int))
    most = float(np.abs(local).max()) or 1.0
    height, (mark, mark_height) = local[points] / most, Axis(0, most, 0, 100).ticks(3)[-1]
    x = np.round(100 * (points + 0.5) / count, 2).tolist()
    leading = {section.style for section in findings.sections}
    totals = [column.sum() for column in by_beat.T]
    ranking = sorted(range(len(totals)), key=lambda s: (s not in leading, -totals[s]))

    def percent(beats: int) -> float:
        return round(100 * beats / count, 2)

    return {
        "lanes": [
            (style, totals[style], list(zip(x, height[:, style].round(3), strict=True)))
            for style in ranking[:CHART_LANES]
        ],
        "mark": (mark, mark_height / 100),
        **_ticks(findings.picture.harmony.places()),
        "sections": [
            (s.style, percent(s.first), percent(s.last + 1 - s.first)) for s in findings.sections
        ],
    }


def _ticks(places: dict[str, np.ndarray]) -> dict[str, list[tuple[float, int]]]:
    """Round bar numbers, and the start of each movement if there are several."""
    bars, movements = places["bar"], places.get("movement", np.zeros(0, int))
    x = np.round(100 * np.arange(len(bars)) / len(bars), 2)
    starts = np.flatnonzero(np.diff(bars, prepend=bars[0] - 1))
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**3, 10**4, 10**5)
    every = next(step for step in steps if len(starts) / step <= CHART_TICKS)
    return {
        "ticks": [(x[n], bars[n]) for n in starts if bars[n] and not bars[n] % every and x[n] < 95],
        "movements": [(x[n], movements[n]) for n in np.flatnonzero(np.diff(movements, prepend=0))],
    }
