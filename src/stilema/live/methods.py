"""The ways to learn playing styles: the three of Dannenberg, Thom and Watson, and our own."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from stilema.errors import InputError
from stilema.learn.cascade import CascadeNetwork
from stilema.learn.gaussian import LinearDiscriminant, NormalizedDistance, style_means
from stilema.learn.method import Judgement, Labels, State
from stilema.live import measures, paper_features
from stilema.live.classifier import Scorer, WindowClassifier, WindowJudgements, calibrations
from stilema.live.ensemble import EnsembleScorer
from stilema.live.examples import Example, TrainingSet, describe
from stilema.live.features import FAMILIES, all_features
from stilema.live.outliers import OutlierTest
from stilema.live.windows import Windows
from stilema.music.performance import Performance

WINDOW_SECONDS_RANGE = (0.25, 60)
HOP_SECONDS_RANGE = (0.05, 60)


def check_seconds(name: str, seconds: float, allowed: tuple[float, float]) -> None:
    low, high = allowed
    if not low <= seconds <= high:
        raise InputError(f"a {name} of {seconds:g} s is out of range; choose {low} to {high} s")


@dataclass(frozen=True)
class WindowMethod(ABC):
    """What the methods share: windows, inner folds, calibration and the outlier test."""

    window_seconds: float = 5.0
    hop_seconds: float = 1.0

    feature_names: ClassVar[tuple[str, ...]]
    scorer_type: ClassVar[type]
    most_windows: ClassVar[float] = math.inf
    # A bias per style would change which style wins, and the paper's rules are to stay exact.
    with_bias: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_seconds("window", self.window_seconds, WINDOW_SECONDS_RANGE)
        check_seconds("hop", self.hop_seconds, HOP_SECONDS_RANGE)

    @property
    def sure_threshold(self) -> float:
        return 0.7

    @property
    def least_margin(self) -> float:
        return 0.0

    @property
    def overlap(self) -> float:
        """How many windows share each note."""
        return max(self.window_seconds / self.hop_seconds, 1)

    @abstractmethod
    def features(self, windows: Windows) -> np.ndarray:
        """Windows × features. The first 13 are the paper's, which the outlier test uses."""

    def prepare(self, music: Performance) -> Example:
        return describe(
            music, self.features, window_seconds=self.window_seconds, hop_seconds=self.hop_seconds
        )

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> WindowClassifier:
        training = TrainingSet.of(examples, labels, most_windows=self.most_windows, seed=seed)
        scorer, held_out = self._learn_and_test(training, seed)
        windows, takes = calibrations(
            held_out, training, overlap=self.overlap, with_bias=self.with_bias
        )
        outliers = OutlierTest.fit(training)
        typical = style_means(training.features, training.ratings.astype(np.float32))
        return WindowClassifier(
            self.feature_names, typical, scorer, windows, takes, outliers, self.least_margin
        )

    def restore(self, state: State) -> WindowClassifier:
        restored = WindowClassifier.restore(state, self.scorer_type, least_margin=self.least_margin)
        if restored.feature_names != self.feature_names:
            raise InputError("the model uses features of a later stilema; upgrade to open it")
        return restored

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        windows, labels = measures.stacked(judgements, labels)
        return measures.window_measures(windows, labels, self._says_yes(windows))

    @abstractmethod
    def _learn_and_test(self, training: TrainingSet, seed: int) -> tuple[Scorer, np.ndarray]:
        """The scorer, and each window's scores by one that never saw its take."""

    def _says_yes(self, windows: WindowJudgements) -> np.ndarray:
        return np.eye(windows.logits.shape[1], dtype=bool)[windows.logits.argmax(axis=1)]


@dataclass(frozen=True)
class PaperMethod(WindowMethod):
    """One learner on the paper's 13 features."""

    feature_names = paper_features.NAMES

    def features(self, windows: Windows) -> np.ndarray:
        return paper_features.paper_features(windows)

    @abstractmethod
    def _learn(self, training: TrainingSet, seed: int) -> Scorer: ...

    def _learn_and_test(self, training: TrainingSet, seed: int) -> tuple[Scorer, np.ndarray]:
        held_out = np.empty(training.ratings.shape)
        for seen, unseen in training.splits():
            scorer = self._learn(training.select(seen), seed)
            held_out[unseen] = scorer.scores(training.features[unseen])
        return self._learn(training, seed), held_out[:, None]


@dataclass(frozen=True)
class Bayes(PaperMethod):
    """The least normalized distance wins, if it is under `distance_ratio` times the next."""

    distance_ratio: float = 0.85

    scorer_type = NormalizedDistance

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.distance_ratio <= 1:
            raise InputError("a distance ratio lies above 0 and at most at 1")

    @property
    def sure_threshold(self) -> float:
        return 0.5

    @property
    def least_margin(self) -> float:
        return -math.log(self.distance_ratio)

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        curve = measures.errors_against_ratio(*measures.stacked(judgements, labels))
        return super().measures(judgements, labels) | {"errors_against_distance_ratio": curve}

    def _learn(self, training: TrainingSet, seed: int) -> Scorer:
        return NormalizedDistance.fit(training.features, training.ratings)


@dataclass(frozen=True)
class Linear(PaperMethod):
    """Rubine's linear classifier."""

    scorer_type = LinearDiscriminant

    def _learn(self, training: TrainingSet, seed: int) -> Scorer:
        return LinearDiscriminant.fit(training.features, training.ratings)


@dataclass(frozen=True)
class Cascade(PaperMethod):
    """A cascade-correlation network with a yes/no output per style."""

    most_units: int = 8

    scorer_type = CascadeNetwork

    def _learn(self, training: TrainingSet, seed: int) -> Scorer:
        return CascadeNetwork.fit(
            training.features, training.ratings, most_units=self.most_units, seed=seed
        )

    def _says_yes(self, windows: WindowJudgements) -> np.ndarray:
        return windows.scores[:, 0] > 0


@dataclass(frozen=True)
class Ensemble(WindowMethod):
    """Our default: ridge regressions and a small network on about 1,900 features."""

    feature_names = tuple(f"{family.name} × {len(family.words)}" for family in FAMILIES)
    scorer_type = EnsembleScorer
    most_windows = 12_000
    with_bias = True

    def features(self, windows: Windows) -> np.ndarray:
        return all_features(windows)

    def _learn_and_test(self, training: TrainingSet, seed: int) -> tuple[Scorer, np.ndarray]:
        return EnsembleScorer.fit(training, seed=seed)
