"""Where does this subject occur?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

from stilema.api.provenance import cited
from stilema.corpus.corpus import Corpus
from stilema.corpus.pieces import file_of
from stilema.errors import blaming
from stilema.formats.extensions import is_music_file
from stilema.material.occurrences import Hits, find_pattern
from stilema.material.pattern import Pattern
from stilema.material.places import places
from stilema.material.typed import read_typed
from stilema.models.inputs import Source, load_corpus, read_one
from stilema.models.kinds import KINDS
from stilema.music.excerpt import BarSpan, Voices, in_bars, in_voices
from stilema.music.score import Score
from stilema.report.page import Report
from stilema.report.search import hit_table, rate_table, search_page
from stilema.results import Table, counted

MOST_LISTED = 100


@dataclass(frozen=True, eq=False, repr=False)
class PatternSearch(Report):
    """The places of a pattern in a corpus. `hits` has a record for each row of `found`."""

    corpus: Corpus
    pattern: Pattern
    found: Hits

    def __repr__(self) -> str:
        return f"<PatternSearch in {self.corpus.name}: {self.summary}>"

    @property
    def summary(self) -> str:
        hits, works = len(self.found.piece), len(np.unique(self.found.piece))
        searched = counted(len(self.corpus.pieces), "piece")
        return (
            f"{counted(hits, 'hit')} in {works:,} of {searched}" if hits else f"None in {searched}"
        )

    @cached_property
    def hits(self) -> list[dict[str, Any]]:
        found, records = self.found, {}
        for piece in np.unique(found.piece):
            name, score, entry = self.corpus.pieces[piece]
            own = np.flatnonzero(found.piece == piece)
            for hit, place in zip(own, places(cast(Score, score), found.rows[own]), strict=True):
                records[hit] = {"file": name, "style": entry.style or None, **place}
        names = "transposition", "distance", "form", "note_values", "inverted_at_octave"
        columns = zip(*(getattr(found, name).tolist() for name in names), strict=True)
        return [records[n] | dict(zip(names, row, strict=True)) for n, row in enumerate(columns)]

    @cached_property
    def rates(self) -> list[dict[str, Any]]:
        pieces, rates = self.corpus.pieces, []
        hits = np.bincount(self.found.piece, minlength=len(pieces))
        notes = np.array([len(piece.music) for piece in pieces])
        for style in filter(None, self.corpus.styles):
            own = np.array([piece.entry.style == style for piece in pieces])
            rates.append(
                {
                    "style": style,
                    "pieces": int(own.sum()),
                    "pieces_with_hits": int(np.count_nonzero(hits[own])),
                    "hits": int(hits[own].sum()),
                    "hits_per_10000_notes": float(1e4 * hits[own].sum() / notes[own].sum()),
                }
            )
        return sorted(rates, key=lambda rate: -rate["hits_per_10000_notes"])

    def to_json(self) -> list[dict[str, Any]]:
        return self.hits

    def tables(self) -> list[Table]:
        tables = [Table(self.summary, (), [], self.pattern.words)]
        if self.hits:
            tables.append(hit_table(self.hits, MOST_LISTED))
        if self.hits and self.rates:
            tables.append(rate_table(self.rates))
        return tables

    def html(self) -> str:
        return search_page(self)


@cited
def search(
    corpus: Corpus | str | Path,
    pattern: Source,
    *,
    bars: BarSpan | None = None,
    pattern_voices: Voices | None = None,
    any_rhythm: bool = False,
    distance: float | None = None,
    inversion: bool = False,
    retrograde: bool = False,
) -> PatternSearch:
    """Find a melody, or a module of two voices, in any voice, transposition and note values.

    Parameters
    ----------
    corpus : Corpus, str or Path
        Scores, with or without styles, or one score.
    pattern : str, Path, Score or music21 Stream
        Notes in ABC or kern, with ``&`` between two voices; or a score, or its file.
    bars, pattern_voices : optional
        Only these bars and voices of `pattern`, such as ``"1-4"`` and ``"top"``.
    any_rhythm : bool
        Compare the pitches alone, as is done for notes typed without lengths.
    distance : float, optional
        How far a hit may be; 0 is exact. By default about one note in eight may differ.
    inversion, retrograde : bool
        Also find it upside down, or backwards.

    Returns
    -------
    PatternSearch
        Each of its `hits`, the nearest first, has `file`, `voices`, `bar`, `beat`, `end_bar`,
        `transposition` in semitones, `distance`, `form`, `note_values` (2 if doubled) and
        `inverted_at_octave`. `rates` has each style's.

    Examples
    --------
    >>> found = stilema.search("music21:bach/bwv66", "cc# b a b cc# ee")
    >>> found.hits[0]["voices"], found.hits[0]["bar"]
    ([0], 0)
    """
    name, score, has_rhythm = _read_pattern(pattern)
    with blaming(name):
        score = in_voices(in_bars(score, bars) if bars else score, pattern_voices)
        sought = Pattern(score, has_rhythm and not any_rhythm, distance, inversion, retrograde)
    corpus, scores = as_scores(corpus)
    return PatternSearch(corpus, sought, find_pattern(sought, scores))


def as_scores(corpus: Corpus | str | Path) -> tuple[Corpus, list[Score]]:
    """A corpus and its scores. MIDI files are read as such."""
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, kind="score", labelled=False)
    with blaming(corpus.name):
        KINDS[corpus.kind].part("search", wanted_for="searching")
    return corpus, [cast(Score, piece.music) for piece in corpus.pieces]


def _read_pattern(pattern: Source) -> tuple[str, Score, bool]:
    """Its name, its notes and whether they have a rhythm."""
    if isinstance(pattern, str) and not is_music_file(file_of(pattern)):
        with blaming(name := f"the pattern {pattern.strip()[:40]!r}"):
            return name, *read_typed(pattern)
    name, score = read_one(pattern, "score")
    return name, cast(Score, score), True
