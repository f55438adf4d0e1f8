"""Which of the candidates wrote a piece, supposing that one of them did."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.attribution.likeness import Likeness
from stilema.attribution.patterns.bags import columns_in, common_keys
from stilema.attribution.vote import Example, Vote, Weighing
from stilema.learn.method import Labels, State
from stilema.learn.metrics import confusion_matrix

# The vote is learned from the candidates alone. Between so many pieces of each, its say in the
# choice grows from none to all.
VOTING_PIECES = (4, 32)
# The background has too few trials beyond this log-ratio to say what a larger one is worth.
MOST_RATIO = 5.0


@dataclass(frozen=True, eq=False)
class Choice:
    """A blend of the `vote`, whose share is `say`, and of the `likeness` to each candidate.

    `shifts` are those of the vote's inner folds, and `confusion` counts their pieces.
    """

    vote: Vote
    likeness: Likeness
    say: float
    shifts: np.ndarray
    confusion: np.ndarray

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        labels: Labels,
        fold: np.ndarray,
        likeness: Likeness,
        ratios: np.ndarray,
    ) -> Choice:
        """`fold` is each piece's inner fold, and `ratios` are the likeness's on those held out."""
        # What speaks against a single author is what they lack, so they need others' patterns.
        is_alone, bags = labels.style_count == 1, [one.bag for one in examples]
        keys = likeness.background.vocabulary if is_alone else common_keys(bags)
        vote, tested = Vote.fit(examples, labels, fold, keys)
        say = float(np.interp(np.median(np.bincount(labels.style)), VOTING_PIECES, (0, 1)))
        logits = say * tested.logits + (1 - say) * _caution(ratios) * ratios
        confusion = confusion_matrix(labels.style[fold >= 0], logits)
        return cls(vote, likeness, say, tested.shifts, confusion)

    def logits(self, example: Example) -> np.ndarray:
        """Samples × candidates: from all the works, and then from all but each inner fold."""
        bag, voted = example.bag, self.vote.judge(example)
        ratios = self.likeness.compare(example.against(self.likeness.background))[:, 0]
        columns = self.vote.learners.columns_of(bag.keys)
        shifts = np.tensordot(bag.profile * (columns >= 0), self._shifts.take(columns, axis=0), 1)
        shifts = np.r_[np.zeros((1, shifts.shape[1])), shifts]
        logits = self.say * (voted.details["logits"] + shifts)
        return logits + (1 - self.say) * _caution(ratios) * ratios

    def weigh(self, example: Example) -> Weighing:
        background, keys = self.likeness.background, example.bag.keys
        profile, voted = example.against(background), self.vote.weigh(example)
        by_pattern = np.zeros_like(voted.by_pattern)
        known = columns_in(background.vocabulary, keys) >= 0
        by_pattern[known] = self.likeness.pattern_evidence(profile)
        ratios = self.likeness.compare(profile)[0, 0]
        share = (1 - self.say) * _caution(ratios)
        return voted._replace(
            by_pattern=self.say * voted.by_pattern + share * by_pattern,
            by_transition=self.say * voted.by_transition,
            unplaced=self.say * voted.unplaced + share * (ratios - by_pattern.sum(axis=0)),
        )

    @cached_property
    def _shifts(self) -> np.ndarray:
        return self.shifts.astype(np.float32)

    def state(self) -> State:
        """The parts `vote` and `folds`, to be laid beside the model's others."""
        folds = State({"shifts": self.shifts, "confusion": self.confusion}, {"say": self.say})
        return State.nest(vote=self.vote.state(), folds=folds)

    @classmethod
    def restore(cls, state: State, likeness: Likeness) -> Choice:
        folds = state.within("folds")
        return cls(
            Vote.restore(state.within("vote")), likeness, folds.settings["say"], **folds.arrays
        )


def _caution(ratios: np.ndarray) -> np.ndarray:
    """The factor that keeps the candidates' ratios, on the last axis, within what was measured."""
    return MOST_RATIO / np.maximum(np.abs(ratios).max(axis=-1, keepdims=True), MOST_RATIO)
