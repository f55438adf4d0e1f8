"""The picture of findings in bars: evidence along the piece, and the engraved score."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.attribution.rolling import smoothed
from stilema.evidence import Findings
from stilema.formats.musicxml_writer import MusicXmlWriter
from stilema.report.engraving import engrave
from stilema.report.page import style_colour
from stilema.report.player import playable

# A piece this short is engraved whole and first; a longer one has its passages first.
SHORT_NOTES = 700
MOST_ENGRAVED_NOTES = 4000
MOST_EXCERPTS = 10
CHART_WIDTH, CHART_LANES, CHART_POINTS = 760, 6, 380
MOST_EXCERPT_BARS = 8


def draw(findings: Findings, hues: list[int]) -> dict[str, Any]:
    """`hues` number the styles' colours."""
    harmony, passages = findings.picture, findings.passages
    score, beats = harmony.score, harmony.beats
    rows = [harmony.notes_in(passage.first, passage.last) for passage in passages]
    colours = {
        row: style_colour(hues[passage.style])
        for passage, notes in zip(passages, rows, strict=True)
        for row in notes.tolist()
    }
    names = harmony.function_names()
    labels = [
        (max(quarters, 0.0), name)
        for index, (quarters, name) in enumerate(zip(beats.onset_quarters, names, strict=True))
        if not index or name != names[index - 1]
    ]
    strongest = sorted(range(len(passages)), key=lambda n: -findings.evidence.lead(passages[n]))
    excerpted = strongest[:MOST_EXCERPTS] if len(score) > SHORT_NOTES else []
    is_whole = len(score) <= MOST_ENGRAVED_NOTES
    writer, documents = MusicXmlWriter(score, colours=colours, labels=labels), []
    prefixes = [f"e{n}-" if n in excerpted else "n" for n in range(len(passages))]
    for n in excerpted:
        ends = beats.onset_quarters[[passages[n].first, passages[n].last]]
        first, last = score.bars.index_at(ends)
        documents.append(writer.write(range(first, last + 1)[:MOST_EXCERPT_BARS], prefixes[n]))
    if is_whole:
        documents.append(writer.write(None, "n"))
    pictures = engrave(documents, page_width=2500)
    return {
        "title": score.title,
        "chart": _chart(findings),
        "systems": pictures[-1] if is_whole else [],
        "excerpts": dict(zip(excerpted, pictures, strict=False)),
        "rows": rows,
        "all_notes": playable(score, beats, np.arange(len(score) * is_whole), id_prefix="n"),
        "notes": [
            playable(score, beats, notes, id_prefix=prefix)
            for notes, prefix in zip(rows, prefixes, strict=True)
        ],
    }


def _chart(findings: Findings) -> dict[str, Any]:
    """One lane for each leading style: its evidence against the mean of all, along the piece."""
    by_beat = findings.evidence.log_scores
    count = len(by_beat)
    local = smoothed(by_beat, max(3, count // 40))
    points = np.unique(np.linspace(0, count - 1, CHART_POINTS).astype(int))
    height = local[points] / (np.abs(local).max() or 1)
    x = np.round((points + 0.5) / count * CHART_WIDTH, 1).tolist()
    bars, _ = findings.picture.locate_beats()
    starts = np.flatnonzero(np.diff(bars, prepend=bars[0] - 1))
    every = next(
        step for step in (1, 2, 5, 10, 20, 50, 100, 10**3, 10**5) if len(starts) / step < 26
    )
    leading = {section.style for section in findings.sections}
    ranking = sorted(
        range(by_beat.shape[1]), key=lambda s: (s not in leading, -by_beat[:, s].sum())
    )
    return {
        "width": CHART_WIDTH,
        "lanes": [
            (findings.styles[style], list(zip(x, height[:, style].round(3).tolist(), strict=True)))
            for style in ranking[:CHART_LANES]
        ],
        "ticks": [
            (round(start / count * CHART_WIDTH, 1), int(bars[start]))
            for start in starts
            if bars[start] % every == 0 and bars[start]
        ],
        "sections": [
            (
                findings.styles[s.style],
                s.first / count * CHART_WIDTH,
                (s.last + 1) / count * CHART_WIDTH,
            )
            for s in findings.sections
        ],
    }
