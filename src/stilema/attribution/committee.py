"""Our default for scores: pattern learners and the harmonic experts, weighed on held-out music."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from stilema.attribution.contexts import Contexts, contexts_of
from stilema.attribution.experts import Experts, Training
from stilema.attribution.held_out import held_out_likelihoods
from stilema.attribution.patterns.bags import Bag
from stilema.attribution.patterns.learners import HeldOut, Learners, fit_learners
from stilema.attribution.patterns.viewpoints import Occurrences, Viewpoint, default_viewpoints
from stilema.evidence import BarPlaces, Evidence
from stilema.learn.calibration import Calibration, softmax
from stilema.learn.familiarity import Familiarity
from stilema.learn.folds import inner_folds
from stilema.learn.method import Judgement, Labels, State
from stilema.music.score import Score
from stilema.parallel.threads import one_thread
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.weights import networks_digest

INNER_FOLDS = 4
RIDGE = 0
# The experts vote in the paper's quick two-layer form. Rules and harmony use the full one.
VOTING_EXPERTS = Training(hidden=0, epochs=8, decay=3.0, most_beats=400, harmonizes=False)
# The say of the ridge, the logistic regression, the counts and the experts before any evidence.
SHARES = np.array([0.5, 1.0, 0.25, 0.1])
PULL_TO_SHARES = 2.0
USUAL_DEVIATIONS = 1.7
FAMILIAR_DEVIATIONS = 3.3
# Nothing was calibrated on music with much fewer distinct patterns than a stretch has.
LEAST_VARIETY = 0.7


class Example(NamedTuple):
    bag: Bag
    contexts: Contexts


@dataclass(frozen=True, eq=False)
class CommitteeClassifier:
    """`short` is calibrated on stretches and `long` on whole pieces, of these usual `lengths`.

    `familiar` bounds how little of a piece a style may know; `usual`, how weakly it may claim it;
    and `least_patterns`, how little variety it may have for a sure verdict.
    """

    viewpoints: Sequence[Viewpoint]
    learners: Learners
    voting_experts: Experts
    short: Calibration
    long: Calibration
    lengths: Sequence[float]
    least_patterns: float
    familiar: Familiarity
    usual: Familiarity
    full_experts: Callable[[], Experts]

    @cached_property
    @one_thread()
    def experts(self) -> Experts:
        """Trained when first needed: after `train` has returned, and never in cross-validation."""
        return self.full_experts()

    def judge(self, example: Example) -> Judgement:
        bag = example.bag
        scores, coverage = self.learners.predict(bag)
        harmonic = self.voting_experts.predict(example.contexts).log_likelihood.mean(axis=0)
        probabilities = softmax(self.calibration(bag.notes).logits(np.r_[scores, harmonic[None]]))
        usual = self.usual.accepts(scores[RIDGE], bag.notes)
        familiar = self.familiar.accepts(coverage, bag.notes)
        trusted = usual[probabilities.argmax()] and len(bag.keys) >= self.least_patterns
        return Judgement(probabilities, familiar, atypical=not trusted)

    def calibration(self, notes: int) -> Calibration:
        way = np.interp(np.log(notes), np.log(self.lengths), [0, 1])
        # Below a stretch, nothing was measured: claim less.
        caution = min(notes / self.lengths[0], 1) ** 0.25
        return Calibration(
            caution * ((1 - way) * self.short.scale + way * self.long.scale),
            caution * ((1 - way) * self.short.bias + way * self.long.bias),
        )

    def pattern_evidence(self, bag: Bag) -> np.ndarray:
        """Keys × styles: the calibrated evidence of all of each pattern's occurrences."""
        weights = self.learners.weights[self.learners.columns_of(bag.keys)]
        # The ridge's offsets only say what an average pattern is worth, so all patterns share them.
        weights = weights + self.learners.offsets / bag.profile.sum()
        return self.calibration(bag.notes).scale[:-1] @ weights * bag.profile[:, None]

    def evidence(self, harmony: Harmony, found: Occurrences, example: Example) -> Evidence:
        score, (bag, contexts) = harmony.score, example
        calibration = self.calibration(len(score))
        each = (self.pattern_evidence(bag) / bag.counts[:, None])[
            np.searchsorted(bag.keys, found.key)
        ]
        beat = harmony.beats.index_at(score.onset_quarters)[found.note]
        by_beat = np.column_stack(
            [np.bincount(beat, style, len(harmony.beats)) for style in each.T]
        )
        harmonic = self.voting_experts.predict(contexts).log_likelihood
        by_beat[contexts.beat] += calibration.scale[-1] * harmonic / len(contexts)
        return Evidence(BarPlaces(*harmony.locate_beats()), by_beat, calibration.bias)

    def state(self) -> State:
        return State.nest(
            voices=self.learners.state(),  # Their name in stored models.
            voting_experts=self.voting_experts.state(with_tallies=False),
            short=self.short.state(),
            long=self.long.state(),
            lengths=State({}, {"notes": self.lengths, "least_patterns": self.least_patterns}),
            familiar=self.familiar.state(),
            usual=self.usual.state(),
            experts=self.experts.state(),
        )


@dataclass(frozen=True)
class Committee:
    sure_threshold: ClassVar[float] = 0.9

    viewpoints: Sequence[Viewpoint] = default_viewpoints()
    extractor_version: int = 1

    def __post_init__(self) -> None:
        # A model file gives them back as plain lists.
        named = tuple(Viewpoint(f, s, tuple(a), n) for f, s, a, n in self.viewpoints)
        object.__setattr__(self, "viewpoints", named)

    @property
    def extractor(self) -> dict[str, Any]:
        return {
            "name": "patterns",
            "version": self.extractor_version,
            "networks": networks_digest(),
        }

    def prepare(self, music: Score) -> Example:
        harmony = analyse(music)
        found = Occurrences.of(harmony, self.viewpoints)
        return Example(Bag.of(found, len(music)), contexts_of(harmony))

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> CommitteeClassifier:
        bags, contexts = zip(*examples, strict=True)
        fold = inner_folds(labels, count=INNER_FOLDS, seed=seed)
        learners, pieces, stretches, coverage = fit_learners(bags, labels, fold, seed=seed)
        harmonic = held_out_likelihoods(contexts, labels, VOTING_EXPERTS, seed=seed)

        def calibrated(cases: HeldOut) -> Calibration:
            votes = np.hstack([cases.scores, harmonic.means(cases.piece)[:, None]])
            return Calibration.fit(
                votes, labels.style[cases.piece], shares=SHARES, pull_to_equal=PULL_TO_SHARES
            )

        truth, notes = labels.style[pieces.piece], np.array([bag.notes for bag in bags])
        stretch_count = sum(len(bag.stretch_sizes) for bag in bags)
        stretch_notes = float(notes.sum() / stretch_count)
        tested_notes = notes[pieces.piece]
        # The ridge aims at a fixed score for its own style, whatever the rivals get.
        claims = pieces.scores[:, RIDGE]
        return CommitteeClassifier(
            self.viewpoints,
            learners,
            Experts.fit(contexts, labels, VOTING_EXPERTS, seed=seed),
            calibrated(stretches),
            calibrated(pieces),
            [stretch_notes, max(float(np.median(notes)), stretch_notes + 1)],
            LEAST_VARIETY * sum(len(bag.stretch_rows) for bag in bags) / stretch_count,
            Familiarity.fit(coverage, truth, tested_notes, deviations=FAMILIAR_DEVIATIONS),
            Familiarity.fit(claims, truth, tested_notes, deviations=USUAL_DEVIATIONS),
            partial(Experts.fit, contexts, labels, Training(), seed=seed),
        )

    def restore(self, state: State) -> CommitteeClassifier:
        return CommitteeClassifier(
            self.viewpoints,
            Learners.restore(state.within("voices")),
            Experts.restore(state.within("voting_experts")),
            Calibration.restore(state.within("short")),
            Calibration.restore(state.within("long")),
            state.settings["lengths"]["notes"],
            state.settings["lengths"]["least_patterns"],
            Familiarity.restore(state.within("familiar")),
            Familiarity.restore(state.within("usual")),
            partial(Experts.restore, state.within("experts")),
        )

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        return {}
