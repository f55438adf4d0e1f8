"""What other tools and options may know of a score: its commonest patterns, metre and mode."""

from __future__ import annotations

import numpy as np

from stilema.attribution.committee import Committee
from stilema.corpus.corpus import Corpus
from stilema.music.score import Score
from stilema.patterns.bags import PER_NOTES, common_keys, count_matrix
from stilema.patterns.words import pattern_name
from stilema.theory.beats import metre_names
from stilema.theory.harmony import analyse

PATTERNS_PER_VIEWPOINT = 20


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


def is_selected(score: Score, *, metre: str | None, mode: str | None) -> bool:
    in_metre = not metre or metre in metre_names(score)
    return in_metre and (not mode or analyse(score).key.mode == mode)
