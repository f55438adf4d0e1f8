"""The choice among the candidates and their ratios against someone else, in one judgement."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist

import numpy as np

from stilema.attribution.background import Background, Profile
from stilema.attribution.choice import Choice
from stilema.attribution.example import Example, Weighing, centred
from stilema.attribution.likelihood_ratio import SURE_ALONE, SURE_AMONG
from stilema.attribution.verifier import Verifier
from stilema.attribution.vote import Blend, Vote
from stilema.learn.calibration import softmax
from stilema.learn.folds import inner_folds
from stilema.learn.method import Judgement, Labels, State, Unknown
from stilema.learn.verdict import ERROR_RATE, log_likelihood_ratios, someone_else_from
from stilema.patterns.bags import PER_NOTES, columns_in, count_matrix, rows_for

INNER_FOLDS = 4
# A verdict must not hang on the user's seed.
SEED = 0


@dataclass(frozen=True, eq=False)
class Alone:
    """The choice of a single candidate, with their `rates` of all the background's patterns.

    What speaks against them is what they lack, so those of their own works would not do.
    """

    background: Background
    rates: np.ndarray
    notes: np.ndarray
    confusion = np.zeros((1, 1), int)

    @classmethod
    def fit(cls, examples: Sequence[Example], background: Background) -> Alone:
        notes = np.array([sum(one.bag.notes for one in examples)])
        counts = count_matrix([one.bag for one in examples], background.vocabulary).sum(axis=0)
        return cls(background, (counts[:, None] * PER_NOTES / notes).astype(np.float16), notes)

    def logits(self, example: Example) -> np.ndarray:
        return np.zeros((1, 1))

    def weigh(self, example: Example) -> Weighing:
        rates = rows_for(example.bag.keys, self.background.vocabulary, self.rates)
        return Weighing(np.zeros_like(rates), rates, self.notes)

    def state(self) -> State:
        return State({"rates": self.rates, "notes": self.notes}, {})


@dataclass(frozen=True, eq=False)
class Attributor:
    """The `choice` tells the candidates apart, and the `verifier` tells each from everyone else.

    Models of extractor version 1 have no verifier. `make_held_out` gives `held_out`, which only
    reports need.
    """

    choice: Choice | Alone | Blend | Vote
    verifier: Verifier | None
    make_held_out: Callable[[], State] | None = None

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        labels: Labels,
        background: Background,
        others: Sequence[Example],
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
    def confusion(self) -> np.ndarray | None:
        return self.choice.confusion

    @cached_property
    def held_out(self) -> State:
        """The log-`ratios` (pieces × candidates) of known pieces, and their `style`, or -1."""
        if self.make_held_out:
            return self.make_held_out()
        styles = len(self.verifier.works) if self.verifier else 0
        return State({"ratios": np.zeros((0, styles)), "style": np.zeros(0, int)}, {})

    def judge(self, example: Example) -> Judgement:
        chances = softmax(self.choice.logits(example))
        familiar = np.ones(chances.shape[1], bool)
        if not self.verifier:
            return Judgement(chances[0], familiar, cannot_tell="outdated")
        ratios, missing = self.verifier.compare(example.against(self.verifier.background))
        # Without the genre, a piece can still be too unlike a candidate, but not like enough.
        if missing[0, ratios[0].argmax()] > 0.5 and ratios[0].max() > 0:
            unknown: Unknown = "outdated" if isinstance(self.choice, Blend) else "no_reference"
            samples = [Judgement(each, familiar, cannot_tell=unknown) for each in chances]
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

    def weigh(self, example: Example) -> Weighing:
        """Among the candidates; or a single one against someone else, who is the background."""
        among = self.choice.weigh(example)
        if len(among.notes) > 1 or not self.verifier:
            return among
        background, bag, sides = self.verifier.background, example.bag, np.array([0.5, -0.5])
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
        if self.confusion is None or np.count_nonzero(pieces := self.confusion.sum(axis=1)) < 2:
            return False
        chance, tested = 1 / len(pieces), pieces[pieces > 0]
        accuracy = np.mean(self.confusion.diagonal()[pieces > 0] / tested)
        error = np.sqrt(chance * (1 - chance) * np.mean(1 / tested) / len(tested))
        return bool(accuracy <= NormalDist(chance, error).inv_cdf(1 - ERROR_RATE))

    def state(self) -> State:
        if not self.verifier or isinstance(self.choice, Blend):
            return self.choice.state()
        return State.nest(
            background=self.verifier.background.state(),
            choice=self.choice.state(),
            verifier=self.verifier.state(),
            held_out=self.held_out,
        )

    @classmethod
    def restore(cls, state: State, extractor_version: int) -> Attributor:
        if extractor_version == 1:
            return cls(Vote(state), None)
        if extractor_version < 4:
            blend, known = Blend(state), state.within("likeness").within("candidates")
            return cls(blend, Verifier.from_format_2(known, blend.background))
        background = Background.restore(state.within("background"))
        verifier = Verifier.restore(state.within("verifier"), background)
        choice = (
            Choice.restore(state.within("choice"), background)
            if len(verifier.works) > 1
            else Alone(background, **state.within("choice").arrays)
        )
        return cls(choice, verifier, partial(state.within, "held_out"))


def _held_out(
    verifier: Verifier,
    known: Sequence[Profile],
    labels: Labels,
    fold: np.ndarray,
    others: Sequence[Profile],
) -> State:
    rows = np.flatnonzero(fold >= 0)
    cases = [*((known[row], 1 + fold[row]) for row in rows), *((one, 0) for one in others)]
    ratios = np.array([verifier.compare(one)[0][sample] for one, sample in cases], np.float32)
    style = np.r_[labels.style[rows], np.full(len(others), -1)]
    return State({"ratios": ratios.reshape(-1, labels.style_count), "style": style}, {})
