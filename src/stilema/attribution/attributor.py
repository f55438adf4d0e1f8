"""The choice among the candidates and the likeness to each, joined in one judgement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stilema.attribution.background import Background
from stilema.attribution.choice import Choice
from stilema.attribution.likeness import Likeness
from stilema.attribution.patterns.bags import columns_in
from stilema.attribution.vote import SEED, Example, Weighing
from stilema.learn.calibration import softmax
from stilema.learn.folds import inner_folds
from stilema.learn.method import Judgement, Labels, State

INNER_FOLDS = 4
# Held-out accuracy must beat chance by a standard error for so many pieces, and by two at most.
PIECES_PER_ERROR = 15
# Without held-out pieces, a model guesses if a rival's piece has this log-ratio for a candidate.
ALIKE_RATIO = 1.0


@dataclass(frozen=True, eq=False)
class Attributor:
    """The `choice` tells the candidates apart, and the `likeness` tells each from everyone else."""

    choice: Choice
    likeness: Likeness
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
        profiles = [example.against(background) for example in examples]
        likeness, ratios = Likeness.fit(background, weights, profiles, labels, fold)
        choice = Choice.fit(examples, labels, fold, likeness, ratios)
        if np.count_nonzero((confusion := choice.confusion).sum(axis=1)) > 1:
            at_chance = _is_guesswork(confusion)
        else:
            ratios = np.array([likeness.compare(profile)[0, 0] for profile in profiles])
            is_rival = labels.style[:, None] != np.arange(labels.style_count)
            at_chance = bool((ratios[is_rival] > ALIKE_RATIO).any())
        return cls(choice, likeness, at_chance)

    @property
    def confusion(self) -> np.ndarray:
        return self.choice.confusion

    def judge(self, example: Example) -> Judgement:
        logits, voted = self.choice.logits(example), self.choice.vote.judge(example)
        claims = self.likeness.compare(example.against(self.likeness.background))
        whole, *resampled = (
            Judgement(probabilities, voted.familiar, someone_else=odds / (1 + odds))
            for probabilities, odds in zip(
                softmax(logits), map(someone_else_odds, claims), strict=True
            )
        )
        return replace(whole, resampled=resampled, at_chance=self.at_chance)

    def weigh(self, example: Example) -> Weighing:
        """Among the candidates; or a single one against someone else, who is the background."""
        voted = self.choice.weigh(example)
        if len(self.confusion) > 1:
            return voted
        background, keys = self.likeness.background, example.bag.keys
        profile = example.against(background)
        columns = columns_in(background.vocabulary, keys)
        by_pattern = np.zeros_like(voted.by_pattern)
        by_pattern[columns >= 0] = self.likeness.pattern_evidence(profile)
        claims = self.likeness.compare(profile)[0]
        sides = np.array([0.5, -0.5])
        return Weighing(
            by_pattern * sides,
            np.zeros((len(example.contexts), 2)),
            (-np.log(someone_else_odds(claims)) - by_pattern.sum()) * sides,
            np.c_[voted.rates, background.rates[columns] * (columns >= 0)],
            np.r_[voted.notes, background.notes],
        )

    def state(self) -> State:
        arrays, settings = self.choice.state()
        settings["folds"]["at_chance"] = self.at_chance
        likeness = State.nest(likeness=self.likeness.state())
        return State(arrays | likeness.arrays, settings | likeness.settings)

    @classmethod
    def restore(cls, state: State) -> Attributor:
        likeness = Likeness.restore(state.within("likeness"))
        return cls(Choice.restore(state, likeness), likeness, state.settings["folds"]["at_chance"])


def _is_guesswork(confusion: np.ndarray) -> bool:
    pieces = confusion.sum(axis=1)
    chance, tested = 1 / len(pieces), pieces[pieces > 0]
    accuracy = np.mean(confusion.diagonal()[pieces > 0] / tested)
    error = np.sqrt(chance * (1 - chance) * np.mean(1 / tested) / len(tested))
    return bool(accuracy <= chance + error * min(tested.sum() / PIECES_PER_ERROR, 2))


def someone_else_odds(claims: np.ndarray) -> float:
    """Those of a stranger such as the background holds, and of a neighbour whom it lacks."""
    ratios, typicality, isolation = claims
    prior = max(1 / (len(ratios) + 1), 0.25)
    stranger = prior / (1 - prior) / np.exp(ratios).mean()
    isolated = 0.5 * isolation / len(ratios)
    neighbour = np.maximum(0.03 / typicality, isolated / (isolated + typicality))
    return float(stranger + softmax(ratios) @ neighbour)
