"""Which style is being played now?"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from stilema.errors import InputError
from stilema.learn.verdict import check_probability
from stilema.models.kinds import KINDS
from stilema.models.model import Model, load_model
from stilema.models.verdict import candidates
from stilema.windows.method import WindowMethod, check_seconds
from stilema.windows.recognizer import Following, Recognizer

REST_SECONDS_RANGE = (0.25, 3600)


def recognizer(
    model: Model | str | Path,
    *,
    styles: Sequence[str] | None = None,
    window_seconds: float | None = None,
    threshold: float | None = None,
    rest_seconds: float | None = None,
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
        The cue moves to a style that is this probable (0.9): 0.5 is bold, and 0.99 cautious.
    rest_seconds : float, optional
        A stop this long is silence; by default a little more than the takes' longest rests.
    steady : bool
        If false there is no tracker: each decision is that of its own window, as in a file.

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
    if not KINDS[model.kind].is_played:
        raise InputError(
            "this model judges scores, not playing; train one on MIDI takes, or try drums"
        )
    if window_seconds not in (None, own := cast(WindowMethod, model.method).window_seconds):
        raise InputError(
            f"this model was trained on windows of {own:g} s and would err on others; "
            f"leave out --window, or train it with --window {window_seconds:g}"
        )
    settings = checked(Following(threshold, rest_seconds, steady))
    knobs = model.regressor.knobs() if model.regressor else None
    return Recognizer(model.classifier, model.styles, candidates(model, styles), settings, knobs)


def checked(settings: Following) -> Following:
    if settings.threshold is not None:
        check_probability("threshold", settings.threshold)
    if settings.rest_seconds is not None:
        check_seconds("rest", settings.rest_seconds, REST_SECONDS_RANGE)
    return settings
