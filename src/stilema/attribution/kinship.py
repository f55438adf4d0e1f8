"""What works have in common beyond their period and genre, which needs no labels."""

from __future__ import annotations

import numpy as np

from stilema.attribution.committee import Committee
from stilema.attribution.patterns.viewpoints import viewpoint_of
from stilema.attribution.patterns.words import is_sayable, pattern_name, pattern_words
from stilema.corpus.corpus import Corpus

SHARED_PATTERNS = 3
CANDIDATES = 40


class Kinship:
    """`vectors` are the works' residuals, and `blocks` gives the viewpoint of each column.

    `corpus` is without the pieces that could not be analysed.
    """

    def __init__(self, corpus: Corpus, method: Committee) -> None:
        self.corpus, examples = corpus.prepared(method)
        self._viewpoints, self._background = method.viewpoints, method.chosen_background
        self._profiles = [example.against(self._background) for example in examples]
        self.vectors = self._background.residuals(self._profiles, np.eye(len(examples)))
        self.blocks = viewpoint_of(self._background.vocabulary)
        self._sayable = np.array(list(map(is_sayable, self._viewpoints)))[self.blocks]

    def shared(self, one: int, other: int) -> list[dict[str, str]]:
        """The patterns of both works that bring them nearest, each of another family."""
        both = np.intersect1d(self._profiles[one].columns, self._profiles[other].columns, True)
        pull = self.vectors[one, both].clip(0) * self.vectors[other, both] * self._sayable[both]
        by_family: dict[str, dict[str, str]] = {}
        for row in np.argsort(-pull, kind="stable")[:CANDIDATES]:
            key = int(self._background.vocabulary[both[row]])
            family = self._viewpoints[viewpoint_of(key)].family
            if pull[row] <= 0 or len(by_family) == SHARED_PATTERNS:
                break
            if family not in by_family and (
                words := pattern_words(key, self._viewpoints, (), modal=True)
            ):
                by_family[family] = {"rule": pattern_name(key, self._viewpoints), "sentence": words}
        return list(by_family.values())
