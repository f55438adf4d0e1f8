"""What works share with their sources, as a table and as a page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from stilema.material.passages import SharedPassage
from stilema.material.places import place_words
from stilema.music.score import Score
from stilema.report.charts import Axis
from stilema.report.examples import MusicExample, engrave_examples
from stilema.report.page import render, short_path
from stilema.report.search import how, marked
from stilema.results import Table, probability

# Rows of two examples: on a page, and for a work's first source. Each next one gets half as many.
MOST_ROWS, FIRST_ROWS = 80, 24
ROW_BARS, MAP_WIDTH, MOST_MAPS = 8, 760, 8


def source_table(sources: Sequence[dict[str, Any]]) -> Table:
    rows = []
    for source in sources:
        best = max(source["passages"], key=lambda passage: passage["score"])
        chance = probability(source["chance"]) + ("" if source["firm"] else " (may be chance)")
        figures = f"{source['score']:.0f}", chance, len(source["passages"])
        rows.append((source["file"], *figures, place_words(best), place_words(best, "source_")))
    return Table(
        "", ("source", "score", "by chance", "passages", "the best", "in the source"), rows
    )


def borrowings_page(works: Any) -> str:
    """Of `Borrowings`. Each source's strongest passages are engraved, a few bars to a row."""
    examples: list[MusicExample] = []
    shown = []
    for work in works:
        most_rows, sources = min(FIRST_ROWS, MOST_ROWS // len(works)), []
        for rank, lender in enumerate(work.lenders[:MOST_MAPS]):
            score, passages = works.corpus.pieces[lender.piece].music, lender.passages
            strongest = sorted(range(len(passages)), key=lambda n: -passages[n].bits)
            every = ((n, row) for n in strongest for row in _rows(work.score, score, passages[n]))
            rows: dict[int, list[int]] = {}
            for number, pair in islice(every, max(most_rows >> rank, 1 if rank == 0 else 0)):
                rows.setdefault(number, []).append(len(examples))
                examples += pair
            sources.append(
                (work.sources[rank], score.title, _map(work.score, score, passages), rows)
            )
        table = source_table([each | {"file": short_path(each["file"])} for each in work.sources])
        shown.append((work, table, sources))
    first = works[0].score.title or short_path(works[0].file)
    return render(
        "borrowings.html",
        title=first if len(works) == 1 else f"{first} and {len(works) - 1} more",
        provenance=works.provenance,
        searched=len(works.corpus.pieces),
        works=shown,
        engraved=engrave_examples(examples),
        how=how,
        place_words=place_words,
        width=MAP_WIDTH,
    )


def _rows(work: Score, source: Score, passage: SharedPassage) -> Iterator[list[MusicExample]]:
    """The passage in both works, cut at the same notes into rows of a few bars."""
    sides = (work, passage.work), (source, passage.source)
    ours, theirs = (score.onset_quarters[witness.pairs] for score, witness in sides)
    bars = max(np.ptp(s.bars.index_at(times)) for s, times in ((work, ours), (source, theirs)))
    bar = work.bars.index_at(ours)
    starts = np.linspace(bar.min(), bar.max() + 1, bars // ROW_BARS + 2).astype(int)[1:-1]
    cuts = work.bars.start_quarters[starts]
    order = np.argsort(ours, kind="stable")
    there = np.interp(cuts, ours[order], theirs[order])
    for row in zip(
        *(pairwise(np.r_[-np.inf, each, np.inf]) for each in (cuts, there)), strict=True
    ):
        pair = []
        for (score, witness), (start, end) in zip(sides, row, strict=True):
            onset = score.onset_quarters[witness.rows]
            if len(rows := witness.rows[(onset >= start) & (onset < end)]):
                pair.append(marked(score, rows, witness.variants))
        if len(pair) == 2:
            yield pair


def _map(work: Score, source: Score, passages: list[SharedPassage]) -> dict[str, Any]:
    """The two scores' numbered bars, the ends of each passage, and a thread for each shared bar."""
    ticks, ends, pairs = [], [], []
    for score, sides in (work, [p.work for p in passages]), (source, [p.source for p in passages]):
        bars, onset = score.bars, score.onset_quarters
        axis = Axis(0, len(bars), 10, MAP_WIDTH - 10)
        every = max(1, int(axis.ticks(12)[1][0]))
        rows = np.flatnonzero((bars.number % every == 0) & (np.diff(bars.number, prepend=0) != 0))
        ticks.append(list(zip(bars.number[rows], axis.place(rows), strict=True)))
        outer = bars.index_at(onset[[side.rows[[0, -1]] for side in sides]])
        ends.append(axis.place(outer + np.array([0, 1])).tolist())
        pairs.append([axis.place(bars.index_at(onset[side.pairs]) + 0.5) for side in sides])
    threads = {
        thread
        for ours, theirs in zip(*pairs, strict=True)
        for thread in dict(zip(ours[::-1].tolist(), theirs[::-1].tolist(), strict=True)).items()
    }
    return {"ticks": ticks, "ribbons": list(zip(*ends, strict=True)), "threads": sorted(threads)}
