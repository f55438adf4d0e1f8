"""The weight of the evidence for one style: in words, and among cases whose answer is known."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from stilema.evidence import shown_name
from stilema.results import probability

# From the European Network of Forensic Science Institutes, "Guideline for Evaluative Reporting in
# Forensic Science" (2015): each word, and the ratio up to which it holds.
VERBAL_SCALE = {"no": 2, "weak": 10, "moderate": 100, "moderately strong": 1000, "strong": 10_000}


@dataclass(frozen=True)
class Weight:
    """A piece's `log10_ratio` for a style against someone else.

    The other fields hold the same for the style's own held-out works, for the user's works by
    others, and for both kinds of work in the trials on the background's composers.
    """

    style: str
    log10_ratio: float
    own: np.ndarray = field(compare=False, repr=False)
    others: np.ndarray = field(compare=False, repr=False)
    own_in_trials: np.ndarray = field(compare=False, repr=False)
    others_in_trials: np.ndarray = field(compare=False, repr=False)

    @property
    def support(self) -> str:
        limits = list(VERBAL_SCALE.values())[:-1]
        return list(VERBAL_SCALE)[bisect_left(limits, 10 ** abs(self.log10_ratio))]

    @property
    def error_rate(self) -> float:
        """How often the trials gave evidence this strong for the wrong side."""
        if self.log10_ratio > 0:
            return float(np.mean(self.others_in_trials >= self.log10_ratio))
        return float(np.mean(self.own_in_trials <= self.log10_ratio))

    @property
    def words(self) -> str:
        name, factor = shown_name(self.style), float(f"{10 ** abs(self.log10_ratio):.2g}")
        favoured, other, misled = name, "someone else", "other composers' works got as much"
        if self.log10_ratio <= 0:
            favoured, other, misled = (
                other,
                name,
                "candidates' own works got as much against them",
            )
        return (
            f"These notes are {factor:,g} times as likely from {favoured} as from {other}: "
            f"{self.support} support, on the scale of forensic science (ENFSI). In held-out "
            f"trials, {probability(self.error_rate)} of {misled}."
        )
