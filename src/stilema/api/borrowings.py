"""What does this work take from others?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from os.path import realpath
from pathlib import Path
from typing import Any, cast

from stilema.api.provenance import cited
from stilema.api.search import as_scores
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import with_notes
from stilema.errors import InputError, blaming
from stilema.material.passages import SharedPassage
from stilema.material.places import places
from stilema.material.sources import FIRM_CHANCE, Lender, SourceIndex
from stilema.models.inputs import Source, read_named
from stilema.music.excerpt import BarSpan, in_bars, in_voices
from stilema.music.score import Score
from stilema.parallel.progress import track
from stilema.report.borrowings import borrowings_page, source_table
from stilema.report.page import Report
from stilema.results import Result, Table, counted


@dataclass(frozen=True, eq=False, repr=False)
class Borrowing(Result):
    """What one work shares with a corpus. `sources` has a record for each of the `lenders`."""

    file: str
    score: Score
    corpus: Corpus
    lenders: list[Lender]

    def __repr__(self) -> str:
        return f"<Borrowing of {self.file}: {self.summary}>"

    @property
    def summary(self) -> str:
        if firm := sum(source["firm"] for source in self.sources):
            return f"Shares material with {counted(firm, 'work')}"
        return "None that chance could not explain" if self.sources else "None"

    @cached_property
    def sources(self) -> list[dict[str, Any]]:
        return [
            {
                "file": name,
                "style": entry.style or None,
                "score": round(lender.score, 1),
                "chance": lender.chance,
                "firm": lender.chance <= FIRM_CHANCE,
                "passages": [self._record(each, cast(Score, source)) for each in lender.passages],
            }
            for lender in self.lenders
            for name, source, entry in [self.corpus.pieces[lender.piece]]
        ]

    def _record(self, passage: SharedPassage, source: Score) -> dict[str, Any]:
        (ours,) = places(self.score, passage.work.rows[None])
        (theirs,) = places(source, passage.source.rows[None])
        return {
            **ours,
            **{f"source_{name}": value for name, value in theirs.items()},
            "transposition": passage.transposition,
            "note_values": passage.note_values,
            "notes": len(passage.work.rows),
            "variants": max(len(passage.work.variants), len(passage.source.variants)),
            "score": round(float(passage.bits), 1),
        }

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "sources": self.sources}

    def tables(self) -> list[Table]:
        return [source_table(self.sources)._replace(title=f"{self.file}: {self.summary}")]


class Borrowings(list[Borrowing], Report):
    """A list of what each work shares with the `corpus`."""

    corpus: Corpus

    def to_json(self) -> list[dict[str, Any]]:
        return [work.to_json() for work in self]

    def tables(self) -> list[Table]:
        return [table for work in self for table in work.tables()]

    def html(self) -> str:
        return borrowings_page(self)


@cited
def borrowings(
    corpus: Corpus | str | Path, *sources: Source, bars: BarSpan | None = None
) -> Borrowings:
    """Rank the works of a corpus that share material with each score, and locate it.

    It finds concordances, the models of parody Masses, cantus firmi and reused tunes, but cannot
    tell who took from whom. A score that is itself in the corpus is not its own source.

    Parameters
    ----------
    corpus : Corpus, str or Path
        Scores, with or without styles, or one score. Its choice of voices holds for `sources` too.
    *sources : str, Path, Score or music21 Stream
        The works in question.
    bars : str or (int, int), optional
        Only these bars of each.

    Returns
    -------
    Borrowings
        Each has its `sources`, the likeliest first, and none if the work is unrelated. A source
        has `file`, `score`, `passages`, and the `chance` that the best of unrelated works
        would score as much. It is `firm` if that is at most 5%.

    Examples
    --------
    >>> from music21.corpus import getWork
    >>> (chorale,) = stilema.borrowings("music21:bach/bwv244", getWork("bach/bwv271"))
    >>> chorale.sources[0]["firm"]
    True
    """
    if not sources:
        raise InputError("no score was given; name one after the corpus")
    works = [with_notes(piece) for piece in read_named(sources, "score")]
    results = Borrowings()
    results.corpus, scores = as_scores(corpus)
    index, files = SourceIndex(scores), [realpath(piece.name) for piece in results.corpus.pieces]
    for name, music in track(works, "Comparing", len(works)):
        score, file = cast(Score, music), realpath(name)
        with blaming(name):
            score = in_bars(score, bars) if bars else score
            score = in_voices(score, results.corpus.selection.get("voices"))
        itself = [n for n, other in enumerate(files) if other == file or scores[n] is music]
        results.append(Borrowing(name, score, results.corpus, index.lenders(score, without=itself)))
    return results
