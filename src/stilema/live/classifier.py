"""A scorer of windows made into a classifier: calibrated, and able to say "unlike any"."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from stilema.learn.calibration import Calibration, balancing_weights, softmax
from stilema.learn.method import Judgement, State
from stilema.live.examples import Example, TrainingSet
from stilema.live.outliers import OutlierTest

# A performance resembles a style when this share of its windows does.
FAMILIAR_SHARE = 0.3


class Scorer(Protocol):
    """A dataclass of arrays."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Windows × styles: raw log-scores."""
        ...


class WindowJudgements(NamedTuple):
    """A row per window, each judged alone."""

    scores: np.ndarray
    probabilities: np.ndarray
    familiar: np.ndarray


@dataclass(frozen=True, eq=False)
class WindowClassifier:
    """`least_margin` is by how much the best raw score must lead for the answer to be clear."""

    feature_names: tuple[str, ...]
    scorer: Scorer
    windows: Calibration
    takes: Calibration
    outliers: OutlierTest
    least_margin: float

    def judge_windows(self, features: np.ndarray) -> WindowJudgements:
        scores = self.scorer.scores(features)
        probabilities = softmax(scores * self.windows.scale + self.windows.bias)
        return WindowJudgements(scores, probabilities, self.outliers.familiar(features))

    def judge(self, example: Example) -> Judgement:
        windows = self.judge_windows(example.features)
        scores = windows.scores.mean(axis=0)
        return Judgement(
            softmax(self.takes.logits(_pooled(scores, np.array(len(example.features))))),
            windows.familiar.mean(axis=0) >= FAMILIAR_SHARE,
            self.is_ambiguous(scores),
            {"windows": windows},
        )

    def is_ambiguous(self, scores: np.ndarray) -> bool:
        second, best = sorted(scores.tolist())[-2:]
        return best - second < self.least_margin

    def state(self) -> State:
        return State.nest(
            scorer=State(vars(self.scorer), {"features": list(self.feature_names)}),
            windows=self.windows.state(),
            takes=self.takes.state(),
            outliers=State(vars(self.outliers), {}),
        )

    @classmethod
    def restore(cls, state: State, scorer_type: Any, *, least_margin: float) -> WindowClassifier:
        scorer = state.within("scorer")
        return cls(
            tuple(scorer.settings["features"]),
            scorer_type(**scorer.arrays),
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
    count = np.diff(first, append=len(held_out))
    weights = balancing_weights(training.style) / overlap
    pull = 3.0 if with_bias else 1e9
    windows = Calibration.fit(held_out[:, None], training.style, weights=weights, pull_bias=pull)
    means = np.add.reduceat(held_out, first) / count[:, None]
    takes = Calibration.fit(_pooled(means, count), training.style[first], pull_bias=pull)
    return windows, takes


def _pooled(mean_scores: np.ndarray, window_count: np.ndarray) -> np.ndarray:
    """One source: a take's mean scores, which say more the more windows they stand for."""
    return (mean_scores * ((window_count + 4) / (window_count + 14))[..., None] ** 0.5)[
        ..., None, :
    ]
