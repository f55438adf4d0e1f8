"""A scorer of windows made into a classifier: calibrated, and able to say "unlike any"."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from stilema.learn.calibration import Calibration, softmax
from stilema.learn.method import Judgement, State
from stilema.playing.examples import Example, TrainingSet
from stilema.playing.outliers import OutlierTest

# A performance resembles a style when this share of its windows does.
FAMILIAR_SHARE = 0.3
PULL_WINDOW_BIAS, PULL_TAKE_BIAS, NO_BIAS = 20.0, 2.0, 1e12


class Scorer(Protocol):
    """A dataclass of arrays."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Raw log-scores: windows × styles, or windows × learners × styles."""
        ...


class WindowJudgements(NamedTuple):
    """A row per window, each judged alone. `scores` is windows × learners × styles."""

    scores: np.ndarray
    logits: np.ndarray
    familiar: np.ndarray


@dataclass(frozen=True, eq=False)
class WindowClassifier:
    """`style_means` is styles × features.

    `least_margin` is by how much the best raw score must lead for the answer to be clear.
    """

    paper_columns: list[int]
    style_means: np.ndarray
    scorer: Scorer
    windows: Calibration
    takes: Calibration
    outliers: OutlierTest
    least_margin: float

    def judge_windows(self, features: np.ndarray) -> WindowJudgements:
        scores = self.scorer.scores(features).reshape(len(features), len(self.windows.scale), -1)
        familiar = self.outliers.familiar(features[:, self.paper_columns])
        return WindowJudgements(scores, self.windows.logits(scores), familiar)

    def contributions(self, windows: WindowJudgements) -> tuple[np.ndarray, np.ndarray]:
        """What each window adds to the whole take's log-scores, and what belongs to none."""
        count = len(windows.scores)
        placed = self.takes.scale @ windows.scores / count
        return placed * _strength(count), self.takes.bias * _strength(count)

    def judge(self, example: Example) -> Judgement:
        windows = self.judge_windows(example.features)
        scores = windows.scores.mean(axis=0)
        return Judgement(
            softmax(self.takes.logits(scores) * _strength(len(example.features))),
            windows.familiar.mean(axis=0) >= FAMILIAR_SHARE,
            self.is_ambiguous(scores[0]),
            {"windows": windows},
        )

    def is_ambiguous(self, scores: np.ndarray) -> bool:
        second, best = sorted(scores.tolist())[-2:]
        return best - second < self.least_margin

    def state(self) -> State:
        return State.nest(
            features=State({"style_means": self.style_means}, {}),
            scorer=State(vars(self.scorer), {}),
            windows=self.windows.state(),
            takes=self.takes.state(),
            outliers=State(vars(self.outliers), {}),
        )

    @classmethod
    def restore(
        cls, state: State, scorer_type: Any, paper_columns: list[int], *, least_margin: float
    ) -> WindowClassifier:
        features = state.within("features")
        return cls(
            paper_columns,
            features.arrays["style_means"],
            scorer_type(**state.within("scorer").arrays),
            Calibration.restore(state.within("windows")),
            Calibration.restore(state.within("takes")),
            OutlierTest(**state.within("outliers").arrays),
            least_margin,
        )


def calibrations(
    held_out: np.ndarray, training: TrainingSet, *, overlap: float, with_bias: bool
) -> tuple[Calibration, Calibration]:
    """The calibrations of windows and of whole takes, from scores on held-out windows.

    `overlap` windows share each note, and together count as one case.
    """
    first = np.flatnonzero(np.diff(training.take, prepend=-1))
    stands_for, style = training.stands_for, training.style
    weights = stands_for / np.bincount(style, stands_for)[style]
    weights *= stands_for.sum() / overlap / weights.sum()
    # A few dozen takes cannot show which learner is best, so there all count about the same.
    pull_to_equal = 2 + (300 / len(first)) ** 2
    # The windows of a take err together, so the pulls on them are measured in takes.
    take_weight = weights.sum() / len(first)
    windows = Calibration.fit(
        held_out,
        style,
        weights=weights,
        pull_to_equal=pull_to_equal * take_weight,
        pull_bias=PULL_WINDOW_BIAS * take_weight if with_bias else NO_BIAS,
    )
    takes = Calibration.fit(
        np.add.reduceat(held_out, first) / np.diff(first, append=len(held_out))[:, None, None],
        style[first],
        strength=_strength(np.add.reduceat(stands_for, first)),
        pull_to_equal=pull_to_equal,
        pull_bias=PULL_TAKE_BIAS if with_bias else NO_BIAS,
    )
    return windows, takes


def _strength(window_count: Any) -> Any:
    """A take's mean scores say more the more windows they stand for, up to a point."""
    return np.sqrt((window_count + 4) / (window_count + 14))
