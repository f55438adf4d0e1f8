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

from stilema.errors import InputError
from stilema.learn.cascade import CascadeNetwork
from stilema.learn.gaussian import LinearDiscriminant, NormalizedDistance
from stilema.learn.method import Judgement, Labels, State
from stilema.music.performance import Performance
from stilema.playing import paper_features
from stilema.playing.alterations import is_drumming, safe_reach, spoiled, varied
from stilema.playing.anything_else import random_playing
from stilema.playing.ear import MidiEar, sounded_until
from stilema.playing.features import (
    FAMILIES,
    FLOW_NAMES,
    NAMES,
    extractor_of,
    flow,
    registers,
    summary,
)
from stilema.playing.windows import (
    MICROSECONDS,
    Windows,
    cut,
    microseconds,
    one_note_window,
    window_starts,
    with_onsets,
)
from stilema.windows import measures
from stilema.windows.classifier import Scorer, WindowClassifier, WindowJudgements, calibrate
from stilema.windows.ensemble_method import EnsembleMethod
from stilema.windows.families import Family, Topic, names_of, positions, topics_of
from stilema.windows.follower import Follower
from stilema.windows.lesson import Allowance, Copies, WindowTable
from stilema.windows.method import Ear, WindowMethod
from stilema.windows.novelty import Novelty
from stilema.windows.syllabus import Course
from stilema.windows.training_set import TrainingSet

# Long files are described a batch at a time, which bounds the memory and keeps time linear.
BATCH_WINDOWS = 200
MOST_COPIES, WINDOWS_PER_COPY, WINDOWS_PER_SPOILED_COPY = 16, 12, 6
PROBE_WINDOWS = 40
# On the paper's features, playing this near to a style is never foreign, however few the takes.
LEAST_DISTANCE = 5.5
RANDOM_WINDOWS, LEAST_RANDOM_SECONDS = 800, 4
# In a moment most histograms are nearly empty, so the broad measures and the flow are made louder.
MOMENT_EMPHASIS = 3
_ALSO_OF_DRUMS = ("velocities", "swing")


@dataclass(frozen=True)
class PlayingMethod(WindowMethod):
    """A method whose windows hold notes."""

    @abstractmethod
    def features(self, windows: Windows) -> np.ndarray:
        """Windows × `feature_names`."""

    def prepare(self, music: Performance) -> WindowTable:
        start = window_starts(
            music, window_seconds=self.window_seconds, hop_seconds=self.hop_seconds
        )
        if not len(start):
            raise InputError("no note begins in the part that is kept; play the take again")
        return WindowTable(start / MICROSECONDS, self.features_at(music, start), music)

    def features_at(self, music: Performance, start: np.ndarray) -> np.ndarray:
        """For windows that begin at these rising microseconds and hold a note."""
        batches, seconds = [], self.window_seconds
        for at in range(0, len(start), BATCH_WINDOWS):
            batch, nearby = start[at : at + BATCH_WINDOWS], music
            if len(batch) < len(start):
                first, last = batch[[0, -1]] / MICROSECONDS
                nearby = music.between(first - flow.LOOK_BACK_SECONDS, last + seconds + 1)
            batches.append(self.features(cut(nearby, batch, window_seconds=seconds)))
        return np.concatenate(batches)

    def longest_rest(self, example: WindowTable) -> float:
        take = example.music.between(*example.music.kept_seconds or (0, math.inf))
        return float((take.onset_seconds[1:] - sounded_until(take)[:-1]).max(initial=0))

    def ear(self) -> Ear:
        return MidiEar(self.features, self.window_seconds)

    def restore(self, state: State) -> Follower:
        self.features(one_note_window())  # Refuses a feature that is not known.
        return Follower.restore(self, state)


@dataclass(frozen=True)
class PaperMethod(PlayingMethod):
    """One learner on the paper's 13 features."""

    feature_names: tuple[str, ...] = paper_features.NAMES

    extractor_name = "paper"
    scorer_type: ClassVar[type]

    @property
    def paper_columns(self) -> list[int]:
        return positions(paper_features.NAMES, self.feature_names)

    def features(self, windows: Windows) -> np.ndarray:
        columns = positions(self.feature_names, paper_features.NAMES)
        return paper_features.paper_features(windows).take(columns, axis=1)

    def _learn(
        self, training: TrainingSet, course: Course, seed: int
    ) -> tuple[WindowClassifier, np.ndarray]:
        held_out = np.empty((len(training.ratings), 1, training.ratings.shape[1]))
        for seen, unseen in training.splits():
            scorer = self._scorer(training.select(seen), seed)
            held_out[unseen, 0] = scorer.scores(training.features[unseen])
        columns, slack = self.paper_columns, paper_features.LEAST_DEVIATION**2
        of_paper = training._replace(features=training.features[:, columns])
        return WindowClassifier(
            training.style_means,
            self._scorer(training, seed),
            Novelty.fit(of_paper, columns, slack, paper_features.LOG_OFFSET).at_least(
                LEAST_DISTANCE
            ),
            *calibrate(training, held_out, cases=self.cases(training), with_bias=False),
            self.least_margin,
        ), held_out

    def restore_classifier(self, state: State) -> WindowClassifier:
        return WindowClassifier.restore(state, self.scorer_type, self.least_margin)

    def topics(self, example: WindowTable) -> list[Topic]:
        return [[pair] for pair in zip(self.paper_columns, paper_features.WORDS, strict=True)]

    @abstractmethod
    def _scorer(self, training: TrainingSet, seed: int) -> Scorer: ...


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
        """The paper abstains by the distance ratio alone."""
        return 0.5

    @property
    def least_margin(self) -> float:
        return -math.log(self.distance_ratio)

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        windows, of_windows = measures.stacked(judgements, labels)
        curve = measures.errors_against_ratio(windows, of_windows)
        return super().measures(judgements, labels) | {"errors_against_distance_ratio": curve}

    def _scorer(self, training: TrainingSet, seed: int) -> Scorer:
        return NormalizedDistance.fit(training.features, training.ratings)


@dataclass(frozen=True)
class Linear(PaperMethod):
    """Rubine's linear classifier."""

    scorer_type = LinearDiscriminant

    def _scorer(self, training: TrainingSet, seed: int) -> Scorer:
        return LinearDiscriminant.fit(training.features, training.ratings)


@dataclass(frozen=True)
class Cascade(PaperMethod):
    """A cascade-correlation network with a yes/no output per style."""

    most_units: int = 8

    scorer_type = CascadeNetwork

    def _scorer(self, training: TrainingSet, seed: int) -> Scorer:
        return CascadeNetwork.fit(
            training.features, training.ratings, most_units=self.most_units, seed=seed
        )

    def _says_yes(self, windows: WindowJudgements) -> np.ndarray:
        return windows.scores[:, 0] > 0


@dataclass(frozen=True)
class Ensemble(PlayingMethod, EnsembleMethod):
    """Our default: ridge regressions and a small network on about 2,400 features."""

    feature_names: tuple[str, ...] = NAMES
    extractor_version: int = 3

    extractor_name = "histograms"
    moment_seconds = 0.5
    moment_features = FLOW_NAMES

    @property
    def families(self) -> Sequence[Family]:
        if FLOW_NAMES[0] not in self.feature_names:
            return FAMILIES
        louder = [f._replace(weight=MOMENT_EMPHASIS) for f in (*summary.FAMILIES, *flow.FAMILIES)]
        return [*louder, *(family for family in FAMILIES if not family.is_broad)]

    def topics(self, example: WindowTable) -> list[Topic]:
        """None of harmony for drums, or of drums for a horn."""
        if is_drumming(example.music):
            spoken = [f for f in FAMILIES if f in registers.FAMILIES or f.name in _ALSO_OF_DRUMS]
        else:
            spoken = [f for f in FAMILIES if f not in registers.FAMILIES]
        groups = ([family] for family in spoken if family.name != "paper_logarithms")
        return topics_of(groups, self.feature_names)

    def features(self, windows: Windows) -> np.ndarray:
        return extractor_of(self.feature_names)(windows)

    def reach(self, examples: Sequence[WindowTable], labels: Labels) -> list[float]:
        columns = self.broad_columns
        broad = replace(self, feature_names=names_of(self.broad_families))
        styles = [list(compress(examples, r == r.max())) for r in labels.ratings.T]
        return safe_reach(
            [np.concatenate([e.features[:, columns] for e in takes]) for takes in styles],
            [
                min(takes, key=lambda e: abs(len(e.features) - PROBE_WINDOWS)).music
                for takes in styles
            ],
            lambda take: broad.prepare(take).features,
        ).tolist()

    def copies(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Copies:
        rng = np.random.default_rng(allowance.seed)

        def copy() -> Performance:
            return varied(example.music, rng, np.array(reach))

        count = min(math.ceil(allowance.varied / WINDOWS_PER_COPY), MOST_COPIES)
        # Windows that overlap much would teach little more.
        each = math.ceil(min(allowance.varied / count, len(example.features) / 3))
        places, tables = zip(*(self._sampled(copy(), each, rng) for _ in range(count)), strict=True)
        spoilt = [
            self._sampled(spoiled(copy(), rng), min(left, WINDOWS_PER_SPOILED_COPY), rng)[1]
            for left in range(allowance.spoiled, 0, -WINDOWS_PER_SPOILED_COPY)
        ]
        return Copies(*map(np.concatenate, (places, tables, [tables[0][:0], *spoilt])))

    def anything_else(self) -> np.ndarray:
        return _random_windows(self)

    def _sampled(
        self, copy: Performance, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places and features of up to `count` windows, spread over an altered copy."""
        seconds = self.window_seconds
        start = window_starts(copy, window_seconds=seconds, hop_seconds=self.hop_seconds)
        if not (count := min(count, len(start))):
            return np.empty(0), np.empty((0, len(self.feature_names)), np.float32)
        place = (np.arange(count) + rng.random()) / count
        chosen = start[(place * len(start)).astype(int)]
        return place, self.features_at(copy, chosen)


@lru_cache(maxsize=2)
def _random_windows(method: Ensemble) -> np.ndarray:
    """Short windows come several to a stretch, so that they have something before them."""
    seconds = method.window_seconds
    length = max(seconds, LEAST_RANDOM_SECONDS)
    offsets = np.arange(length - seconds, -1e-6, -max(seconds, 1))[::-1]
    playing, start = random_playing(
        RANDOM_WINDOWS // len(offsets), length, np.random.default_rng(0)
    )
    start = microseconds(np.add.outer(start, offsets).ravel())
    start = with_onsets(playing, start, window_seconds=seconds)
    return method.features_at(playing, start)
