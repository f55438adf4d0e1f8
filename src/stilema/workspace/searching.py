"""The searches of the studio, as tasks for a worker. Each yields one page."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import cast

import numpy as np

import stilema
from stilema.errors import blaming
from stilema.models.inputs import read_one
from stilema.music.excerpt import in_bars
from stilema.music.score import Score
from stilema.report.search import choosing_page
from stilema.workspace.tasks import Results


@dataclass(frozen=True)
class Query:
    """What is sought in a folder of scores: a `typed` pattern, or some `notes` of a `score`.

    The notes are rows of those `bars` of the score's `piece`. `version` changes with the folder.
    """

    folder: str
    version: str = ""
    score: str = ""
    piece: int = 1
    bars: str = ""
    notes: tuple[int, ...] = ()
    typed: str = ""
    any_rhythm: bool = False
    exact: bool = False
    inversion: bool = False
    retrograde: bool = False

    @property
    def file(self) -> str:
        return f"{self.score}#{self.piece}"


def choose(query: Query) -> Results:
    score, name = _score(query), Path(query.score).stem
    yield {"page": choosing_page(score.title or name, score), "title": f"{name} notes"}


def search(query: Query) -> Results:
    # With a line's end, typed text cannot be taken for the name of a file.
    pattern: str | Score = f"{query.typed}\n"
    if query.notes:
        score = _score(query)
        pattern = score.select(np.isin(np.arange(len(score)), query.notes))
    found = stilema.search(
        _corpus(query.folder, query.version),
        pattern,
        any_rhythm=query.any_rhythm,
        distance=0 if query.exact else None,
        inversion=query.inversion,
        retrograde=query.retrograde,
    )
    yield {"page": found.html(), "title": f"{Path(query.folder).name} search"}


def borrowings(query: Query) -> Results:
    corpus = _corpus(query.folder, query.version)
    found = stilema.borrowings(corpus, query.file, bars=query.bars or None)
    yield {"page": found.html(), "title": f"{Path(query.score).stem} borrowings"}


def _score(query: Query) -> Score:
    name, score = read_one(query.file, "score")
    with blaming(name):
        return in_bars(cast(Score, score), query.bars) if query.bars else cast(Score, score)


@lru_cache(maxsize=1)
def _corpus(folder: str, _version: str) -> stilema.Corpus:
    """Kept, since one search leads to the next."""
    return stilema.load_corpus(folder, kind="score", labelled=False)
