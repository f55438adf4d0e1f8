"""The ways to learn playing styles: the three of Dannenberg, Thom and Watson, and our own."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.learn.cascade import CascadeNetwork
from stilema.learn.gaussian import LinearDiscriminant, NormalizedDistance, style_means
from stilema.learn.method import Judgement, Labels, State
from stilema.music.performance import Performance
from stilema.playing import measures, paper_features
from stilema.playing.classifier import Scorer, WindowClassifier, WindowJudgements, calibrations
from stilema.playing.ensemble import EnsembleScorer
from stilema.playing.examples import Example, TrainingSet, describe
from stilema.playing.features import FAMILIES, NAMES, extractor_of
from stilema.playing.features.family import positions
from stilema.playing.outliers import OutlierTest
from stilema.playing.windows import Windows, one_note_window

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
    feature_names: tuple[str, ...] = ()
    extractor_version: int = 1

    extractor_name: ClassVar[str]
    scorer_type: ClassVar[type]
    most_windows: ClassVar[float] = math.inf
    # A bias per style would change which style wins, and the paper's rules are to stay exact.
    with_bias: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_seconds("window", self.window_seconds, WINDOW_SECONDS_RANGE)
        check_seconds("hop", self.hop_seconds, HOP_SECONDS_RANGE)
        # A model file gives them back as a list.
        object.__setattr__(self, "feature_names", tuple(self.feature_names))

    @property
    def extractor(self) -> dict[str, Any]:
        return {"name": self.extractor_name, "version": self.extractor_version}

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
        """Windows × `feature_names`."""

    @property
    @abstractmethod
    def paper_columns(self) -> list[int]:
        """Where the paper's 13 features lie, which the outlier test uses."""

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
        outliers = OutlierTest.fit(training, self.paper_columns)
        typical = style_means(training.features, training.ratings.astype(np.float32))
        return WindowClassifier(
            self.paper_columns, typical, scorer, windows, takes, outliers, self.least_margin
        )

    def restore(self, state: State) -> WindowClassifier:
        self.features(one_note_window())  # Refuses a feature that is not known.
        return WindowClassifier.restore(
            state, self.scorer_type, self.paper_columns, least_margin=self.least_margin
        )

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

    feature_names: tuple[str, ...] = paper_features.NAMES

    extractor_name = "paper"

    @property
    def paper_columns(self) -> list[int]:
        return positions(paper_features.NAMES, self.feature_names)

    def features(self, windows: Windows) -> np.ndarray:
        columns = positions(self.feature_names, paper_features.NAMES)
        return paper_features.paper_features(windows).take(columns, axis=1)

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

    feature_names: tuple[str, ...] = NAMES

    extractor_name = "histograms"
    scorer_type = EnsembleScorer
    most_windows = 12_000
    with_bias = True

    @property
    def paper_columns(self) -> list[int]:
        return positions(FAMILIES[0].column_names, self.feature_names)

    def features(self, windows: Windows) -> np.ndarray:
        return extractor_of(self.feature_names)(windows)

    def _learn_and_test(self, training: TrainingSet, seed: int) -> tuple[Scorer, np.ndarray]:
        return EnsembleScorer.fit(training, seed=seed)


def mean_paper_features(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
    """The usable takes, and for each the paper's 13 features, averaged over its windows."""
    corpus, examples = corpus.prepared(Linear())
    names = [name.replace(" ", "_") for name in paper_features.NAMES]
    return corpus, names, np.array([example.features.mean(0, float) for example in examples])
