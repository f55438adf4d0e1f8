"""How the works of each style use habits and patterns, and whether a difference could be chance.

The unit of every test is the work (a group's pieces in one style), since the movements of one
work are not independent witnesses. A habit's rates are ranked (Mann and Whitney's test). Patterns
are too many for that, so their test counts the works above the mean rate (Fisher's exact test).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stilema.habits.survey import Survey
from stilema.habits.voicing import MODAL
from stilema.learn.method import Labels, State
from stilema.learn.significance import fisher_by_style, mann_whitney
from stilema.music.score import Score
from stilema.parallel.spreading import map_files
from stilema.patterns.bags import PER_NOTES, Bag, columns_in, common_keys, count_matrix
from stilema.patterns.viewpoints import Viewpoint, viewpoint_of
from stilema.patterns.words import is_sayable
from stilema.theory.harmony import analyse

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SIGNIFICANT = 0.05
PATTERNS_PER_VIEWPOINT = 400


def works_of(labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's work, and each work's style."""
    works, work = np.unique(labels.group * labels.style_count + labels.style, return_inverse=True)
    return work, works % labels.style_count


class HabitCounts(NamedTuple):
    """Pieces or works × habits: how often each is done, and how often it could have been."""

    names: list[str]
    deeds: np.ndarray
    chances: np.ndarray
    is_modal: np.ndarray

    @classmethod
    def of(cls, scores: Sequence[Score]) -> HabitCounts:
        surveyed = map_files(cls._of_one, scores, "Counting habits", local=True)
        names, *columns = zip(*surveyed, strict=True)
        return cls(names[0], *map(np.array, columns))

    @classmethod
    def _of_one(cls, score: Score) -> HabitCounts:
        survey = Survey(analyse(score))
        deeds, chances = np.array([(len(habit.notes), habit.chances) for habit in survey.habits]).T
        names = [habit.name for habit in survey.habits]
        return cls(names, deeds, chances, np.array(survey.idiom == MODAL))


class PatternCounts(NamedTuple):
    """Pieces × `keys`: the `counts`. Works × `keys`: the `rates` per thousand notes."""

    keys: np.ndarray
    counts: csr_array
    rates: csr_array
    style_of: np.ndarray

    @classmethod
    def of(
        cls, bags: Sequence[Bag], labels: Labels, viewpoints: Sequence[Viewpoint]
    ) -> PatternCounts:
        from scipy.sparse import csr_array

        keys = common_keys(bags, per_viewpoint=PATTERNS_PER_VIEWPOINT)
        keys = keys[np.array(list(map(is_sayable, viewpoints)))[viewpoint_of(keys)]]
        counts = count_matrix(bags, keys)
        work, style_of = works_of(labels)
        shares = PER_NOTES / np.bincount(work, [bag.notes for bag in bags])[work]
        rates = csr_array((shares.astype(np.float32), (work, np.arange(len(work))))) @ counts
        return cls(keys, counts, rates, style_of)

    def by_style(self, values: np.ndarray) -> np.ndarray:
        """Styles × keys: the sum over works of `values`, which stand in for the nonzero rates."""
        sums = np.zeros((self.style_of.max() + 1, len(self.keys)))
        styles = self.style_of.repeat(np.diff(self.rates.indptr))
        np.add.at(sums, (styles, self.rates.indices), values.astype(float))
        return sums

    def means(self) -> np.ndarray:
        return self.by_style(self.rates.data) / np.bincount(self.style_of)[:, None]

    def using(self) -> np.ndarray:
        return self.by_style(self.rates.data > 0).astype(int)

    def above(self) -> np.ndarray:
        usual = self.means().mean(axis=0)
        return self.by_style(self.rates.data > usual[self.rates.indices]).astype(int)


@dataclass(frozen=True, eq=False)
class Usage:
    """What a model keeps, so as to state rules.

    Styles × `keys`: the works `using` each pattern, and those `above` its mean rate.
    Works × `habits`: the `deeds` and `chances`, as in `HabitCounts`.
    """

    habits: list[str]
    keys: np.ndarray
    using: np.ndarray
    above: np.ndarray
    deeds: np.ndarray
    chances: np.ndarray
    style_of: np.ndarray

    @classmethod
    def fit(
        cls,
        bags: Sequence[Bag],
        scores: Sequence[Score],
        labels: Labels,
        viewpoints: Sequence[Viewpoint],
    ) -> Usage:
        return cls.of(PatternCounts.of(bags, labels, viewpoints), HabitCounts.of(scores), labels)

    @classmethod
    def of(cls, patterns: PatternCounts, habits: HabitCounts, labels: Labels) -> Usage:
        work, style_of = works_of(labels)
        by_work = np.zeros((len(style_of), 2, len(habits.names)), int)
        np.add.at(by_work, work, np.stack([habits.deeds, habits.chances], axis=1))
        counts = (patterns.using(), patterns.above(), by_work[:, 0], by_work[:, 1], style_of)
        compact = (c.astype(np.min_scalar_type(c.max(initial=0)), order="C") for c in counts)
        return cls(habits.names, patterns.keys, *compact)

    def state(self) -> State:
        names = [name for name in self.__dataclass_fields__ if name != "habits"]
        return State({name: getattr(self, name) for name in names}, {"habits": self.habits})

    @classmethod
    def restore(cls, state: State) -> Usage:
        return cls(state.settings["habits"], **state.arrays)

    @cached_property
    def works(self) -> np.ndarray:
        return np.bincount(self.style_of)

    @cached_property
    def work_shares(self) -> np.ndarray:
        """Works × habits: deeds per chance."""
        return self.deeds / np.maximum(self.chances, 1)

    @cached_property
    def shares(self) -> np.ndarray:
        """Styles × habits: the mean over the works that had a chance."""
        return self.summed(self.work_shares) / np.maximum(self.summed(self.chances > 0), 1)

    def summed(self, by_work: np.ndarray) -> np.ndarray:
        return (self.style_of == np.arange(len(self.works))[:, None]) @ by_work.astype(float)

    def habit_p_values(self, style: int, rivals: Sequence[int]) -> np.ndarray:
        sides = (self.work_shares[np.isin(self.style_of, side)].T for side in (style, rivals))
        return np.array(list(map(mann_whitney, *sides)))

    def pattern_p_values(self, keys: np.ndarray, style: int, rival: int) -> np.ndarray:
        """The better of two tests, doubled, since the mean of all styles may lie beyond both."""
        columns = columns_in(self.keys, keys)
        sides = [style, rival]
        counts = (table[sides][:, columns].astype(int) for table in (self.using, self.above))
        p_values = np.minimum(*(fisher_by_style(hits, self.works[sides])[0] for hits in counts))
        return np.where(columns < 0, 1, np.minimum(2 * p_values, 1))


def beyond_chance(p_values: np.ndarray) -> np.ndarray:
    """Which findings stand if one in twenty of them may be false (Benjamini and Hochberg)."""
    ordered = np.sort(p_values)
    passing = ordered[ordered * len(ordered) <= SIGNIFICANT * np.arange(1, len(ordered) + 1)]
    return p_values <= passing.max(initial=-1)
