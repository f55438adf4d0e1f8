"""The report on one score: verdict, evidence along the piece, engraved passages and rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.attribution.evidence import Passage
from stilema.attribution.findings import Findings
from stilema.attribution.rolling import smoothed
from stilema.formats.musicxml_writer import MusicXmlWriter
from stilema.report.engraving import engrave
from stilema.report.finding_tables import experts_table, function_words, span_words
from stilema.report.page import render, short_path, style_colour
from stilema.report.playing import playable
from stilema.report.table import Table

# A piece this short is engraved whole and first; a longer one has its passages first.
SHORT_NOTES = 700
MOST_ENGRAVED_NOTES = 4000
MOST_EXCERPTS = 10
CHART_WIDTH, CHART_LANES, CHART_POINTS = 760, 6, 380
MOST_LINKS = 12


def score_report(
    findings: Findings,
    classification: Any,
    *,
    styles: list[str],
    credit: str,
    appendix: Sequence[Table],
) -> str:
    """`styles` are all the model's, which fixes their colours whichever of them are compared."""
    score, beats = findings.harmony.score, findings.harmony.beats
    colours = {
        int(row): style_colour(findings.chosen[passage.style])
        for passage in findings.passages
        for row in findings.notes_in(passage.first, passage.last)
    }
    names = findings.harmony.function_names()
    labels = [
        (max(quarters, 0.0), name)
        for index, (quarters, name) in enumerate(zip(beats.onset_quarters, names, strict=True))
        if not index or name != names[index - 1]
    ]
    passages = [_passage(findings, passage) for passage in findings.passages]
    strongest = sorted(passages, key=lambda passage: -passage["evidence"])
    excerpted = strongest[:MOST_EXCERPTS] if len(score) > SHORT_NOTES else []
    is_whole = len(score) <= MOST_ENGRAVED_NOTES
    writer = MusicXmlWriter(score, colours=colours, labels=labels)
    documents = [writer.write(passage["bar_rows"], f"e{n}-") for n, passage in enumerate(excerpted)]
    if is_whole:
        documents.append(writer.write(None, "n"))
    pictures = engrave(documents, page_width=2500)
    for number, passage in enumerate(excerpted):
        passage["systems"] = pictures[number]
        passage["notes"] = playable(score, beats, passage["rows"], id_prefix=f"e{number}-")
    return render(
        "score_report.html",
        title=score.title or short_path(classification.file),
        findings=findings,
        classification=classification,
        styles=styles,
        credit=credit,
        appendix=appendix,
        chart=_chart(findings),
        systems=pictures[-1] if is_whole else [],
        all_notes=playable(score, beats, np.arange(len(score) * is_whole), id_prefix="n"),
        passages=passages,
        score_first=not excerpted,
        rules=[_rule(findings, index) for index in range(len(findings.rules))],
        experts=experts_table(findings),
        sections=[
            (span["style"], span_words(span)) for span in map(findings.span, findings.sections)
        ],
    )


def _passage(findings: Findings, passage: Passage) -> dict[str, Any]:
    score, beats = findings.harmony.score, findings.harmony.beats
    record = findings.passage_record(passage)
    rows = findings.notes_in(passage.first, passage.last)
    first, last = score.bars.index_at(beats.onset_quarters[[passage.first, passage.last]])
    return record | {
        "where": span_words(record),
        "written": function_words(record["functions"]),
        "expected": {style: function_words(names) for style, names in record["expected"].items()},
        "rows": rows,
        "notes": playable(score, beats, rows, id_prefix="n"),
        "bar_rows": range(first, min(last, first + 7) + 1),
        "systems": [],
    }


def _rule(findings: Findings, index: int) -> dict[str, Any]:
    rule = findings.rules[index]
    by_beat: dict[int, list[int]] = {}
    for beat, rows in zip(rule.beats, rule.places, strict=True):
        by_beat.setdefault(beat, []).extend(rows.tolist())
    links = [findings.place(beat) | {"rows": rows} for beat, rows in by_beat.items()]
    return findings.rule_record(rule) | {
        "figures": rule.figures.tolist(),
        "links": links[:MOST_LINKS],
        "more": len(links[MOST_LINKS:]),
    }


def _chart(findings: Findings) -> dict[str, Any]:
    """One lane for each leading style: its evidence against the mean of all, along the piece."""
    by_beat = findings.evidence.by_beat
    count = len(by_beat)
    local = smoothed(by_beat, max(3, count // 40))
    points = np.unique(np.linspace(0, count - 1, CHART_POINTS).astype(int))
    height = local[points] / (np.abs(local).max() or 1)
    x = np.round((points + 0.5) / count * CHART_WIDTH, 1).tolist()
    bars, _ = findings.harmony.score.bars.locate(findings.harmony.beats.onset_quarters)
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
