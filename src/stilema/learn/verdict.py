"""From a judgement to one table of shares, and to a verdict that may be "unsure" or "unlike any".

The table has a row for each style and a last one for someone else, and sums to 1.
"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Literal

import numpy as np

from stilema.errors import InputError
from stilema.learn.calibration import softmax
from stilema.learn.method import Judgement, Unknown

Verdict = Literal["sure", "unsure", "unlike_any"]
Interval = tuple[float, float]
Doubt = Literal["copy", "unlike_any", "at_chance", "someone_else", "atypical", "close"] | Unknown
# Beforehand, someone else is as likely as any one style, and never less than this.
LEAST_PRIOR = 0.25
# The share of sure verdicts that may be wrong.
ERROR_RATE = 0.05
# No trials can tell a smaller chance from none.
LEAST_CHANCE = 1e-6
_TINY = np.finfo(np.float64).tiny
# Student's t for an 80% interval, by the number of parts that were left out in turn.
_T_QUANTILE = {2: 3.08, 3: 1.89, 4: 1.64}


def check_probability(name: str, value: float) -> None:
    if not isinstance(value, Real):
        raise InputError(f"a {name} of {value!r} is no number; choose 0 to 1")
    if not 0 <= value <= 1:
        raise InputError(f"a {name} of {value:g} is no probability; choose 0 to 1")


def someone_else_prior(styles: int) -> float:
    return max(1 / (styles + 1), LEAST_PRIOR)


def someone_else_from(log_ratios: np.ndarray) -> np.ndarray:
    """Bayes's rule, for the styles' log-likelihood ratios on the last axis."""
    prior = someone_else_prior(log_ratios.shape[-1])
    return prior / (prior + (1 - prior) * np.exp(log_ratios).mean(axis=-1))


def shares(judgement: Judgement) -> np.ndarray:
    """The table. Someone else keeps their prior where the classifier cannot tell."""
    other = judgement.someone_else
    if other is None:
        other = someone_else_prior(len(judgement.probabilities)) if judgement.cannot_tell else 0
    return np.append(judgement.probabilities * (1 - other), other)


def log_likelihood_ratios(judgement: Judgement) -> np.ndarray:
    """For each style, the natural logarithm of what moved its prior odds against someone else."""
    if judgement.log_ratios is not None:
        return judgement.log_ratios
    logs, styles = np.log(np.maximum(shares(judgement), LEAST_CHANCE)), len(judgement.probabilities)
    prior = someone_else_prior(styles)
    return logs[:-1] - logs[-1] - np.log((1 - prior) / styles / prior)


def narrowed(judgement: Judgement, styles: np.ndarray) -> Judgement:
    """The judgement among the styles with these indices. The others' shares go to someone else."""
    if len(styles) == len(judgement.probabilities):
        return judgement
    kept = np.maximum(judgement.probabilities[styles], _TINY)
    return replace(
        judgement,
        probabilities=kept / kept.sum(),
        familiar=judgement.familiar[styles],
        someone_else=float(np.delete(shares(judgement), styles).sum().clip(max=1)),
        log_ratios=log_likelihood_ratios(judgement)[styles],
        resampled=[narrowed(sample, styles) for sample in judgement.resampled],
    )


def pooled(judgements: Sequence[Judgement], sizes: Sequence[int]) -> Judgement:
    """One judgement on the parts of a work: the mean of their evidence, weighed by size.

    A sum would count five movements as five independent witnesses.
    """
    if len(judgements) == 1:
        return judgements[0]
    weight = np.array(sizes) / sum(sizes)
    logs = np.log(np.maximum([part.probabilities for part in judgements], _TINY))
    ratios = weight @ [log_likelihood_ratios(part) for part in judgements]
    is_told = weight @ [part.someone_else is not None for part in judgements] > 0.5
    unknown = next((part.cannot_tell for part in judgements if part.cannot_tell), None)
    samples = zip(*(part.resampled for part in judgements), strict=True)
    return replace(
        judgements[0],
        probabilities=softmax(weight @ logs),
        familiar=weight @ [part.familiar for part in judgements] >= 0.5,
        ambiguous=bool(weight @ [part.ambiguous for part in judgements] > 0.5),
        someone_else=float(someone_else_from(ratios)) if is_told else None,
        log_ratios=ratios if is_told else None,
        cannot_tell=None if is_told else unknown,
        resampled=[pooled(parts, sizes) for parts in samples],
    )


def probability_intervals(judgement: Judgement) -> list[Interval]:
    """One for each style; none unless the classifier was resampled."""
    return _intervals([sample.probabilities for sample in (judgement, *judgement.resampled)])


def share_intervals(judgement: Judgement) -> list[Interval]:
    """One for each row of the table; none unless the classifier was resampled."""
    return _intervals([shares(sample) for sample in (judgement, *judgement.resampled)])


def _intervals(samples: Sequence[np.ndarray]) -> list[Interval]:
    """80% jackknife intervals of the first sample, from the scatter of the others' log-odds."""
    if (parts := len(samples) - 1) not in _T_QUANTILE:
        return []
    yes = np.array(samples)
    no = yes @ (1 - np.eye(yes.shape[1]))
    odds = np.log(np.maximum(yes, _TINY)) - np.log(np.maximum(no, _TINY))
    margin = _T_QUANTILE[parts] * np.sqrt((parts - 1) * odds[1:].var(axis=0))
    low, high = np.exp(-np.logaddexp(0, [margin - odds[0], -margin - odds[0]])).tolist()
    return list(zip(low, high, strict=True))


def doubt_of(judgement: Judgement, *, threshold: float) -> Doubt | None:
    """The first reason not to be sure, if there is any."""
    table, best = shares(judgement), judgement.probabilities.argmax()
    if table[-1] >= 1 - ERROR_RATE or not np.count_nonzero(judgement.familiar):
        return "unlike_any"
    if judgement.at_chance:
        return "at_chance"
    if judgement.cannot_tell:
        return judgement.cannot_tell
    if table[best] < threshold:
        return "someone_else" if 2 * table[-1] > 1 - table[best] else "close"
    if not judgement.familiar[best]:
        return "atypical"
    return "close" if judgement.ambiguous else None


def verdict_from(doubt: Doubt | None) -> Verdict:
    return "sure" if not doubt else "unlike_any" if doubt == "unlike_any" else "unsure"


def verdict_of(judgement: Judgement, *, threshold: float) -> Verdict:
    """Sure when a style's share of the table reaches `threshold` and nothing else is in doubt."""
    return verdict_from(doubt_of(judgement, threshold=threshold))
