"""Fitting a method to a corpus."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import blaming
from stilema.models.kinds import KINDS
from stilema.models.model import Model
from stilema.music.fingerprint import Fingerprints


def fit_model(corpus: Corpus, method: str | None, *, seed: int, **options: Any) -> Model:
    kind = KINDS[corpus.kind]
    name, learner = kind.method(method, **options)
    corpus, examples = corpus.prepared(learner)
    with blaming(corpus.name):
        classifier = learner.fit(examples, corpus.labels, seed=seed)
    # Only a written piece can come again note for note.
    fingerprints = None if kind.is_played else Fingerprints.of(corpus.hashes)
    trained_styles = corpus.labels.style.astype(np.int32)
    parts = (kind.name, name, learner, classifier, corpus.styles, trained_styles, fingerprints)
    return Model(*parts, seed, trained_on=corpus.identity)
