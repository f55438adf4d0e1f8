"""What one style's expert, and the music that it learned from, say about a melody's chords."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.experts.contexts import HARMONIES, MELODY, NO_HARMONY, NO_NOTE, PHRASE
from stilema.experts.networks import Experts, Tally
from stilema.theory.functions import CLASSES

# The expert of the relative key has heard many of the same turns, and has this much weight.
RELATIVE_WEIGHT = 0.2
HINDSIGHT_WEIGHT = 0.5
# Hindsight trusts counts as far as they outweigh so many cases of a broader context.
PRIOR_CASES = 6


def has_learned(experts: Experts, style: int, *, minor: bool) -> bool:
    """Whether a style had music in this mode. If not, its other mode stands in both places."""
    own, other = experts.tallies[style][minor], experts.tallies[style][not minor]
    if not np.array_equal(own.rows, other.rows):
        return True
    degrees = np.bincount(own.features[:, 1], own.counts, NO_NOTE)
    return bool(degrees[3] > degrees[4]) == minor


@dataclass(frozen=True, eq=False)
class Adviser:
    """The expert of one `style` for one mode, helped by that of the relative key."""

    experts: Experts
    style: int
    minor: bool

    @property
    def tally(self) -> Tally:
        return self.experts.tallies[self.style][self.minor]

    def predict(self, features: np.ndarray) -> list[np.ndarray]:
        """For rows of features, the probabilities of function, inversion and dissonance."""
        function, *others = self._predict(self.minor, features)
        if self._knows_relative:
            semitones = -3 if self.minor else 3
            relative = self._predict(not self.minor, _transposed(features, semitones))[0]
            relative = np.roll(relative, -3 * semitones, axis=1)
            function = function ** (1 - RELATIVE_WEIGHT) * relative**RELATIVE_WEIGHT
        return [function / function.sum(axis=1, keepdims=True), *others]

    def hindsight(self, following: np.ndarray) -> np.ndarray:
        """How much more to favour each function, given the features of the beat after it.

        An expert looks one note ahead. Its training rows also tell what the note after that, and
        the place in the phrase, say about the chord before.
        """
        features, counts = self.tally.features, self.tally.counts
        shares = [np.full(NO_HARMONY + 1, 1 / (NO_HARMONY + 1))]
        for column in (*range(MELODY.stop), PHRASE):
            alike = features[:, column] == following[column]
            features, counts = features[alike], counts[alike]
            cases = np.bincount(features[:, HARMONIES.stop - 1], counts, NO_HARMONY + 1)
            shares.append((cases + PRIOR_CASES * shares[-1]) / (cases.sum() + PRIOR_CASES))
        return (shares[-1] / shares[2])[:CLASSES] ** HINDSIGHT_WEIGHT

    @cached_property
    def _knows_relative(self) -> bool:
        return has_learned(self.experts, self.style, minor=not self.minor)

    def _predict(self, minor: bool, features: np.ndarray) -> list[np.ndarray]:
        return [output[:, self.style] for output in self.experts.predict_proba(minor, features)]


def _transposed(features: np.ndarray, semitones: int) -> np.ndarray:
    moved = features.astype(int)
    for columns, absent in ((MELODY, NO_NOTE), (HARMONIES, NO_HARMONY)):
        values = moved[:, columns]
        moved[:, columns] = np.where(
            values == absent, absent, (values + semitones * absent // 12) % absent
        )
    return moved
