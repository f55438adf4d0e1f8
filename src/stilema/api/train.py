"""Learning the styles of a corpus."""

from pathlib import Path

from stilema.corpus.corpus import Corpus
from stilema.models.inputs import as_corpus
from stilema.models.model import Model
from stilema.models.training import fit_model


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
    options = {"window_seconds": window_seconds, "hop_seconds": hop_seconds}
    return fit_model(as_corpus(corpus), method, seed=seed, **options)
