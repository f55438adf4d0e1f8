"""What the methods for takes share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from stilema.corpus.corpus import Corpus
from stilema.errors import InputError
from stilema.learn.method import Classifier, Judgement, Labels, Method, State
from stilema.windows import measures
from stilema.windows.classifier import WindowClassifier, WindowJudgements
from stilema.windows.families import Topic
from stilema.windows.lesson import Allowance, Lesson, WindowTable
from stilema.windows.replay import HeldOutTake
from stilema.windows.syllabus import Course
from stilema.windows.training_set import TrainingSet

WINDOW_SECONDS_RANGE = (0.25, 60)
HOP_SECONDS_RANGE = (0.05, 60)
# A live decision goes back over at most this much that no earlier one has heard.
CATCHING_UP_SECONDS = 5
MOST_WINDOWS = 100_000
# Calibration doubts few cases, so much that a few short takes could never be sure of anything.
LEAST_CASES = 20


def check_seconds(name: str, seconds: float, allowed: tuple[float, float]) -> None:
    low, high = allowed
    if not low <= seconds <= high:
        raise InputError(f"a {name} of {seconds:g} s is out of range; choose {low} to {high} s")


def window_grid(first: float, last: float, length: float, hop: float) -> np.ndarray:
    """The starts of the windows that end by `last`. A shorter span is one window."""
    count = max(int((last - first - length) / hop + 1e-9), 0) + 1
    if count > MOST_WINDOWS:
        raise InputError(f"gives more than {MOST_WINDOWS:,} windows; split it, or use a longer hop")
    return first + hop * np.arange(count)


class Ear(Protocol):
    """What turns live music into the features of a method's windows."""

    def feed(self, time_seconds: float, music: Any, /) -> None: ...

    def release_all(self, time_seconds: float) -> None: ...

    def listen(self, time_seconds: float, ago_seconds: np.ndarray) -> tuple[np.ndarray, float]:
        """The features of the windows that ended so long ago, and for how long all has been quiet.

        The earliest window comes first, and those in which nothing was played are left out.
        """
        ...


@dataclass(frozen=True)
class WindowMethod(Method):
    """A method that judges a take by its windows."""

    window_seconds: float = 5.0
    hop_seconds: float = 1.0
    feature_names: tuple[str, ...] = ()
    extractor_version: int = 1

    extractor_name: ClassVar[str]

    def __post_init__(self) -> None:
        check_seconds("window", self.window_seconds, WINDOW_SECONDS_RANGE)
        check_seconds("hop", self.hop_seconds, HOP_SECONDS_RANGE)
        # A model file gives tuples back as lists.
        vars(self).update({k: tuple(v) for k, v in vars(self).items() if isinstance(v, list)})

    @property
    def extractor(self) -> dict[str, Any]:
        return {"name": self.extractor_name, "version": self.extractor_version}

    @property
    def sure_threshold(self) -> float:
        """For a file, or a window judged alone."""
        return 0.8

    @property
    def least_margin(self) -> float:
        """By how much the best raw score must lead for an answer to be clear."""
        return 0.0

    def cases(self, training: TrainingSet) -> float:
        """How many independent cases its overlapping windows are worth to calibration."""
        count, overlap = training.stands_for.sum(), max(self.window_seconds / self.hop_seconds, 1)
        return float(max(count / overlap, min(count, LEAST_CASES)))

    @property
    def scales(self) -> Sequence[WindowMethod]:
        """The method, and after it any that judges shorter windows for the tracker."""
        return [self]

    @property
    def knob_scale(self) -> WindowMethod:
        """The method whose windows turn a knob."""
        return self

    @property
    def broad_columns(self) -> list[int]:
        """The plain, smooth measures among its features."""
        return list(range(len(self.feature_names)))

    @abstractmethod
    def prepare(self, music: Any) -> WindowTable: ...

    def described(self, corpus: Corpus) -> tuple[Corpus, list[WindowTable]]:
        """The usable takes and their tables, without what only training needs."""
        return corpus.prepared(self)

    @classmethod
    def mean_features(cls, corpus: Corpus) -> tuple[Corpus, list[str], np.ndarray]:
        """The usable takes, the features' names, and each take's means over its windows."""
        method = cls().suited_to([piece.music for piece in corpus.pieces])
        corpus, examples = method.described(corpus)
        names = [name.replace(" ", "_") for name in method.feature_names]
        return corpus, names, np.array([example.features.mean(0, float) for example in examples])

    @abstractmethod
    def topics(self, example: WindowTable) -> list[Topic]:
        """The columns that can be put into words for this take."""

    def picture(self, example: WindowTable) -> Any:
        """What a page draws the take from."""
        return example.music

    @abstractmethod
    def longest_rest(self, example: WindowTable) -> float:
        """In seconds, as its `ear` would count it."""

    @abstractmethod
    def ear(self) -> Ear: ...

    def reach(self, examples: Sequence[WindowTable], labels: Labels) -> list[float]:
        """How far copies of these takes may stray, in the kind's own terms."""
        return []

    def allowances(self, window_counts: Sequence[int], seed: int) -> list[Allowance]:
        """For takes with so many windows."""
        return [Allowance(count, 0, 0, (seed, row)) for row, count in enumerate(window_counts)]

    def lesson(self, example: WindowTable, allowance: Allowance, reach: list[float]) -> Lesson:
        return Lesson.of(example, self.hop_seconds)

    def lesson_of(self, music: Any, allowance: Allowance, reach: list[float]) -> Lesson:
        """Of a take that is not yet prepared, which may spare work that the lesson would drop."""
        return self.lesson(self.prepare(music), allowance, reach)

    def lessons(
        self, examples: Sequence[WindowTable], reach: list[float], *, seed: int
    ) -> list[Lesson]:
        allowances = self.allowances([len(example.features) for example in examples], seed)
        return [self.lesson(*pair, reach) for pair in zip(examples, allowances, strict=True)]

    def anything_else(self) -> np.ndarray:
        """Windows × features of made-up music that is in no style, if the method learns that."""
        return np.zeros((0, len(self.feature_names)), np.float32)

    def fit(
        self, examples: Sequence[WindowTable], labels: Labels, *, seed: int
    ) -> WindowClassifier:
        """For whole files alone. A model that can also listen has a `Follower`."""
        lessons = self.lessons(examples, self.reach(examples, labels), seed=seed)
        return self.learn(Course(lessons, self.anything_else()), labels, seed=seed)[0]

    def learn(
        self, course: Course, labels: Labels, *, seed: int
    ) -> tuple[WindowClassifier, list[HeldOutTake]]:
        training = TrainingSet.of(course.lessons, labels, seed=seed)
        classifier, held_out = self._learn(training, course, seed)
        logits = classifier.windows.logits(held_out[training.is_own])
        numbers, first = np.unique(training.take[training.is_own], return_index=True)
        styles = training.style[training.first_rows].tolist()
        return classifier, [
            HeldOutTake(int(number), style, own, course.lessons[number].busy_share)
            for number, style, own in zip(numbers, styles, np.split(logits, first[1:]), strict=True)
        ]

    @abstractmethod
    def _learn(
        self, training: TrainingSet, course: Course, seed: int
    ) -> tuple[WindowClassifier, np.ndarray]:
        """The classifier, and each window's scores by learners that never saw its take."""

    @abstractmethod
    def restore(self, state: State) -> Classifier:
        """A `Follower`."""

    @abstractmethod
    def restore_classifier(self, state: State) -> WindowClassifier: ...

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        windows, labels = measures.stacked(judgements, labels)
        named = windows.named(self.sure_threshold, self.least_margin)
        return measures.window_measures(windows, named, labels, self._says_yes(windows))

    def _says_yes(self, windows: WindowJudgements) -> np.ndarray:
        return np.eye(windows.logits.shape[1], dtype=bool)[windows.logits.argmax(axis=1)]
