"""Which style is being played now?"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from stilema.errors import InputError
from stilema.learn.verdict import check_probability
from stilema.learn.windows.classifier import WindowClassifier
from stilema.learn.windows.method import WindowMethod
from stilema.learn.windows.recognizer import Recognizer
from stilema.models.model import Model, load_model
from stilema.models.verdict import candidates


def recognizer(
    model: Model | str | Path,
    *,
    styles: Sequence[str] | None = None,
    window_seconds: float | None = None,
    threshold: float | None = None,
    steady: bool = True,
) -> Recognizer:
    """A live recognizer, for a program that keeps its own clock.

    Parameters
    ----------
    model : Model, str or Path
        A model of performances or recordings.
    styles : list of str, optional
        Only these candidates.
    window_seconds : float, optional
        Refused unless it is the window that the model was trained with.
    threshold : float, optional
        The probability from which it is sure; by default the model's own.
    steady : bool
        If false, each decision rests on its own window alone.

    Returns
    -------
    Recognizer
        `feed` it MIDI messages or blocks of samples, and ask it to `decide`. Times are in seconds.

    Examples
    --------
    >>> live = stilema.recognizer("drums")
    >>> live.feed(0.5, [0x99, 38, 100])
    >>> live.decide(9.0).state
    'silence'
    """
    model = load_model(model)
    method, classifier = window_parts(model)
    if threshold is not None:
        check_probability("threshold", threshold)
    return method.recognizer(
        classifier,
        model.styles,
        chosen=candidates(model, styles),
        window_seconds=window_seconds,
        threshold=threshold,
        steady=steady,
    )


def window_parts(model: Model) -> tuple[WindowMethod, WindowClassifier]:
    """The method and the classifier of a model of performances."""
    if isinstance(model.method, WindowMethod) and isinstance(model.classifier, WindowClassifier):
        return model.method, model.classifier
    raise InputError("this model judges scores, not playing; train one on MIDI takes, or try drums")
