"""The committee's vote and the likeness to each candidate, joined in one judgement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stilema.attribution.background import Background
from stilema.attribution.likeness import Likeness
from stilema.attribution.patterns.bags import columns_in, common_keys
from stilema.attribution.vote import SEED, Example, Vote, Weighing
from stilema.learn.calibration import softmax
from stilema.learn.folds import inner_folds
from stilema.learn.method import Judgement, Labels, State
from stilema.learn.metrics import confusion_matrix
from stilema.learn.verdict import someone_else_odds, with_claims

INNER_FOLDS = 4
# The vote is learned from the candidates alone. Between so many pieces of each, its say in the
# choice grows from none to all.
VOTING_PIECES = (4, 32)
# Held-out accuracy must beat chance by a standard error for so many pieces, and by two at most.
PIECES_PER_ERROR = 15
# Without held-out pieces, a model guesses if a rival's piece has this log-ratio for a candidate.
ALIKE_RATIO = 1.0
# The background has too few trials beyond this log-ratio to say what a larger one is worth.
MOST_RATIO = 5.0


@dataclass(frozen=True, eq=False)
class Attributor:
    """The `vote` tells the candidates apart, and the `likeness` tells each from everyone else.

    `say` is the vote's share in the choice among them, and the rest is the likeness's.
    `shifts` are those of the vote's inner folds, and `confusion` counts their pieces.
    """

    vote: Vote
    likeness: Likeness
    say: float
    shifts: np.ndarray
    confusion: np.ndarray
    at_chance: bool

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        labels: Labels,
        background: Background,
        weights: np.ndarray,
    ) -> Attributor:
        fold = inner_folds(labels, count=INNER_FOLDS, seed=SEED)
        # What speaks against a single author is what they lack, so they need others' patterns.
        is_alone = labels.style_count == 1
        keys = background.vocabulary if is_alone else common_keys([one.bag for one in examples])
        vote, tested = Vote.fit(examples, labels, fold, keys)
        profiles = [example.against(background) for example in examples]
        likeness, ratios = Likeness.fit(background, weights, profiles, labels, fold)
        say = float(np.interp(np.median(np.bincount(labels.style)), VOTING_PIECES, (0, 1)))
        logits = say * tested.logits + (1 - say) * _caution(ratios) * ratios
        confusion = confusion_matrix(likeness.own_style, logits)
        if np.count_nonzero(confusion.sum(axis=1)) > 1:
            at_chance = _is_guesswork(confusion)
        else:
            ratios = np.array([likeness.compare(profile)[0, 0] for profile in profiles])
            is_rival = labels.style[:, None] != np.arange(labels.style_count)
            at_chance = bool((ratios[is_rival] > ALIKE_RATIO).any())
        return cls(vote, likeness, say, tested.shifts, confusion, at_chance)

    def judge(self, example: Example) -> Judgement:
        bag, voted = example.bag, self.vote.judge(example)
        claims = self.likeness.compare(example.against(self.likeness.background))
        columns = self.vote.learners.columns_of(bag.keys)
        shifts = np.tensordot(bag.profile * (columns >= 0), self._shifts.take(columns, axis=0), 1)
        shifts = np.r_[np.zeros((1, shifts.shape[1])), shifts]
        logits = self.say * (voted.details["logits"] + shifts)
        logits += (1 - self.say) * _caution(claims[:, 0]) * claims[:, 0]
        whole, *resampled = (
            with_claims(Judgement(probabilities, voted.familiar), claimed)
            for probabilities, claimed in zip(softmax(logits), claims, strict=True)
        )
        return replace(
            whole, atypical=voted.atypical, resampled=resampled, at_chance=self.at_chance
        )

    def weigh(self, example: Example) -> Weighing:
        """Among the candidates; or a single one against someone else, who is the background."""
        background, keys = self.likeness.background, example.bag.keys
        profile, voted = example.against(background), self.vote.weigh(example)
        columns = columns_in(background.vocabulary, keys)
        by_pattern = np.zeros_like(voted.by_pattern)
        by_pattern[columns >= 0] = self.likeness.pattern_evidence(profile)
        claims = self.likeness.compare(profile)[0]
        if len(self.confusion) > 1:
            share = (1 - self.say) * _caution(claims[0])
            return voted._replace(
                by_pattern=self.say * voted.by_pattern + share * by_pattern,
                by_transition=self.say * voted.by_transition,
                unplaced=self.say * voted.unplaced + share * (claims[0] - by_pattern.sum(axis=0)),
            )
        sides = np.array([0.5, -0.5])
        return Weighing(
            by_pattern * sides,
            np.zeros((len(example.contexts), 2)),
            (-np.log(someone_else_odds(claims)) - by_pattern.sum()) * sides,
            np.c_[voted.rates, background.rates[columns] * (columns >= 0)],
            np.r_[voted.notes, background.notes],
        )

    @cached_property
    def _shifts(self) -> np.ndarray:
        return self.shifts.astype(np.float32)

    def state(self) -> State:
        settings = {"say": self.say, "at_chance": self.at_chance}
        return State.nest(
            vote=self.vote.state(),
            likeness=self.likeness.state(),
            folds=State({"shifts": self.shifts, "confusion": self.confusion}, settings),
        )

    @classmethod
    def restore(cls, state: State) -> Attributor:
        folds, likeness = state.within("folds"), Likeness.restore(state.within("likeness"))
        vote = Vote.restore(state.within("vote"))
        return cls(vote, likeness, **{**folds.settings, **folds.arrays})


def _caution(ratios: np.ndarray) -> np.ndarray:
    """The factor that keeps the candidates' ratios, on the last axis, within what was measured."""
    return MOST_RATIO / np.maximum(np.abs(ratios).max(axis=-1, keepdims=True), MOST_RATIO)


def _is_guesswork(confusion: np.ndarray) -> bool:
    pieces = confusion.sum(axis=1)
    chance, tested = 1 / len(pieces), pieces[pieces > 0]
    accuracy = np.mean(confusion.diagonal()[pieces > 0] / tested)
    error = np.sqrt(chance * (1 - chance) * np.mean(1 / tested) / len(tested))
    return bool(accuracy <= chance + error * min(tested.sum() / PIECES_PER_ERROR, 2))
