"""The choice among the candidates and their ratios against someone else, in one judgement."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from stilema.attribution.background import Background, Profile
from stilema.attribution.choice import Choice
from stilema.attribution.likelihood_ratio import SURE_ALONE, SURE_AMONG
from stilema.attribution.prepared import PreparedScore, Weighing, centred
from stilema.attribution.verifier import Verifier
from stilema.learn.calibration import softmax
from stilema.learn.folds import inner_folds
from stilema.learn.method import ArrayLearner, Judgement, Labels, State, Unknown
from stilema.learn.verdict import ERROR_RATE, log_likelihood_ratios, someone_else_from
from stilema.patterns.bags import PER_NOTES, columns_in, count_matrix, rows_for

INNER_FOLDS = 4
# A verdict must not hang on the user's seed.
SEED = 0


@dataclass(frozen=True, eq=False)
class Alone(ArrayLearner):
    """The choice of a single candidate, with their `rates` of all the background's patterns.

    What speaks against them is what they lack, so those of their own works would not do.
    """

    background: Background
    rates: np.ndarray
    notes: np.ndarray
    confusion = np.zeros((1, 1), int)

    @classmethod
    def fit(cls, examples: Sequence[PreparedScore], background: Background) -> Alone:
        notes = np.array([sum(one.bag.notes for one in examples)])
        counts = count_matrix([one.bag for one in examples], background.vocabulary).sum(axis=0)
        return cls(background, (counts[:, None] * PER_NOTES / notes).astype(np.float16), notes)

    def logits(self, example: PreparedScore) -> np.ndarray:
        return np.zeros((1, 1))

    def weigh(self, example: PreparedScore) -> Weighing:
        rates = rows_for(example.bag.keys, self.background.vocabulary, self.rates)
        return Weighing(np.zeros_like(rates), rates, self.notes)


class HeldOutRatios(NamedTuple):
    """The log-`ratios` (pieces × candidates) of known pieces, and their `style`, or -1."""

    ratios: np.ndarray
    style: np.ndarray


@dataclass(frozen=True, eq=False)
class Attributor:
    """A `choice` among the candidates, and a `verifier` of each against everyone else.

    `make_held_out` gives `held_out`, which only reports need. `without_genre` is the reason given
    when no reference music is near.
    """

    choice: Choice | Alone
    verifier: Verifier
    make_held_out: Callable[[], HeldOutRatios]
    without_genre: Unknown = "no_reference"

    @classmethod
    def fit(
        cls,
        examples: Sequence[PreparedScore],
        labels: Labels,
        background: Background,
        others: Sequence[PreparedScore],
    ) -> Attributor:
        """`others` are the user's works by no candidate."""
        fold = inner_folds(labels, count=INNER_FOLDS, seed=SEED)
        known, strange = ([one.against(background) for one in each] for each in (examples, others))
        verifier = Verifier.fit(background, known, labels, fold, strange)
        choice = (
            Choice.fit(examples, labels, fold, background)
            if labels.style_count > 1
            else Alone.fit(examples, background)
        )
        return cls(choice, verifier, partial(_held_out, verifier, known, labels, fold, strange))

    @property
    def confusion(self) -> np.ndarray:
        return self.choice.confusion

    @property
    def background(self) -> Background:
        return self.verifier.background

    @cached_property
    def held_out(self) -> HeldOutRatios:
        return self.make_held_out()

    def judge(self, example: PreparedScore) -> Judgement:
        chances = softmax(self.choice.logits(example))
        familiar = np.ones(chances.shape[1], bool)
        ratios, missing = self.verifier.compare(example.against(self.background))
        # Without the genre, a piece can still be too unlike a candidate, but not like enough.
        if missing[0, ratios[0].argmax()] > 0.5 and ratios[0].max() > 0:
            samples = [
                Judgement(each, familiar, cannot_tell=self.without_genre) for each in chances
            ]
        else:
            chances, other = np.broadcast_to(chances, ratios.shape), someone_else_from(ratios)
            samples = [
                Judgement(each, familiar, someone_else=chance, log_ratios=own)
                for each, chance, own in zip(chances, other.tolist(), ratios, strict=True)
            ]
        threshold = SURE_ALONE if len(familiar) == 1 else SURE_AMONG
        return replace(
            samples[0], resampled=samples[1:], threshold=threshold, at_chance=self._is_at_chance
        )

    def weigh(self, example: PreparedScore) -> Weighing:
        """Among the candidates; or a single one against someone else, who is the background."""
        among = self.choice.weigh(example)
        if len(among.notes) > 1:
            return among
        background, bag, sides = self.background, example.bag, np.array([0.5, -0.5])
        by_pattern = np.zeros((len(bag.keys), 1))
        is_known = columns_in(background.vocabulary, bag.keys) >= 0
        by_pattern[is_known] = self.verifier.by_pattern(example.against(background))
        return Weighing(
            centred(by_pattern, log_likelihood_ratios(self.judge(example)), bag) * sides,
            np.c_[among.rates, rows_for(bag.keys, background.vocabulary, background.rates)],
            np.r_[among.notes, background.notes],
        )

    @cached_property
    def _is_at_chance(self) -> bool:
        """Whether a one-sided test fails to show that held-out accuracy beats guessing."""
        if np.count_nonzero(pieces := self.confusion.sum(axis=1)) < 2:
            return False
        chance, tested = 1 / len(pieces), pieces[pieces > 0]
        accuracy = np.mean(self.confusion.diagonal()[pieces > 0] / tested)
        error = np.sqrt(chance * (1 - chance) * np.mean(1 / tested) / len(tested))
        return bool(accuracy <= NormalDist(chance, error).inv_cdf(1 - ERROR_RATE))

    def states(self) -> dict[str, State]:
        parts = {name: getattr(self, name).state() for name in ("background", "choice", "verifier")}
        return parts | {"held_out": State(self.held_out._asdict(), {})}

    @classmethod
    def restore(cls, state: State) -> Attributor:
        background = Background.restore(state.within("background"))
        verifier = Verifier.restore(state.within("verifier"), background)
        kind = Choice if len(verifier.works) > 1 else Alone
        choice = kind.restore(state.within("choice"), background)
        return cls(choice, verifier, partial(HeldOutRatios, **state.arrays_in("held_out")))


def _held_out(
    verifier: Verifier,
    known: Sequence[Profile],
    labels: Labels,
    fold: np.ndarray,
    others: Sequence[Profile],
) -> HeldOutRatios:
    rows = np.flatnonzero(fold >= 0)
    cases = [*((known[row], 1 + fold[row]) for row in rows), *((one, 0) for one in others)]
    ratios = np.array([verifier.compare(one)[0][sample] for one, sample in cases], np.float32)
    style = np.r_[labels.style[rows], np.full(len(others), -1)]
    return HeldOutRatios(ratios.reshape(-1, labels.style_count), style)
