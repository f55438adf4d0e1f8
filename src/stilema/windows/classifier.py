"""A scorer of windows made into a classifier: calibrated, and able to tell foreign playing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from stilema.learn.calibration import Calibration, length_factor, softmax
from stilema.learn.method import Classifier, Judgement, State
from stilema.windows.lesson import WindowTable
from stilema.windows.novelty import Novelty
from stilema.windows.training_set import TrainingSet

# Fewer takes than this cannot calibrate themselves, and a take is then judged as its mean window.
FEW_TAKES = 20
PULL_TAKE_BIAS, NO_BIAS = 2.0, 1e12


class Scorer(Protocol):
    """A learner of windows, as a dataclass of arrays."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Raw log-scores: windows × styles, or windows × learners × styles."""
        ...


class WindowJudgements(NamedTuple):
    """Windows judged one by one, a row for each. `scores` is windows × learners × styles."""

    scores: np.ndarray
    logits: np.ndarray
    strangeness: np.ndarray

    @property
    def familiar(self) -> np.ndarray:
        return self.strangeness <= 0

    def named(self, threshold: float, least_margin: float) -> np.ndarray:
        """Whether each would be given its likeliest style's name."""
        shares = softmax(self.logits)
        second, best = np.sort(self.scores[:, 0], axis=1)[:, -2:].T
        is_clear = (shares.max(axis=1) >= threshold) & (best - second >= least_margin)
        return is_clear & self.familiar[np.arange(len(shares)), shares.argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class WindowClassifier(Classifier):
    """A scorer with its calibrations for single `windows` and for whole `takes`.

    `style_means` is styles × features, and `least_margin` as in `WindowMethod`. `confusion` counts
    the windows that training held out, as true × likeliest styles.
    """

    style_means: np.ndarray
    scorer: Scorer
    novelty: Novelty
    windows: Calibration
    takes: Calibration
    confusion: np.ndarray
    least_margin: float = 0

    def judge_windows(self, features: np.ndarray) -> WindowJudgements:
        scores = self.scorer.scores(features).reshape(len(features), len(self.windows.scale), -1)
        strangeness = self.novelty.strangeness(features, scores)
        return WindowJudgements(scores, self.windows.logits(scores), strangeness)

    def contributions(self, windows: WindowJudgements) -> np.ndarray:
        """What each window adds to the whole take's log-scores."""
        count = len(windows.scores)
        return self.takes.logits(windows.scores) * _strength(count) / count

    def judge(self, example: WindowTable) -> Judgement:
        """Among the styles. Whether it is in any of them is for the tracker to say."""
        windows = self.judge_windows(example.features)
        scores = windows.scores.mean(axis=0)
        return Judgement(
            softmax(self.takes.logits(scores) * _strength(len(example.features))),
            np.ones(scores.shape[1], bool),
            self.is_ambiguous(scores[0]),
            {"windows": windows},
        )

    def is_ambiguous(self, scores: np.ndarray) -> bool:
        second, best = sorted(scores.tolist())[-2:]
        return best - second < self.least_margin

    def state(self) -> State:
        return State.nest(
            features=State(
                {"style_means": self.style_means}, {"confusion": self.confusion.tolist()}
            ),
            scorer=State(vars(self.scorer), {}),
            windows=self.windows.state(),
            takes=self.takes.state(),
            outliers=State(vars(self.novelty), {}),
        )

    @classmethod
    def restore(cls, state: State, scorer_type: type, least_margin: float = 0) -> WindowClassifier:
        features = state.within("features")
        return cls(
            features.arrays["style_means"],
            scorer_type(**state.within("scorer").arrays),
            Novelty(**state.within("outliers").arrays),
            Calibration.restore(state.within("windows")),
            Calibration.restore(state.within("takes")),
            np.array(features.settings["confusion"]),
            least_margin,
        )


def calibrate(
    training: TrainingSet, held_out: np.ndarray, *, cases: float, with_bias: bool
) -> tuple[Calibration, Calibration, np.ndarray]:
    """From the `held_out` scores, the calibrations of windows and of takes, and the confusion.

    All windows together count as so many `cases`. A bias per style may change
    which style wins a take.
    """
    first = training.first_rows
    # A few dozen takes cannot show which learner is best, so there all count about the same.
    pull = 2 + (300 / len(first)) ** 2
    windows = _window_calibration(training, held_out, cases, pull)
    confusion = np.zeros((training.ratings.shape[1],) * 2)
    likeliest = windows.logits(held_out).argmax(axis=1)
    np.add.at(confusion, (training.style, likeliest), training.stands_for)
    strength = _strength(np.add.reduceat(training.stands_for, first))
    if len(first) < FEW_TAKES:
        takes = Calibration(windows.scale / strength.max(), windows.bias)
    else:
        sizes = np.diff(first, append=len(held_out))
        takes = Calibration.fit(
            np.add.reduceat(held_out, first) / sizes[:, None, None],
            training.style[first],
            strength=strength,
            scale_shrinkage=pull,
            bias_penalty=PULL_TAKE_BIAS if with_bias else NO_BIAS,
        )
    return windows, takes, np.rint(confusion).astype(int)


def _window_calibration(
    training: TrainingSet, held_out: np.ndarray, cases: float, pull: float
) -> Calibration:
    """The windows of a take err together, so the `pull` to equal scales is measured in takes."""
    stands_for, style = training.stands_for, training.style
    weights = stands_for / np.bincount(style, stands_for)[style]
    return Calibration.fit(
        held_out,
        style,
        weights=weights * cases / weights.sum(),
        scale_shrinkage=pull * cases / len(training.first_rows),
        bias_penalty=NO_BIAS,
    )


def _strength(window_count: Any) -> Any:
    """A take's mean scores say more the more windows they stand for, up to a point."""
    return length_factor(window_count + 4, window_count + 14)
