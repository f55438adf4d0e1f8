"""Which of the candidates: pattern learners and the harmonic experts, weighed on held-out music."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from stilema.attribution.background import Background, Profile
from stilema.attribution.contexts import Contexts
from stilema.attribution.experts import Experts, Training
from stilema.attribution.held_out import held_out_likelihoods
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.learners import HeldOut, Learners, fit_learners
from stilema.learn.calibration import Calibration, softmax
from stilema.learn.familiarity import Familiarity
from stilema.learn.method import Judgement, Labels, State
from stilema.music.score import Score

RIDGE = 0
# The experts vote in the paper's quick two-layer form. Rules and harmony use the full one.
VOTING_EXPERTS = Training(hidden=0, epochs=8, decay=3.0, most_beats=400, harmonizes=False)
# The say of the ridge, the logistic regression, the counts and the experts before any evidence.
SHARES = np.array([0.5, 1.0, 0.25, 0.1])
PULL_TO_SHARES = 2.0
# Of normally scattered pieces, one in twenty lies further below its style than this.
USUAL_DEVIATIONS = 1.645
FAMILIAR_DEVIATIONS = 3.3
# Nothing was calibrated on music with much fewer distinct patterns than a stretch has.
LEAST_VARIETY = 0.7
# A verdict must not hang on the user's seed, so all that bears on one is drawn from this.
SEED = 0


@dataclass(frozen=True, eq=False)
class Example:
    score: Score
    bag: Bag
    contexts: Contexts
    _profiles: dict[Background, Profile] = field(default_factory=dict)

    def against(self, background: Background) -> Profile:
        """Kept, since every fold of a cross-validation asks for it."""
        if background not in self._profiles:
            self._profiles[background] = background.profile(self.bag)
        return self._profiles[background]


class Tested(NamedTuple):
    """What the inner folds showed: the `logits` of their pieces, and each fold's own weights.

    `shifts` is patterns × folds × styles: how far those lie from the mean of all folds'.
    """

    logits: np.ndarray
    shifts: np.ndarray


class Weighing(NamedTuple):
    """A verdict's log-scores taken apart. The last axis of each is the style.

    `by_pattern` and `rates` (per thousand of the training `notes`) have a row for each of the
    bag's keys, and `by_transition` one for each harmonic context.
    """

    by_pattern: np.ndarray
    by_transition: np.ndarray
    unplaced: np.ndarray
    rates: np.ndarray
    notes: np.ndarray


@dataclass(frozen=True, eq=False)
class Vote:
    """`short` is calibrated on stretches and `long` on whole pieces, of these usual `lengths`.

    `familiar` bounds how little of a piece a style may know; `usual`, how weakly it may claim it;
    and `least_patterns`, how little variety it may have for a sure verdict.
    """

    learners: Learners
    voting_experts: Experts
    short: Calibration
    long: Calibration
    lengths: Sequence[float]
    least_patterns: float
    familiar: Familiarity
    usual: Familiarity

    @classmethod
    def fit(
        cls, examples: Sequence[Example], labels: Labels, fold: np.ndarray, vocabulary: np.ndarray
    ) -> tuple[Vote, Tested]:
        """`fold` is each piece's inner fold."""
        bags, contexts = [one.bag for one in examples], [one.contexts for one in examples]
        fitted = fit_learners(bags, labels, fold, vocabulary, seed=SEED)
        learners, pieces, stretches, coverage, by_fold = fitted
        harmonic = held_out_likelihoods(contexts, labels, VOTING_EXPERTS, seed=SEED)

        def calibrated(cases: HeldOut) -> tuple[Calibration, np.ndarray]:
            votes = np.hstack([cases.scores, harmonic.means(cases.piece)[:, None]])
            calibration = Calibration.fit(
                votes, labels.style[cases.piece], shares=SHARES, pull_to_equal=PULL_TO_SHARES
            )
            return calibration, calibration.logits(votes)

        (short, _), (long, logits) = calibrated(stretches), calibrated(pieces)
        truth, notes = labels.style[pieces.piece], np.array([bag.notes for bag in bags])
        stretch_count = sum(len(bag.stretch_sizes) for bag in bags)
        stretch_notes = float(notes.sum() / stretch_count)
        tested_notes = notes[pieces.piece]
        # The ridge aims at a fixed score for its own style, whatever the rivals get.
        claims = pieces.scores[:, RIDGE]
        vote = cls(
            learners,
            Experts.fit(contexts, labels, VOTING_EXPERTS, seed=SEED),
            short,
            long,
            [stretch_notes, max(float(np.median(notes)), stretch_notes + 1)],
            LEAST_VARIETY * sum(len(bag.stretch_rows) for bag in bags) / stretch_count,
            Familiarity.fit(coverage, truth, tested_notes, deviations=FAMILIAR_DEVIATIONS),
            Familiarity.fit(claims, truth, tested_notes, deviations=USUAL_DEVIATIONS),
        )
        weights = np.tensordot(long.scale[:-1].astype(np.float32), by_fold, 1)
        shifts = weights - weights.sum(axis=1, keepdims=True) / max(weights.shape[1], 1)
        return vote, Tested(logits, shifts.astype(np.float16))

    def judge(self, example: Example) -> Judgement:
        """Its `details` hold the `logits`."""
        bag = example.bag
        scores, coverage = self.learners.predict(bag)
        harmonic = self.voting_experts.predict(example.contexts).log_likelihood.mean(axis=0)
        logits = self.calibration(bag.notes).logits(np.r_[scores, harmonic[None]])
        usual = self.usual.accepts(scores[RIDGE], bag.notes)
        familiar = self.familiar.accepts(coverage, bag.notes)
        trusted = usual[logits.argmax()] and len(bag.keys) >= self.least_patterns
        return Judgement(
            softmax(logits), familiar, details={"logits": logits}, atypical=not trusted
        )

    def calibration(self, notes: int) -> Calibration:
        way = np.interp(np.log(notes), np.log(self.lengths), [0, 1])
        # Below a stretch, nothing was measured: claim less.
        caution = min(notes / self.lengths[0], 1) ** 0.25
        return Calibration(
            caution * ((1 - way) * self.short.scale + way * self.long.scale),
            caution * ((1 - way) * self.short.bias + way * self.long.bias),
        )

    def weigh(self, example: Example) -> Weighing:
        bag, contexts, learners = example.bag, example.contexts, self.learners
        columns, calibration = learners.columns_of(bag.keys), self.calibration(bag.notes)
        # The ridge's offsets only say what an average pattern is worth, so all patterns share them.
        weights = learners.weights[columns] + learners.offsets / bag.profile.sum()
        harmonic = self.voting_experts.predict(contexts).log_likelihood
        return Weighing(
            calibration.scale[:-1] @ weights * bag.profile[:, None],
            calibration.scale[-1] * harmonic / len(contexts),
            calibration.bias,
            learners.rates[columns].astype(float) * (columns >= 0)[:, None],
            learners.notes,
        )

    def state(self) -> State:
        return State.nest(
            voices=self.learners.state(),  # Their name in stored models.
            voting_experts=self.voting_experts.state(with_tallies=False),
            short=self.short.state(),
            long=self.long.state(),
            lengths=State({}, {"notes": self.lengths, "least_patterns": self.least_patterns}),
            familiar=self.familiar.state(),
            usual=self.usual.state(),
        )

    @classmethod
    def restore(cls, state: State) -> Vote:
        return cls(
            Learners.restore(state.within("voices")),
            Experts.restore(state.within("voting_experts")),
            Calibration.restore(state.within("short")),
            Calibration.restore(state.within("long")),
            state.settings["lengths"]["notes"],
            state.settings["lengths"]["least_patterns"],
            Familiarity.restore(state.within("familiar")),
            Familiarity.restore(state.within("usual")),
        )
