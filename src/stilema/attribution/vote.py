"""The choice among candidates as stored models of extractor versions 1 to 3 make it.

Nothing is trained this way any more. Such a model keeps its probabilities.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.attribution.background import Background
from stilema.attribution.discriminant import Discriminant
from stilema.attribution.example import Example, Weighing, centred
from stilema.experts.networks import Experts
from stilema.learn.calibration import ByLength
from stilema.learn.method import State
from stilema.patterns.bags import PER_NOTES, columns_in, rows_for
from stilema.patterns.viewpoints import viewpoint_of

SHRINKAGE = 0.05
WHOLE_NOTES = 400
MOST_RATIO = 5.0


@dataclass(frozen=True, eq=False)
class Vote:
    """Version 1: a ridge, a logistic regression, the patterns' rates and the harmonic experts."""

    stored: State

    def logits(self, example: Example) -> np.ndarray:
        """One sample × candidates."""
        patterns = self._by_learner(example).sum(axis=0)
        patterns[0] += self.stored.arrays["voices/ridge_offsets"]
        harmonic = self._experts.predict(example.contexts).log_likelihood.mean(axis=0)
        return self._calibration.at(example.bag.notes).logits(np.r_[patterns, [harmonic]])[None]

    def weigh(self, example: Example) -> Weighing:
        bag, voices = example.bag, self.stored.within("voices").arrays
        by_pattern = self._calibration.at(bag.notes).scale[:-1] @ self._by_learner(example)
        return Weighing(
            centred(by_pattern, self.logits(example)[0], bag),
            rows_for(bag.keys, voices["vocabulary"], voices["rates"]),
            voices["notes"],
        )

    @property
    def confusion(self) -> None:
        return None

    def state(self) -> State:
        return self.stored

    def _by_learner(self, example: Example) -> np.ndarray:
        bag, vocabulary = example.bag, self.stored.arrays["voices/vocabulary"]
        return rows_for(bag.keys, vocabulary, self._weights) * bag.profile[:, None, None]

    @cached_property
    def _weights(self) -> np.ndarray:
        """The third is a pattern's log-share of its viewpoint, shrunk toward all styles'."""
        voices = self.stored.within("voices").arrays
        counts = voices["rates"] * (voices["notes"] / PER_NOTES)
        _, first, viewpoint = np.unique(
            viewpoint_of(voices["vocabulary"]), return_index=True, return_inverse=True
        )
        totals = np.add.reduceat(counts, first)[viewpoint] + 1
        floor = ((SHRINKAGE * counts + 1) / totals).mean(axis=1, keepdims=True)
        counted = np.log(counts / totals + floor)
        counted -= counted.mean(axis=1, keepdims=True)
        return np.concatenate([voices["learned"], counted[:, None]], axis=1)

    @cached_property
    def _experts(self) -> Experts:
        return Experts.restore(self.stored.within("voting_experts"))

    @cached_property
    def _calibration(self) -> ByLength:
        return ByLength.restore(self.stored)


@dataclass(frozen=True, eq=False)
class Blend:
    """Versions 2 and 3: the vote, and each candidate's likeness against the model's background."""

    stored: State

    def logits(self, example: Example) -> np.ndarray:
        """Samples × candidates: from all the works, and then from all but each inner fold."""
        bag, arrays = example.bag, self.stored.arrays
        shifts = rows_for(bag.keys, arrays["vote/voices/vocabulary"], arrays["folds/shifts"])
        shifts = np.pad(np.tensordot(bag.profile, shifts, 1), ((1, 0), (0, 0)))
        ratios, factor = self._likeness(example)
        return self._say * (self._vote.logits(example) + shifts) + factor * ratios

    def weigh(self, example: Example) -> Weighing:
        bag, voted = example.bag, self._vote.weigh(example)
        by_pattern, (_, factor) = self._say * voted.by_pattern, self._likeness(example)
        likeness = self._cosines.by_pattern(example.against(self.background))
        by_pattern[columns_in(self.background.vocabulary, bag.keys) >= 0] += factor[0] * likeness
        return voted._replace(by_pattern=centred(by_pattern, self.logits(example)[0], bag))

    @property
    def confusion(self) -> np.ndarray:
        return self.stored.arrays["folds/confusion"]

    def state(self) -> State:
        return self.stored

    @cached_property
    def background(self) -> Background:
        return Background.restore(self.stored.within("likeness").within("background"))

    def _likeness(self, example: Example) -> tuple[np.ndarray, np.ndarray]:
        """Samples × candidates: the log-ratios at full length, and what they are multiplied by."""
        piece, weights = example.against(self.background), self._weights
        shown = np.sqrt(np.minimum(piece.notes / np.minimum(self._own["notes"], WHOLE_NOTES), 1))
        ratios = self._cosines.scores(piece) - weights[1] * piece.crowding / 2 + weights[4]
        ratios += shown * (weights[2] * self._own["coherence"] + weights[3])
        largest = np.abs(shown * ratios).max(axis=1, keepdims=True)
        return ratios, (1 - self._say) * shown * MOST_RATIO / np.maximum(largest, MOST_RATIO)

    @cached_property
    def _own(self) -> dict[str, np.ndarray]:
        return self.stored.within("likeness").within("candidates").arrays

    @cached_property
    def _weights(self) -> np.ndarray:
        """Of the residual, the manner, the coherence, the length and a constant, by candidate."""
        return self._own["weights"].T @ [
            np.ones(len(self._own["works"])),
            self._own["works"] ** -0.5,
        ]

    @cached_property
    def _cosines(self) -> Discriminant:
        residuals, manners = (np.moveaxis(self._own[n], -1, 0) for n in ("residuals", "manners"))
        return Discriminant(
            self.background, residuals * self._weights[0], manners * self._weights[1]
        )

    @cached_property
    def _vote(self) -> Vote:
        return Vote(self.stored.within("vote"))

    @property
    def _say(self) -> float:
        return self.stored.settings["folds"]["say"]
