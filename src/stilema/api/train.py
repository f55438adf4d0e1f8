"""Learning the styles and values of a corpus."""

from collections.abc import Sequence
from pathlib import Path

from stilema.corpus.corpus import Corpus
from stilema.models.inputs import as_corpus
from stilema.models.model import Model
from stilema.models.training import fit_model


def train(
    corpus: Corpus | str | Path,
    *,
    method: str | None = None,
    background: Corpus | str | Path | None = None,
    without: Sequence[str] | None = None,
    seed: int = 0,
    window_seconds: float | None = None,
    hop_seconds: float | None = None,
) -> Model:
    """Learn each style and each ``value_NAME`` column of a corpus.

    The scores of a single style give a model that verifies.

    Parameters
    ----------
    corpus : Corpus, str or Path
        A folder of styles, a CSV manifest, ``music21:NAME,NAME``, or what `load_corpus` gave.
    method : str, optional
        ``"harmonet"`` for scores; ``"bayes"``, ``"linear"`` or ``"cascade"`` for performances and
        recordings. The default is our own for each kind.
    background : Corpus, str or Path, optional
        Scores by others, however few, that join the built-in ones as reference music.
    without : list of str, optional
        Families of score features to leave out: melody, rhythm, figures, dissonance, chords,
        outer voices, counterpoint.
    seed : int
        The same corpus and seed give the same model.
    window_seconds, hop_seconds : float, optional
        Takes are cut into windows of this length (5), this far apart (1).

    Returns
    -------
    Model

    Examples
    --------
    >>> model = stilema.train("music21:bach/bwv25,palestrina/Benedictus_0")
    >>> model.save("two.stilema")
    """
    return fit_model(
        as_corpus(corpus, least_styles=1, or_values=True),
        method,
        background=background,
        without=without,
        seed=seed,
        window_seconds=window_seconds,
        hop_seconds=hop_seconds,
    )
