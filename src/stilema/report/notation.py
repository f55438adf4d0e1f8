"""The picture of findings in bars: evidence along the piece, and the engraved score."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.attribution.reasons.rolling import smoothed
from stilema.evidence import Findings
from stilema.formats.musicxml.writer import MusicXmlWriter
from stilema.report.charts import Axis
from stilema.report.engraving import engrave
from stilema.report.examples import PAGE_WIDTH as EXAMPLE_WIDTH
from stilema.report.examples import Example
from stilema.report.player import playable

# A piece this short is engraved whole and first; a longer one has its passages first.
SHORT_NOTES = 700
MOST_ENGRAVED_NOTES = 10_000
MOST_EXCERPTS, MOST_EXCERPT_BARS, MOST_EXAMPLES = 10, 8, 30
PAGE_WIDTH = 2400
CHART_LANES, CHART_POINTS, CHART_TICKS = 6, 380, 12


def draw(findings: Findings, _hues: list[int], colours: list[str]) -> dict[str, Any]:
    """`colours` are those of the findings' styles."""
    (harmony, labels, legend), passages = findings.picture, findings.passages
    score, beats = harmony.score, harmony.beats
    rows = [harmony.notes_in(passage.first, passage.last).tolist() for passage in passages]
    painted = {
        row: colours[p.style] for p, notes in zip(passages, rows, strict=True) for row in notes
    }
    strongest = sorted(range(len(passages)), key=lambda n: -findings.evidence.lead(passages[n]))
    excerpted = strongest[:MOST_EXCERPTS] if len(score) > SHORT_NOTES else []
    is_whole = len(score) <= MOST_ENGRAVED_NOTES
    writer = MusicXmlWriter(score, colours=painted, labels=labels)
    documents = [writer.write(None, "n")] if is_whole else []
    for n in excerpted:
        ends = beats.onset_quarters[[passages[n].first, passages[n].last]]
        first, last = score.bars.index_at(ends)
        documents.append(writer.write(range(first, last + 1)[:MOST_EXCERPT_BARS], f"e{n}-"))
    examples = [
        Example.of(score, rule.notes[rule.example], colours[rule.style], f"x{number}-")
        for number, rule in enumerate(findings.rules[:MOST_EXAMPLES])
    ]
    widths = [PAGE_WIDTH] * len(documents) + [EXAMPLE_WIDTH] * len(examples)
    pictures = iter(engrave(documents + [e.document for e in examples], page_width=widths))
    return {
        "title": score.title,
        "chart": _chart(findings),
        "legend": legend,
        "systems": next(pictures) if is_whole else [],
        "excerpts": dict(zip(excerpted, pictures, strict=False)),
        "examples": list(zip(examples, pictures, strict=True)),
        "passage_rows": rows,
        "rule_rows": [[notes.tolist() for notes in rule.notes] for rule in findings.rules],
        "notes": [note[:3] for note in playable(score, beats, np.arange(len(score)), id_prefix="")],
    }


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
    bars, _ = findings.picture.harmony.locate_beats()
    starts = np.flatnonzero(np.diff(bars, prepend=bars[0] - 1))
    steps = (1, 2, 5, 10, 20, 50, 100, 200, 500, 10**3, 10**4, 10**5)
    every = next(step for step in steps if len(starts) / step <= CHART_TICKS)
    leading = {section.style for section in findings.sections}
    ranking = sorted(
        range(by_beat.shape[1]), key=lambda s: (s not in leading, -by_beat[:, s].sum())
    )
    return {
        "lanes": [
            (style, by_beat[:, style].sum(), list(zip(x, height[:, style].round(3), strict=True)))
            for style in ranking[:CHART_LANES]
        ],
        "mark": (mark, mark_height / 100),
        "ticks": [
            (round(100 * start / count, 2), int(bars[start]))
            for start in starts
            if bars[start] % every == 0 and bars[start] and start < 0.95 * count
        ],
        "sections": [
            (
                s.style,
                round(100 * s.first / count, 2),
                round(100 * (s.last + 1 - s.first) / count, 2),
            )
            for s in findings.sections
        ],
    }
