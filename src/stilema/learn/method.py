"""What every way of learning styles looks like, for scores and performances alike.

A `Method` turns music into examples without learning anything, so each file is prepared once for
all folds. Fitting gives a `Classifier`, whose state is arrays and JSON.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

# Why a classifier cannot tell whether music is by someone else: it knows no such music by others,
# its method only compares the styles with each other, an earlier release trained it, or it
# learned other voices than those that are judged.
Unknown = Literal["no_reference", "closed_set", "outdated", "other_voices"]


@dataclass(frozen=True, eq=False)
class Labels:
    """The style index and the group index of each example.

    `ratings` (examples × styles, from 0 to 1) says how far each example is in each style. It is
    one-hot for examples that nobody rated.
    """

    style: np.ndarray
    group: np.ndarray
    ratings: np.ndarray

    @property
    def style_count(self) -> int:
        return self.ratings.shape[1]

    def select(self, rows: np.ndarray) -> Labels:
        return Labels(self.style[rows], self.group[rows], self.ratings[rows])

    def works(self) -> tuple[np.ndarray, np.ndarray]:
        """Each example's work, and each work's style. A work is a group's examples in one style."""
        works, work = np.unique(self.group * self.style_count + self.style, return_inverse=True)
        return work, works % self.style_count

    def sum_by_work(self, counts: np.ndarray) -> np.ndarray:
        """Works × columns, from examples × columns."""
        work, style_of = self.works()
        sums = np.zeros((len(style_of), counts.shape[1]), int)
        np.add.at(sums, work, counts)
        return sums


@dataclass(frozen=True, eq=False)
class Judgement:
    """A classifier's answer about one piece or one window.

    `probabilities` are calibrated, and hold if the music is in one of the styles. `someone_else`
    is the chance that it is in none; `cannot_tell` says why that is missing, if it is needed.
    `familiar` says for each style whether the music resembles that style's training music at all.
    A method withholds "sure" from music that is `ambiguous` between styles.
    `threshold` is the share from which this classifier is sure, if it has measured its own.
    `log_ratios` are each style's log-likelihood ratio against someone else, where the method
    measures these and `someone_else` follows from them.
    `resampled` are the judgements of classifiers that each lack a part of the training pieces.
    One that is `at_chance` did no better than guessing on its own held-out pieces.
    `details` holds what the method's `measures` need, such as each window's probabilities.
    """

    probabilities: np.ndarray
    familiar: np.ndarray
    ambiguous: bool = False
    details: dict[str, Any] = field(default_factory=dict)
    threshold: float | None = None
    someone_else: float | None = None
    cannot_tell: Unknown | None = None
    log_ratios: np.ndarray | None = None
    resampled: Sequence[Judgement] = ()
    at_chance: bool = False


class State(NamedTuple):
    """All that a classifier has learned, as `arrays` and JSON `settings`."""

    arrays: dict[str, np.ndarray]
    settings: dict[str, Any]

    def within(self, name: str) -> State:
        """The part that `nest` stored under `name`."""
        return State(self.arrays_in(name), self.settings[name])

    def arrays_in(self, name: str) -> dict[str, np.ndarray]:
        prefix = f"{name}/"
        return {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}

    @classmethod
    def nest(cls, **parts: State) -> State:
        arrays = {f"{name}/{k}": v for name, part in parts.items() for k, v in part.arrays.items()}
        return cls(arrays, {name: part.settings for name, part in parts.items()})


@dataclass(frozen=True, eq=False)
class ArrayLearner:
    """A dataclass whose state is its arrays. Any other fields come first, and are not stored."""

    def state(self) -> State:
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return State({name: v for name, v in values.items() if isinstance(v, np.ndarray)}, {})

    @classmethod
    def restore(cls, state: State, *other_fields: Any) -> Self:
        return cls(*other_fields, **state.arrays)


class Classifier(Protocol):
    """A fitted model of styles.

    Each of these is None unless the classifier has it.

    Attributes
    ----------
    confusion, with_confusion
        Held-out true × likeliest styles, and what gives a copy with those of a fuller test.
    repertoire, known_ratios
        The built-in background of scores, and a style's ratios among works of known authorship.
    trial, syllabus
        How it followed its held-out takes, and what it keeps of them to learn more.
    """

    confusion: Any = None
    with_confusion: Any = None
    repertoire: Any = None
    known_ratios: Any = None
    trial: Any = None
    syllabus: Any = None

    def judge(self, example: Any) -> Judgement: ...

    def state(self) -> State: ...


class Method(Protocol):
    """A way of learning: a dataclass whose fields are its options, as JSON for the model file."""

    has_background: ClassVar[bool] = False

    @property
    def sure_threshold(self) -> float:
        """The share of the table from which a verdict is sure, unless the user chooses another."""
        ...

    @property
    def extractor(self) -> dict[str, Any]:
        """The `name` and `version` of what `prepare` computes, and all else that it rests on.

        A change to what it computes, or to how that is learned, needs a new version. What stored
        models need of the old one goes to ``models/upgrade``.
        """
        ...

    def suited_to(self, music: Sequence[Any], /) -> Self:
        """The method with any options that only its training music can settle."""
        return self

    def prepare(self, music: Any) -> Any: ...

    def fit(self, examples: Sequence[Any], labels: Labels, *, seed: int) -> Classifier: ...

    def restore(self, state: State) -> Classifier: ...

    def measures(self, judgements: Sequence[Judgement], labels: Labels) -> dict[str, Any]:
        """The method's own figures over held-out judgements, as JSON values."""
        ...
