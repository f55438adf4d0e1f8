"""What other tools and options may know of a score: its patterns, habits, metre and mode."""

from __future__ import annotations

from typing import cast

import numpy as np

from stilema.attribution.committee import Committee
from stilema.corpus.corpus import Corpus
from stilema.habits.survey import HabitCounts
from stilema.habits.voicing import MODAL
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES, common_keys, count_matrix
from stilema.patterns.rates import in_unit, shares_of, unit_words
from stilema.patterns.words import pattern_name
from stilema.theory.beats import metre_names
from stilema.theory.harmony import analyse

PATTERNS_PER_VIEWPOINT = 20
_MEASURES = {
    "modal": "1 if the piece is modal polyphony, and 0 if it is tonal",
    "cadences": "the number of cadences, by the formulas of modal polyphony",
    "notes": "the number of notes",
    "entries": "the number of entries after a rest that go on for five notes",
    "beats": "the number of beats on which something sounds",
}


def commonest_patterns(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
    """The usable pieces, and for each its notes and its patterns per thousand notes."""
    method = Committee()
    corpus, examples = corpus.prepared(method)
    bags = [example.bag for example in examples]
    keys = common_keys(bags, per_viewpoint=PATTERNS_PER_VIEWPOINT)
    notes = np.array([[bag.notes] for bag in bags])
    names = ["notes", *(pattern_name(key, method.viewpoints) for key in keys.tolist())]
    rates = count_matrix(bags, keys).toarray() * (PER_NOTES / notes)
    return corpus, names, np.hstack([notes, rates])


def named_habits(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray, list[dict[str, str]]]:
    """The usable pieces, what their habits are measured among, their rates, and all definitions."""
    corpus, _ = corpus.prepared(Committee())
    kinds, counts, chances, idioms = HabitCounts.of([cast(Score, p.music) for p in corpus.pieces])
    columns = {"modal": idioms == MODAL}
    columns |= {kind.among: chances[:, n] for n, kind in enumerate(kinds)}
    definitions = [_defined(name, "", "", "", _MEASURES[name]) for name in columns]
    for kind, shares in zip(kinds, shares_of(counts, chances).T, strict=True):
        columns[kind.name] = in_unit(shares, kind.among)
        unit = unit_words(kind.among)
        definitions.append(_defined(kind.name, kind.family, unit, kind.idiom or "", kind.meaning))
    return corpus, list(columns), np.column_stack(list(columns.values())), definitions


def _defined(*cells: str) -> dict[str, str]:
    return dict(zip(("column", "family", "unit", "idiom", "definition"), cells, strict=True))


def is_selected(score: Score, *, metre: str | None, mode: str | None) -> bool:
    in_metre = not metre or metre in metre_names(score)
    return in_metre and (not mode or analyse(score).key.mode == mode)
