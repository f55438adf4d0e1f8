"""The default method for takes, and what a kind of music must supply to have it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from stilema.learn.method import State
from stilema.windows.classifier import WindowClassifier, calibrate
from stilema.windows.ensemble import Columns, EnsembleScorer
from stilema.windows.families import Family, names_of, positions
from stilema.windows.lesson import Allowance, Copies, Lesson, WindowTable, shared_out
from stilema.windows.method import WindowMethod
from stilema.windows.novelty import Novelty, slack_for
from stilema.windows.syllabus import RUN_WINDOWS, Course
from stilema.windows.tracker import STEP_SECONDS
from stilema.windows.training_set import TrainingSet

# Neighbouring windows overlap, so more than this would cost time and teach nothing.
OWN_WINDOWS, VARIED_WINDOWS, SPOILED_WINDOWS = 6_500, 2_500, 320
# A single take gets no more copies than it would among so many.
USUAL_TAKES = 16
# The network takes a step of training for so many rows. Moments say less each.
WINDOWS_PER_STEP, MOMENTS_PER_STEP = 12, 24
# The long windows of a take are much alike, so on average it is worth no more rows and steps.
WINDOWS_PER_TAKE, STEPS_PER_TAKE = 50, 3


@dataclass(frozen=True)
class EnsembleMethod(WindowMethod):
    """Ridge regressions and a small network, which also learn from what the kind makes up.

    It is fitted twice: on windows for files, and on moments for the tracker. Stored models rest on
    `moment_seconds` and `moment_features`, so those change only with the extractor's version.
    """

    moment_seconds: ClassVar[float]
    moment_features: ClassVar[tuple[str, ...]] = ()
    # How much more strangeness passes than the held-out windows would allow.
    tolerance: ClassVar[float] = 0

    @property
    @abstractmethod
    def families(self) -> Sequence[Family]:
        """Those that hold its `feature_names`."""

    @property
    def broad_families(self) -> list[Family]:
        return [family for family in self.families if family.is_broad]

    @property
    def broad_columns(self) -> list[int]:
        return positions(names_of(self.broad_families), self.feature_names)

    def columns(self, training: TrainingSet) -> Columns:
        names, families = self.feature_names, self.families
        weights = {name: family.weight for family in families for name in family.names}
        histograms = [positions(f.names, names) for f in families if f.is_histogram]
        return Columns(self.broad_columns, histograms, np.array([weights[name] for name in names]))

    @property
    def scales(self) -> Sequence[Self]:
        moments = replace(
            self,
            window_seconds=min(self.moment_seconds, self.window_seconds),
            hop_seconds=STEP_SECONDS,
            feature_names=self.feature_names + self.moment_features,
        )
        return [self, moments]

    @property
    def knob_scale(self) -> WindowMethod:
        return replace(self.scales[-1], feature_names=names_of(self.broad_families))

    @property
    def _is_brief(self) -> bool:
        return self.window_seconds <= self.moment_seconds

    @abstractmethod
    def copies(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Copies:
        """About as many as are allowed, or fewer."""

    def allowances(self, window_counts: Sequence[int], seed: int) -> list[Allowance]:
        most = min(WINDOWS_PER_TAKE * max(len(window_counts), USUAL_TAKES), OWN_WINDOWS)
        own = np.array(shared_out(window_counts, OWN_WINDOWS if self._is_brief else most))
        share = own / own.sum() * min(len(own) / USUAL_TAKES, 1)
        varied = np.ceil(VARIED_WINDOWS * share)
        spoiled = np.diff(np.ceil(SPOILED_WINDOWS * share.cumsum()), prepend=0)
        rows = np.c_[own, varied, spoiled].astype(int).tolist()
        return [Allowance(a, b, c, (seed, row)) for row, (a, b, c) in enumerate(rows)]

    def lesson(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Lesson:
        lesson = Lesson.of(example, self.hop_seconds, self.copies(example, allowance, reach))
        # Only moments are played to the tracker, and need their neighbours.
        run = RUN_WINDOWS if self._is_brief else 1
        return lesson.thinned(allowance.own, allowance.varied, run=run)

    def _learn(
        self, training: TrainingSet, course: Course, seed: int
    ) -> tuple[WindowClassifier, np.ndarray]:
        others = np.concatenate([course.anything_else, *(one.spoiled for one in course.lessons)])
        others, columns = np.ascontiguousarray(others), self.columns(training)
        # Before the scorer overwrites the features.
        means, of_broad = training.style_means, training.features[:, columns.broad]
        slack = slack_for(of_broad, others[:, columns.broad])
        novelty = Novelty.fit(training._replace(features=of_broad), columns.broad, slack)
        rows, takes = len(training.take), len(course.lessons)
        steps = min(rows // WINDOWS_PER_STEP, STEPS_PER_TAKE * takes)
        steps = rows // MOMENTS_PER_STEP if self._is_brief else steps
        scorer, held_out = EnsembleScorer.fit(training, others, columns, steps=steps, seed=seed)
        novelty = novelty.with_network(training, held_out, self.tolerance)
        calibrated = calibrate(training, held_out, cases=self.cases(training), with_bias=True)
        return WindowClassifier(means, scorer, novelty, *calibrated), held_out

    def restore_classifier(self, state: State) -> WindowClassifier:
        return WindowClassifier.restore(state, EnsembleScorer)
