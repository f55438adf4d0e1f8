"""How often the works of each style use habits and patterns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stilema.habits.survey import HabitCounts
from stilema.learn.contrasts import RankTest
from stilema.learn.method import Labels, State
from stilema.patterns.bags import PER_NOTES, Bag, common_keys, count_matrix
from stilema.patterns.rates import shares_of
from stilema.patterns.viewpoints import Viewpoint
from stilema.patterns.words import are_sayable

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PATTERNS_PER_VIEWPOINT = 400


class PatternCounts(NamedTuple):
    """A corpus's commonest patterns that can be put into words.

    `counts` is pieces × `keys`, and `rates` (per thousand notes) is works × `keys`.
    """

    keys: np.ndarray
    counts: csr_array
    rates: csr_array

    @classmethod
    def of(
        cls, bags: Sequence[Bag], labels: Labels, viewpoints: Sequence[Viewpoint]
    ) -> PatternCounts:
        from scipy.sparse import csr_array

        keys = common_keys(bags, per_viewpoint=PATTERNS_PER_VIEWPOINT)
        keys = keys[are_sayable(keys, viewpoints)]
        counts, (work, _) = count_matrix(bags, keys), labels.works()
        shares = PER_NOTES / np.bincount(work, [bag.notes for bag in bags])[work]
        rates = csr_array((shares.astype(np.float32), (work, np.arange(len(work))))) @ counts
        return cls(keys, counts, rates)


@dataclass(frozen=True, eq=False)
class Usage:
    """The counts by work that a model keeps, so as to state rules.

    Attributes
    ----------
    using, above
        Styles × `keys`: how many works use each pattern, and how many exceed its mean rate.
    counts, chances
        Works × `habits`: how often each is done, and how often it could have been.
    style_of
        Each work's style.
    """

    habits: list[str]
    keys: np.ndarray
    using: np.ndarray
    above: np.ndarray
    counts: np.ndarray
    chances: np.ndarray
    style_of: np.ndarray

    @classmethod
    def of(cls, patterns: PatternCounts, habits: HabitCounts, labels: Labels) -> Usage:
        (_, style_of), rates = labels.works(), patterns.rates
        members = np.eye(labels.style_count)[:, style_of]
        usual = (members @ rates / members.sum(axis=1, keepdims=True)).mean(axis=0)
        is_above = rates.copy()
        is_above.data = rates.data > usual[rates.indices]
        by_work = labels.sum_by_work(habits.counts), labels.sum_by_work(habits.chances)
        counts = (members @ (rates > 0), members @ is_above, *by_work, style_of)
        compact = (c.astype(np.min_scalar_type(int(c.max(initial=0))), order="C") for c in counts)
        return cls([kind.name for kind in habits.kinds], patterns.keys, *compact)

    def state(self) -> State:
        arrays = {name: value for name, value in vars(self).items() if name != "habits"}
        return State(arrays, {"habits": self.habits})

    @classmethod
    def restore(cls, state: State) -> Usage:
        return cls(state.settings["habits"], **state.arrays)

    @property
    def works(self) -> np.ndarray:
        return np.bincount(self.style_of)

    def habit_shares(self, style: int) -> np.ndarray:
        """The style's works × habits: counts per chance."""
        own = self.style_of == style
        return shares_of(self.counts[own], self.chances[own])

    def pattern_grades(self, style: int, columns: np.ndarray) -> np.ndarray:
        """As many rows as the style has works: 0 for no use, 1 for some, and 2 above the mean."""
        work = np.arange(self.works[style])[:, None]
        uses, exceeds = work < self.using[style, columns], work < self.above[style, columns]
        return uses.astype(float) + exceeds


def against_rival(own: np.ndarray, rival: np.ndarray) -> RankTest:
    """The test of two tables of works × features, in which the first is style 0."""
    return RankTest(np.r_[own, rival], np.repeat([0, 1], [len(own), len(rival)]))
