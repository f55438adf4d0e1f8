"""What the methods for takes share, and what a kind of music must supply to have the default."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from stilema.errors import InputError
from stilema.learn.method import Judgement, Labels, State
from stilema.learn.windows import measures
from stilema.learn.windows.classifier import WindowClassifier, WindowJudgements
from stilema.learn.windows.ensemble import EnsembleScorer
from stilema.learn.windows.novelty import Novelty
from stilema.learn.windows.recognizer import Recognizer
from stilema.learn.windows.training_set import Example, TrainingSet

WINDOW_SECONDS_RANGE = (0.25, 60)
HOP_SECONDS_RANGE = (0.05, 60)
# Neighbouring windows overlap, so more than this would cost time and teach nothing.
OWN_WINDOWS, ALTERED_WINDOWS = 6_500, 2_500


def check_seconds(name: str, seconds: float, allowed: tuple[float, float]) -> None:
    low, high = allowed
    if not low <= seconds <= high:
        raise InputError(f"a {name} of {seconds:g} s is out of range; choose {low} to {high} s")


@dataclass(frozen=True)
class WindowMethod(ABC):
    """A method that judges a take by its windows."""

    window_seconds: float = 5.0
    hop_seconds: float = 1.0
    feature_names: tuple[str, ...] = ()
    extractor_version: int = 1

    extractor_name: ClassVar[str]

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
        """For a model that measured none of its own."""
        return 0.7

    @property
    def overlap(self) -> float:
        """How many windows share each moment."""
        return max(self.window_seconds / self.hop_seconds, 1)

    @abstractmethod
    def prepare(self, music: Any) -> Example: ...

    @abstractmethod
    def fit(
        self, examples: Sequence[Example], labels: Labels, *, seed: int
    ) -> WindowClassifier: ...

    @abstractmethod
    def restore(self, state: State) -> WindowClassifier: ...

    def recognizer(
        self,
        classifier: WindowClassifier,
        styles: Sequence[str],
        *,
        chosen: np.ndarray,
        window_seconds: float | None = None,
        threshold: float | None = None,
        steady: bool = True,
    ) -> Recognizer:
        """Listens for the `chosen` styles. Without a `threshold` it has the classifier's own."""
        if window_seconds not in (None, self.window_seconds):
            raise InputError(
                f"this model was trained on windows of {self.window_seconds:g} s and would err on "
                f"others; leave out --window, or train it with --window {window_seconds:g}"
            )
        return self._recognizer(
            classifier,
            styles,
            chosen=chosen,
            window_seconds=self.window_seconds,
            hop_seconds=self.hop_seconds,
            threshold=threshold,
            steady=steady,
        )

    @abstractmethod
    def _recognizer(
        self, classifier: WindowClassifier, styles: Sequence[str], **options: Any
    ) -> Recognizer:
        """The kind's own subclass, given all that `Recognizer` takes."""

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        windows, named, labels = measures.stacked(judgements, labels)
        return measures.window_measures(windows, named, labels, self._says_yes(windows))

    def _says_yes(self, windows: WindowJudgements) -> np.ndarray:
        return np.eye(windows.logits.shape[1], dtype=bool)[windows.logits.argmax(axis=1)]


@dataclass(frozen=True)
class EnsembleMethod(WindowMethod):
    """Ridge regressions and a small network, which also learn from what the kind makes up."""

    @property
    @abstractmethod
    def broad_columns(self) -> Sequence[int]:
        """A few dozen broad measures, which are all that a handful of takes can support."""

    @property
    def histogram_columns(self) -> Sequence[Sequence[int]]:
        """Sets of columns that share a unit, and so a scale."""
        return ()

    @property
    def column_weights(self) -> np.ndarray | float:
        """How loud each standardized feature is, so that a large set need not drown a small one."""
        return 1.0

    @abstractmethod
    def altered(
        self, example: Example, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to about `count` windows of copies of a take that are altered, but still its style.

        Returns where in the take each lies, from 0 up to 1, and windows × features.
        """

    @abstractmethod
    def anything_else(self, examples: Sequence[Example], rng: np.random.Generator) -> np.ndarray:
        """Windows × features of a thousand or so windows that are in none of the styles.

        The array is overwritten, so it must be a new one.
        """

    def fit(self, examples: Sequence[Example], labels: Labels, *, seed: int) -> WindowClassifier:
        rng = np.random.default_rng(seed)
        training = TrainingSet.of(
            examples,
            labels,
            seed=seed,
            most_windows=OWN_WINDOWS,
            alter=partial(self.altered, rng=rng),
            altered_windows=ALTERED_WINDOWS,
        )
        others, broad = self.anything_else(examples, rng), self.broad_columns
        means, of_broad = training.style_means, training.features[:, broad]
        else_variance = others[:, broad].var(axis=0)
        scorer, held_out = EnsembleScorer.fit(
            training,
            others,
            broad=broad,
            histograms=self.histogram_columns,
            column_weights=self.column_weights,
            rng=rng,
        )
        novelty = Novelty.fit(training._replace(features=of_broad), held_out, else_variance, broad)
        return WindowClassifier.fit(
            training,
            scorer,
            novelty,
            held_out,
            overlap=self.overlap,
            with_bias=True,
            style_means=means,
        )

    def restore(self, state: State) -> WindowClassifier:
        scorer = EnsembleScorer(**state.within("scorer").arrays)
        novelty = Novelty(**state.within("outliers").arrays)
        return WindowClassifier.restore(
            state, scorer, novelty, least_margin=0, threshold=self.sure_threshold
        )
