"""Learning the styles of a corpus."""

from pathlib import Path

import numpy as np

from stilema.errors import blaming
from stilema.music.fingerprint import Fingerprints
from stilema.workflows.corpus import Corpus, as_corpus
from stilema.workflows.methods import choose_method
from stilema.workflows.model import Model


def train(
    corpus: Corpus | str | Path,
    *,
    method: str | None = None,
    seed: int = 0,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
) -> Model:
    """Learn each style of a corpus. The same corpus and `seed` give the same model.

    `method` is ``"harmonet"`` for scores, or ``"bayes"``, ``"linear"`` or ``"cascade"`` for
    performances; the default is our own for each kind. Performances are cut into windows of
    `window_seconds` (5), `hop_seconds` (1) apart.

    >>> stilema.train("chorales.csv").save("chorales.stilema")
    """
    corpus = as_corpus(corpus)
    name, learner = choose_method(
        corpus.kind, method, window_seconds=window_seconds, hop_seconds=hop_seconds
    )
    corpus, examples = corpus.prepared(learner)
    with blaming(corpus.name):
        classifier = learner.fit(examples, corpus.labels, seed=seed)
    fingerprints = Fingerprints.of(corpus.hashes) if corpus.kind == "score" else None
    trained_styles = corpus.labels.style.astype(np.int32)
    return Model(
        corpus.kind, name, learner, classifier, corpus.styles, trained_styles, fingerprints, seed
    )
