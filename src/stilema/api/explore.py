"""Which works belong together, whoever they are said to be by?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from stilema.api.provenance import cited
from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.learn.tree import Tree
from stilema.models.inputs import load_corpus
from stilema.models.kinds import KINDS
from stilema.models.training import method_for
from stilema.report.page import Report
from stilema.results import Table, counted

LEAST_WORKS, MOST_WORKS = 3, 2000
NEAREST, DESCRIBED = 10, 3
# Neighbouring features go together, so the bootstrap draws them in runs. Each costs a number for
# every pair of works.
FEATURE_BLOCKS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Exploration(Report):
    """A map and a tree of a corpus.

    `works` has a record for each piece, in the corpus's order, as the `tree` counts them.
    """

    corpus: Corpus
    tree: Tree
    works: list[dict[str, Any]]

    def __repr__(self) -> str:
        return f"<Exploration of {self.corpus.name}: {self.summary}>"

    @cached_property
    def summary(self) -> str:
        clusters = len({work["cluster"] for work in self.works})
        return f"{counted(len(self.works), 'work')} in {counted(clusters, 'cluster')}"

    def to_json(self) -> list[dict[str, Any]]:
        return self.works

    def tables(self) -> list[Table]:
        works = sorted((self.works[row] for row in self.tree.order()), key=lambda w: w["cluster"])
        rows = [
            (work["cluster"], work["file"], work["nearest"][0], f"{work['similarity'][0]:.2f}")
            for work in works
        ]
        note = "Similarity is a cosine. Unrelated works have about 0, and copies 1."
        if "search" in KINDS[self.corpus.kind].parts:
            note += " To see the passages that works share, run: stilema borrowings CORPUS FILE"
        return [Table(self.summary, ("cluster", "file", "nearest", "similarity"), rows, note)]

    def html(self) -> str:
        from stilema.report.exploration import exploration_page

        return exploration_page(self.corpus, self.summary, self.works, self.tree, self.provenance)


@cited
def explore(
    corpus: Corpus | str | Path,
    *,
    background: Corpus | str | Path | None = None,
    without: Sequence[str] | None = None,
    seed: int = 0,
) -> Exploration:
    """A map and a tree of the pieces, and each one's nearest. Labels are shown, but never used.

    Parameters
    ----------
    corpus : Corpus, str or Path
        From 3 to 2,000 pieces, with or without styles.
    background, without
        As for `train`.
    seed : int
        For the bootstrap, which gives each branch of the tree its support.

    Returns
    -------
    Exploration
        Each of its `works` has `file`, `style`, `cluster` (from 1, the largest first), `x` and
        `y` (-1 to 1), the ten `nearest` files with their `similarity` (a cosine), and the patterns
        `shared` with the first three.

    Examples
    --------
    >>> stilema.explore("music21:bach/bwv25,palestrina/Benedictus_0").works[0]["nearest"][0]
    '...bwv25...'
    """
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, labelled=False, most_pieces=MOST_WORKS)
    _check_size(corpus)
    _, method = method_for(corpus, None, background=background, without=without)
    kind = KINDS[corpus.kind]
    kinship = kind.part("kinship")(corpus, method) if "kinship" in kind.parts else _Delta(corpus)
    corpus, count = kinship.corpus, len(kinship.vectors)
    _check_size(corpus)
    tree = Tree.of(kinship.vectors, kinship.blocks, seed=seed)
    distance = tree.matrix() + np.diag(np.full(count, np.inf))
    nearest = np.argsort(distance, kind="stable")[:, : min(NEAREST, count - 1)].tolist()
    clusters, positions = (1 + tree.clusters()).tolist(), tree.positions().round(4).tolist()
    works = [
        {
            "file": piece.name,
            "style": piece.entry.style or None,
            "cluster": clusters[row],
            **dict(zip("xy", positions[row], strict=True)),
            "nearest": [corpus.pieces[other].name for other in nearest[row]],
            "similarity": (1 - distance[row, nearest[row]]).round(4).tolist(),
            "shared": [kinship.shared(row, other) for other in nearest[row][:DESCRIBED]],
        }
        for row, piece in enumerate(corpus.pieces)
    ]
    return Exploration(corpus, tree, works)


class _Delta:
    """Cosine Delta on a kind's table of features: each is scaled by its spread in the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self._names, values = KINDS[corpus.kind].part("features")(corpus)
        self.vectors = ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)).astype("f4")
        self.blocks = np.arange(len(self._names)) * FEATURE_BLOCKS // len(self._names)

    def shared(self, one: int, other: int) -> list[dict[str, str]]:
        pull = self.vectors[one] * self.vectors[other]
        columns = [column for column in np.argsort(-pull)[:DESCRIBED] if pull[column] > 0]
        sides = np.where(self.vectors[one, columns] > 0, "high", "low")
        return [
            {"rule": name, "sentence": f"Both are {side} in {name.replace('_', ' ')}"}
            for name, side in zip([self._names[c] for c in columns], sides, strict=True)
        ]


def _check_size(corpus: Corpus) -> None:
    if not LEAST_WORKS <= len(corpus.pieces) <= MOST_WORKS:
        raise InputError(
            f"{corpus.name}: has {counted(len(corpus.pieces), 'piece')}; explore a corpus of "
            f"{LEAST_WORKS} to {MOST_WORKS:,}"
        )
