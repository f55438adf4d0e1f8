"""From probabilities to a verdict that may be "unsure" or "unlike any"."""

from dataclasses import replace
from numbers import Real
from typing import Literal

import numpy as np

from stilema.errors import InputError
from stilema.learn.method import Judgement

Verdict = Literal["sure", "unsure", "unlike_any"]


def check_probability(name: str, value: float) -> None:
    if not isinstance(value, Real):
        raise InputError(f"a {name} of {value!r} is no number; choose 0 to 1")
    if not 0 <= value <= 1:
        raise InputError(f"a {name} of {value:g} is no probability; choose 0 to 1")


def narrowed(judgement: Judgement, styles: np.ndarray) -> Judgement:
    """The judgement among the styles with these indices alone."""
    kept = np.maximum(judgement.probabilities[styles], np.finfo(np.float64).tiny)
    return replace(judgement, probabilities=kept / kept.sum(), familiar=judgement.familiar[styles])


def resembles_likeliest(judgement: Judgement) -> bool:
    return bool(judgement.familiar[judgement.probabilities.argmax()]) and not judgement.atypical


def verdict_of(judgement: Judgement, *, threshold: float) -> Verdict:
    """Sure when the likeliest style reaches `threshold` and the music resembles that style."""
    if not np.count_nonzero(judgement.familiar):
        return "unlike_any"
    confident = judgement.probabilities.max() >= threshold and not judgement.ambiguous
    return "sure" if confident and resembles_likeliest(judgement) else "unsure"
