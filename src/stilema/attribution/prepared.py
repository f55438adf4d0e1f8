"""A score as the default method reads it, and a verdict on it taken apart by pattern."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.attribution.background import Background, Profile
from stilema.experts.contexts import Contexts, contexts_of
from stilema.music.score import Score
from stilema.patterns.bags import Bag
from stilema.theory.harmony import analyse


@dataclass(frozen=True, eq=False)
class PreparedScore:
    """A score with the bag of its patterns."""

    score: Score
    bag: Bag
    _profiles: dict[Background, Profile] = field(default_factory=dict)

    def against(self, background: Background) -> Profile:
        """Kept, since every fold of a cross-validation asks for it."""
        if background not in self._profiles:
            self._profiles[background] = background.profile(self.bag)
        return self._profiles[background]

    @cached_property
    def contexts(self) -> Contexts:
        """For the harmonic experts, which a cross-validation never asks."""
        return contexts_of(analyse(self.score))


class Weighing(NamedTuple):
    """A verdict taken apart by pattern, with a column for every style.

    `by_pattern`, which sums to the verdict's log-scores, and `rates` (per thousand of the training
    `notes`) have a row for each of the bag's keys.
    """

    by_pattern: np.ndarray
    rates: np.ndarray
    notes: np.ndarray


def centred(by_pattern: np.ndarray, total: np.ndarray, bag: Bag) -> np.ndarray:
    """Evidence (the bag's keys × styles) that sums to `total`.

    What the weights leave over says how much of a style is to be expected of any music, so every
    occurrence of a pattern takes an equal share of it.
    """
    return by_pattern + np.outer(bag.counts / bag.counts.sum(), total - by_pattern.sum(axis=0))
