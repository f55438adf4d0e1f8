"""The ways to learn playing styles: the three of Dannenberg, Thom and Watson, and our own."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.learn.cascade import CascadeNetwork
from stilema.learn.gaussian import LinearDiscriminant, NormalizedDistance
from stilema.learn.method import Judgement, Labels, State
from stilema.learn.windows import measures
from stilema.learn.windows.classifier import Scorer, WindowClassifier, WindowJudgements
from stilema.learn.windows.ensemble import EnsembleScorer
from stilema.learn.windows.method import (
    EnsembleMethod,
    WindowMethod,
)
from stilema.learn.windows.style_filter import LATEST_SHARE
from stilema.learn.windows.training_set import Example, TrainingSet
from stilema.music.performance import Performance
from stilema.playing import paper_features
from stilema.playing.alterations import safe_reach, spoiled, varied
from stilema.playing.anything_else import random_playing
from stilema.playing.examples import describe, features_at
from stilema.playing.features import FAMILIES, NAMES, extractor_of, summary
from stilema.playing.features.family import positions
from stilema.playing.outliers import OutlierTest
from stilema.playing.recognizer import MidiRecognizer
from stilema.playing.windows import Windows, microseconds, one_note_window, window_starts

# Live, often only the latest part of a window is judged, so this share of what is made up is short.
SHORT_SHARE = 0.4
MOST_COPIES, WINDOWS_PER_COPY = 16, 12
PROBE_WINDOWS = 40
RANDOM_WINDOWS, SPOILED_COPIES, WINDOWS_PER_SPOILED_COPY = 1000, 50, 6


@dataclass(frozen=True)
class PlayingMethod(WindowMethod):
    """A method whose windows hold notes."""

    @abstractmethod
    def features(self, windows: Windows) -> np.ndarray:
        """Windows × `feature_names`."""

    @property
    @abstractmethod
    def paper_columns(self) -> list[int]:
        """Where the paper's 13 features lie."""

    def prepare(self, music: Performance) -> Example:
        return describe(
            music, self.features, window_seconds=self.window_seconds, hop_seconds=self.hop_seconds
        )

    def _recognizer(
        self, classifier: WindowClassifier, styles: Sequence[str], **options: Any
    ) -> MidiRecognizer:
        return MidiRecognizer(self.features, classifier, styles, **options)

    def _with_outlier_test(
        self, state: State, scorer: Any, least_margin: float
    ) -> WindowClassifier:
        arrays = state.within("outliers").arrays | {"columns": np.array(self.paper_columns)}
        return WindowClassifier.restore(
            state,
            scorer(**state.within("scorer").arrays),
            OutlierTest(**arrays),
            least_margin=least_margin,
            threshold=self.sure_threshold,
        )


@dataclass(frozen=True)
class PaperMethod(PlayingMethod):
    """One learner on the paper's 13 features."""

    feature_names: tuple[str, ...] = paper_features.NAMES

    extractor_name = "paper"
    scorer_type: ClassVar[type]
    fixed_threshold: ClassVar[float | None] = None

    @property
    def sure_threshold(self) -> float:
        return self.fixed_threshold or super().sure_threshold

    @property
    def least_margin(self) -> float:
        return 0.0

    @property
    def paper_columns(self) -> list[int]:
        return positions(paper_features.NAMES, self.feature_names)

    def features(self, windows: Windows) -> np.ndarray:
        columns = positions(self.feature_names, paper_features.NAMES)
        return paper_features.paper_features(windows).take(columns, axis=1)

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> WindowClassifier:
        training = TrainingSet.of(examples, labels, seed=seed)
        held_out = np.empty(training.ratings.shape)
        for seen, unseen in training.splits():
            scorer = self._learn(training.select(seen), seed)
            held_out[unseen] = scorer.scores(training.features[unseen])
        return WindowClassifier.fit(
            training,
            self._learn(training, seed),
            OutlierTest.fit(training, self.paper_columns),
            held_out[:, None],
            overlap=self.overlap,
            least_margin=self.least_margin,
            threshold=self.fixed_threshold,
        )

    def restore(self, state: State) -> WindowClassifier:
        self.features(one_note_window())  # Refuses a feature that is not known.
        return self._with_outlier_test(state, self.scorer_type, self.least_margin)

    @abstractmethod
    def _learn(self, training: TrainingSet, seed: int) -> Scorer: ...


@dataclass(frozen=True)
class Bayes(PaperMethod):
    """The least normalized distance wins, if it is under `distance_ratio` times the next."""

    distance_ratio: float = 0.85

    scorer_type = NormalizedDistance
    # The paper abstains by the distance ratio, so no threshold is learned beside it.
    fixed_threshold = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.distance_ratio <= 1:
            raise InputError("a distance ratio lies above 0 and at most at 1")

    @property
    def least_margin(self) -> float:
        return -math.log(self.distance_ratio)

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        windows, _, of_windows = measures.stacked(judgements, labels)
        curve = measures.errors_against_ratio(windows, of_windows)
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
class Ensemble(PlayingMethod, EnsembleMethod):
    """Our default: ridge regressions and a small network on about 2,400 features."""

    feature_names: tuple[str, ...] = NAMES
    extractor_version: int = 2

    extractor_name = "histograms"

    @property
    def paper_columns(self) -> list[int]:
        return positions(FAMILIES[0].column_names, self.feature_names)

    @property
    def broad_columns(self) -> list[int]:
        names = [name for family in summary.FAMILIES for name in family.column_names]
        return positions(names, self.feature_names)

    @property
    def histogram_columns(self) -> list[list[int]]:
        return [positions(f.column_names, self.feature_names) for f in FAMILIES if not f.mixed]

    def features(self, windows: Windows) -> np.ndarray:
        return extractor_of(self.feature_names)(windows)

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> WindowClassifier:
        """Each take goes on with the reach within which it may be altered."""
        reach = self._safe_reach(examples, labels)
        examples = [example._replace(source=(example.source, reach)) for example in examples]
        return super().fit(examples, labels, seed=seed)

    def altered(
        self, example: Example, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        copies = min(math.ceil(count / WINDOWS_PER_COPY), MOST_COPIES)
        # Windows that overlap much would teach little more.
        each = min(math.ceil(count / copies), math.ceil(len(example.features) / 3))
        places, tables = zip(
            *(self._sampled(example, each, rng) for _ in range(copies)), strict=True
        )
        return np.concatenate(places), np.concatenate(tables)

    def anything_else(self, examples: Sequence[Example], rng: np.random.Generator) -> np.ndarray:
        tables = [
            self._sampled(examples[row], WINDOWS_PER_SPOILED_COPY, rng, spoil=True)[1]
            for row in rng.integers(len(examples), size=SPOILED_COPIES)
        ]
        return np.concatenate([_random_windows(self), *tables])

    def restore(self, state: State) -> WindowClassifier:
        self.features(one_note_window())  # Refuses a feature that is not known.
        if self.extractor_version == 1:
            return self._with_outlier_test(state, EnsembleScorer, 0)
        return super().restore(state)

    def _safe_reach(self, examples: Sequence[Example], labels: Labels) -> np.ndarray:
        columns = self.broad_columns
        broad = replace(self, feature_names=tuple(self.feature_names[n] for n in columns))
        styles = [list(compress(examples, r == r.max())) for r in labels.ratings.T]
        return safe_reach(
            [np.concatenate([e.features[:, columns] for e in takes]) for takes in styles],
            [
                min(takes, key=lambda e: abs(len(e.features) - PROBE_WINDOWS)).source
                for takes in styles
            ],
            lambda take: broad.prepare(take).features,
        )

    def _sampled(
        self, example: Example, count: int, rng: np.random.Generator, *, spoil: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places and features of up to `count` windows, spread over one altered copy."""
        take, reach = example.source
        copy, seconds = varied(take, rng, reach), self.window_seconds
        if spoil:
            copy = spoiled(copy, rng)
        if rng.random() < SHORT_SHARE:
            seconds *= LATEST_SHARE
        start = window_starts(copy, window_seconds=seconds, hop_seconds=self.hop_seconds)
        if not (count := min(count, len(start))):
            return np.empty(0), example.features[:0]
        place = (np.arange(count) + rng.random()) / count
        chosen = start[(place * len(start)).astype(int)]
        return place, features_at(copy, chosen, self.features, window_seconds=seconds)


@lru_cache(maxsize=1)
def _random_windows(method: Ensemble) -> np.ndarray:
    rng, tables = np.random.default_rng(0), []
    for length, share in ((1, 1 - SHORT_SHARE), (LATEST_SHARE, SHORT_SHARE)):
        seconds = length * method.window_seconds
        playing, start = random_playing(round(share * RANDOM_WINDOWS), seconds, rng)
        tables.append(
            features_at(playing, microseconds(start), method.features, window_seconds=seconds)
        )
    return np.concatenate(tables)


def mean_paper_features(corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
    """The usable takes, and for each the paper's 13 features, averaged over its windows."""
    corpus, examples = corpus.prepared(Linear())
    names = [name.replace(" ", "_") for name in paper_features.NAMES]
    return corpus, names, np.array([example.features.mean(0, float) for example in examples])
