"""From probabilities to a verdict that may be "unsure" or "unlike any"."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from stilema.errors import InputError
from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement

Verdict = Literal["sure", "unsure", "unlike_any"]
Interval = tuple[float, float]
Doubt = Literal[
    "copy", "unlike_any", "at_chance", "someone_else", "isolated", "atypical", "close", "unsteady"
]
_TINY = np.finfo(np.float64).tiny
# Beforehand, someone else is as likely as one candidate, and never less than this.
LEAST_PRIOR = 0.25
# The odds of a close neighbour, for a piece that is more like a style than all its own pieces are.
# They grow as it is more like the style than fewer of those.
NEIGHBOUR_ODDS = 0.03
# What takes their place where nobody of the style's kind is known, shared among the candidates.
# That is no evidence against a style, so these odds only grow towards even.
ISOLATED_ODDS = 0.5
# No verdict is sure when someone else is likelier than this. Under it fall fewer than one in
# twenty works by the background's composers, when they are absent from it and from the candidates.
MOST_SOMEONE_ELSE = 0.2
# Student's t for an 80% interval, by the number of parts that were left out in turn.
_REACH = {2: 3.08, 3: 1.89, 4: 1.64}


def check_probability(name: str, value: float) -> None:
    if not isinstance(value, Real):
        raise InputError(f"a {name} of {value!r} is no number; choose 0 to 1")
    if not 0 <= value <= 1:
        raise InputError(f"a {name} of {value:g} is no probability; choose 0 to 1")


def narrowed(judgement: Judgement, styles: np.ndarray) -> Judgement:
    """The judgement among the styles with these indices alone."""
    kept = np.maximum(judgement.probabilities[styles], _TINY)
    return with_claims(
        replace(
            judgement,
            probabilities=kept / kept.sum(),
            familiar=judgement.familiar[styles],
            resampled=[narrowed(sample, styles) for sample in judgement.resampled],
        ),
        None if judgement.claims is None else judgement.claims[:, styles],
    )


def with_claims(judgement: Judgement, claims: np.ndarray | None) -> Judgement:
    """The judgement with these claims, and the chance of someone else that they leave."""
    if claims is None:
        return judgement
    odds = someone_else_odds(claims)
    return replace(judgement, claims=claims, someone_else=odds / (1 + odds))


def someone_else_odds(claims: np.ndarray) -> float:
    """Those of a stranger such as the background holds, and of a neighbour whom it lacks."""
    ratios, typicality, isolation = claims
    prior = max(1 / (len(ratios) + 1), LEAST_PRIOR)
    stranger = prior / (1 - prior) / np.exp(ratios).mean()
    isolated = ISOLATED_ODDS * isolation / len(ratios)
    neighbour = np.maximum(NEIGHBOUR_ODDS / typicality, isolated / (isolated + typicality))
    return float(stranger + softmax(ratios) @ neighbour)


def pooled(judgements: Sequence[Judgement], sizes: Sequence[int]) -> Judgement:
    """One judgement on the parts of a work: the mean of their evidence, weighed by size.

    A sum would count five movements as five independent witnesses.
    """
    if len(judgements) == 1:
        return judgements[0]
    share = np.array(sizes) / sum(sizes)

    def mean(name: str) -> Any:
        values = [getattr(part, name) for part in judgements]
        return None if values[0] is None else np.average(values, axis=0, weights=share)

    logs = np.log(np.maximum([part.probabilities for part in judgements], _TINY))
    samples = zip(*(part.resampled for part in judgements), strict=True)
    whole = replace(
        judgements[0],
        probabilities=softmax(share @ logs),
        familiar=mean("familiar") >= 0.5,
        ambiguous=bool(mean("ambiguous") > 0.5),
        atypical=bool(mean("atypical") > 0.5),
        someone_else=mean("someone_else"),
        resampled=[pooled(parts, sizes) for parts in samples],
    )
    return with_claims(whole, mean("claims"))


def probability_intervals(judgement: Judgement) -> list[Interval]:
    """One for each style; none unless the classifier was resampled."""
    if len(judgement.resampled) not in _REACH:
        return []
    shares = np.array([sample.probabilities for sample in (judgement, *judgement.resampled)])
    others = shares @ (1 - np.eye(shares.shape[1]))
    return list(map(_jackknife, shares.T, others.T))


def someone_else_interval(judgement: Judgement) -> Interval | None:
    if len(judgement.resampled) not in _REACH:
        return None
    chance = np.array([sample.someone_else for sample in (judgement, *judgement.resampled)])
    return _jackknife(chance, 1 - chance)


def _jackknife(yes: np.ndarray, no: np.ndarray) -> Interval:
    """The 80% interval of the first of these odds, from the scatter of the others' logarithms."""
    whole, *parts = np.log(np.maximum(yes, _TINY)) - np.log(np.maximum(no, _TINY))
    reach = _REACH[len(parts)] * np.sqrt((len(parts) - 1) * np.var(parts))
    low, high = np.exp(-np.logaddexp(0, [reach - whole, -reach - whole])).tolist()
    return low, high


def doubt_of(judgement: Judgement, *, threshold: float) -> Doubt | None:
    """The first reason not to be sure, if there is any."""
    if not np.count_nonzero(judgement.familiar):
        return "unlike_any"
    if judgement.at_chance:
        return "at_chance"
    if judgement.claims is not None and (judgement.someone_else or 0) > MOST_SOMEONE_ELSE:
        in_company = with_claims(judgement, judgement.claims * [[1], [1], [0]]).someone_else or 0
        return "someone_else" if in_company > MOST_SOMEONE_ELSE else "isolated"
    best = judgement.probabilities.argmax()
    if judgement.atypical or not judgement.familiar[best]:
        return "atypical"
    if judgement.ambiguous or judgement.probabilities[best] < threshold:
        return "close"
    if any(sample.probabilities.argmax() != best for sample in judgement.resampled):
        return "unsteady"
    return None


def verdict_from(doubt: Doubt | None) -> Verdict:
    return "sure" if not doubt else "unlike_any" if doubt == "unlike_any" else "unsure"


def verdict_of(judgement: Judgement, *, threshold: float) -> Verdict:
    """Sure when the likeliest style reaches `threshold` and nothing else is in doubt."""
    return verdict_from(doubt_of(judgement, threshold=threshold))
