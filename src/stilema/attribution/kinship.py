"""What works have in common beyond their period and genre, which needs no labels."""

from __future__ import annotations

import numpy as np

from stilema.attribution.background import Background
from stilema.attribution.committee import Committee
from stilema.attribution.repertoire import repertoire
from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.patterns.viewpoints import viewpoint_of
from stilema.patterns.words import are_sayable, pattern_name, pattern_words
from stilema.results import counted

SHARED_PATTERNS = 3
CANDIDATES = 40
LEAST_BACKGROUND = 20


class Kinship:
    """A corpus's works as vectors, whose cosine is their similarity.

    `vectors` are the works' residuals, and `blocks` gives the viewpoint of each column.

    `corpus` is without the pieces that could not be analysed.
    """

    def __init__(self, corpus: Corpus, method: Committee) -> None:
        self.corpus, examples = corpus.prepared(method)
        self._viewpoints, self._background = method.viewpoints, repertoire(method.used).background
        if own := method.background:
            # The residuals must lose what these works share, so they get axes of their own.
            if len(own) < LEAST_BACKGROUND:
                raise InputError(
                    f"the background has {counted(len(own), 'work')} outside the corpus; a map "
                    f"needs {LEAST_BACKGROUND}, and better several hundred"
                )
            self._background = Background.fit([one.bag for one in own], np.arange(len(own)))
        self._profiles = [example.against(self._background) for example in examples]
        self.vectors = self._background.residuals(self._profiles, np.eye(len(examples)))
        self.blocks = viewpoint_of(self._background.vocabulary)
        self._sayable = are_sayable(self._background.vocabulary, self._viewpoints)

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
            words = pattern_words(key, self._viewpoints, (), modal=True)
            if words and family not in by_family:
                by_family[family] = {"rule": pattern_name(key, self._viewpoints), "sentence": words}
        return list(by_family.values())
