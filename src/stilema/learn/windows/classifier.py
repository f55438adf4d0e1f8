"""A scorer of windows made into a classifier: calibrated, and able to withhold a name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from stilema.learn.calibration import Calibration, softmax
from stilema.learn.method import Judgement, State
from stilema.learn.windows.threshold import threshold_from_errors
from stilema.learn.windows.training_set import Example, TrainingSet
from stilema.learn.windows.trial import Trial

# A take resembles a style when this share of its windows does.
FAMILIAR_SHARE = 0.3
# Fewer takes than this cannot calibrate themselves, and a take is then judged as its mean window.
FEW_TAKES = 20
# Calibration doubts few cases, so much that a few short takes could never be sure of anything.
LEAST_CASES = 20
PULL_TAKE_BIAS, NO_BIAS = 2.0, 1e12


class Scorer(Protocol):
    """A dataclass of arrays."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Raw log-scores: windows × styles, or windows × learners × styles."""
        ...


class NoveltyTest(Protocol):
    """A dataclass of arrays."""

    def familiar(self, features: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Windows × styles: whether the window is like that style's takes at all."""
        ...


class WindowJudgements(NamedTuple):
    """A row per window, each judged alone. `scores` is windows × learners × styles."""

    scores: np.ndarray
    logits: np.ndarray
    familiar: np.ndarray


@dataclass(frozen=True, eq=False)
class WindowClassifier:
    """`style_means` is styles × features. The thresholds are probabilities from which it is sure.

    `least_margin` is by how much the best raw score must lead for the answer to be clear.
    """

    style_means: np.ndarray
    scorer: Scorer
    novelty: NoveltyTest
    windows: Calibration
    takes: Calibration
    least_margin: float
    window_threshold: float
    take_threshold: float
    trial: Trial | None = None

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        scorer: Scorer,
        novelty: NoveltyTest,
        held_out: np.ndarray,
        *,
        overlap: float,
        least_margin: float = 0,
        threshold: float | None = None,
        with_bias: bool = False,
        style_means: np.ndarray | None = None,
    ) -> WindowClassifier:
        """Calibrate on the `held_out` scores, and without a `threshold` set one by their errors.

        `overlap` windows share each note, and together count as one case. A bias per style may
        change which style wins a take.
        """
        first = training.first_rows
        # A few dozen takes cannot show which learner is best, so there all count about the same.
        pull = 2 + (300 / len(first)) ** 2
        windows = _window_calibration(training, held_out, overlap, pull)
        probabilities = softmax(windows.logits(held_out))
        window_threshold = threshold or _threshold(
            training, probabilities, slice(None), training.stands_for
        )
        strength = _strength(np.add.reduceat(training.stands_for, first))
        if len(first) < FEW_TAKES:
            takes = Calibration(windows.scale / strength.max(), windows.bias)
            take_threshold = window_threshold
        else:
            means = np.add.reduceat(held_out, first) / np.bincount(training.take)[:, None, None]
            takes = Calibration.fit(
                means,
                training.style[first],
                strength=strength,
                pull_to_equal=pull,
                pull_bias=PULL_TAKE_BIAS if with_bias else NO_BIAS,
            )
            of_takes = softmax(takes.logits(means) * strength[:, None])
            take_threshold = threshold or _threshold(training, of_takes, first, np.ones(len(first)))
        is_clear = _is_clear(held_out, probabilities, window_threshold, least_margin)
        return cls(
            training.style_means if style_means is None else style_means,
            scorer,
            novelty,
            windows,
            takes,
            least_margin,
            window_threshold,
            take_threshold,
            Trial.of(training, probabilities.argmax(axis=1), is_clear, window_threshold),
        )

    @property
    def confusion(self) -> np.ndarray | None:
        """True × likeliest styles of the windows that training held out."""
        return np.array(self.trial.confusion) if self.trial else None

    def judge_windows(self, features: np.ndarray) -> WindowJudgements:
        scores = self.scorer.scores(features).reshape(len(features), len(self.windows.scale), -1)
        familiar = self.novelty.familiar(features, scores)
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
            {"windows": windows, "named": self.named(windows)},
            threshold=self.take_threshold,
            someone_else=float(1 - windows.familiar.any(axis=1).mean()),
        )

    def named(self, windows: WindowJudgements) -> np.ndarray:
        """Whether each window, judged alone, is given its likeliest style's name."""
        shares = softmax(windows.logits)
        is_clear = _is_clear(windows.scores, shares, self.window_threshold, self.least_margin)
        return is_clear & windows.familiar[np.arange(len(shares)), shares.argmax(axis=1)]

    def is_ambiguous(self, scores: np.ndarray) -> bool:
        second, best = sorted(scores.tolist())[-2:]
        return best - second < self.least_margin

    def state(self) -> State:
        naming = {"thresholds": [self.window_threshold, self.take_threshold], "trial": self.trial}
        return State.nest(
            features=State({"style_means": self.style_means}, naming),
            scorer=State(vars(self.scorer), {}),
            windows=self.windows.state(),
            takes=self.takes.state(),
            outliers=State(vars(self.novelty), {}),
        )

    @classmethod
    def restore(
        cls,
        state: State,
        scorer: Scorer,
        novelty: NoveltyTest,
        *,
        least_margin: float,
        threshold: float,
    ) -> WindowClassifier:
        """`threshold` serves a model that stored none."""
        features = state.within("features")
        window_threshold, take_threshold = features.settings.get("thresholds", [threshold] * 2)
        trial = features.settings.get("trial")
        return cls(
            features.arrays["style_means"],
            scorer,
            novelty,
            Calibration.restore(state.within("windows")),
            Calibration.restore(state.within("takes")),
            least_margin,
            window_threshold,
            take_threshold,
            trial and Trial._make([*trial[:4], window_threshold]),
        )


def _is_clear(
    scores: np.ndarray, probabilities: np.ndarray, threshold: float, least_margin: float
) -> np.ndarray:
    second, best = np.sort(scores[:, 0], axis=1)[:, -2:].T
    return (probabilities.max(axis=1) >= threshold) & (best - second >= least_margin)


def _window_calibration(
    training: TrainingSet, held_out: np.ndarray, overlap: float, pull: float
) -> Calibration:
    """The windows of a take err together, so the `pull` to equal scales is measured in takes."""
    stands_for, style = training.stands_for, training.style
    weights = stands_for / np.bincount(style, stands_for)[style]
    cases = max(stands_for.sum() / overlap, min(stands_for.sum(), LEAST_CASES))
    return Calibration.fit(
        held_out,
        style,
        weights=weights * cases / weights.sum(),
        pull_to_equal=pull * cases / len(training.first_rows),
        pull_bias=NO_BIAS,
    )


def _threshold(
    training: TrainingSet, probabilities: np.ndarray, rows: np.ndarray | slice, weights: np.ndarray
) -> float:
    return threshold_from_errors(
        probabilities.max(axis=1),
        probabilities.argmax(axis=1) != training.style[rows],
        weights,
        training.group[rows],
        groups_per_style=float(np.median(training.group_counts)),
    )


def _strength(window_count: Any) -> Any:
    """A take's mean scores say more the more windows they stand for, up to a point."""
    return np.sqrt((window_count + 4) / (window_count + 14))
