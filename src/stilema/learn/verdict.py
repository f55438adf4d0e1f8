"""From probabilities to a verdict that may be "unsure" or "unlike any"."""

from typing import Literal

import numpy as np

from stilema.learn.method import Judgement

Verdict = Literal["sure", "unsure", "unlike_any"]


def narrowed(judgement: Judgement, styles: np.ndarray) -> Judgement:
    """The judgement among the styles with these indices alone."""
    kept = np.maximum(judgement.probabilities[styles], np.finfo(np.float64).tiny)
    return Judgement(
        kept / kept.sum(), judgement.familiar[styles], judgement.ambiguous, judgement.details
    )


def verdict_of(judgement: Judgement, *, threshold: float) -> Verdict:
    """Sure when the likeliest style reaches `threshold` and the music resembles that style."""
    if not np.count_nonzero(judgement.familiar):
        return "unlike_any"
    best = judgement.probabilities.argmax()
    confident = judgement.probabilities[best] >= threshold and not judgement.ambiguous
    return "sure" if confident and judgement.familiar[best] else "unsure"
