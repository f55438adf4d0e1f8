"""The values of a score, such as its year, from its patterns and its collections of pitches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from stilema.attribution.committee import Committee
from stilema.corpus.corpus import Corpus
from stilema.evidence import BarPlaces
from stilema.learn.method import State
from stilema.learn.regression import (
    Estimate,
    HabitPull,
    Pulls,
    Targets,
    ValueRegression,
    fit_each,
    packed,
    unpacked,
)
from stilema.music.score import Score
from stilema.patterns.bags import columns_in, common_keys, sparse_rows
from stilema.patterns.rates import times
from stilema.patterns.viewpoints import VIEWPOINT_SHIFT, Occurrences, viewpoint_of
from stilema.patterns.words import is_sayable, pattern_words
from stilema.theory.harmony import analyse

# A collection is the pitch classes of so many successive notes, in any key. Their keys are those
# of the last viewpoints that there could be.
COLLECTION_NOTES, FIRST_COLLECTION = (8, 16), 126
COLLECTIONS = "pitch collections"
# A collection counts as much as so many viewpoints.
COLLECTION_WEIGHT = 2
_MASKS = np.arange(4096)
_TURNED = np.array([(_MASKS >> by | _MASKS << 12 - by) & 4095 for by in range(12)])
_IN_ANY_KEY = _TURNED.min(axis=0)
_SCALES = {
    "a whole-tone": 0b010101010101,
    "a diatonic": 0b101010110101,
    "an octatonic": 0b011011011011,
    "an acoustic or melodic minor": 0b101010101101,
    "a harmonic minor": 0b100110101101,
}


class Rates(NamedTuple):
    """A score's distinct `keys`, sorted, and the cube root of each one's share of its viewpoint."""

    keys: np.ndarray
    roots: np.ndarray

    @classmethod
    def of(cls, key: np.ndarray) -> Rates:
        keys, counts = np.unique(key, return_counts=True)
        viewpoint = viewpoint_of(keys)
        roots = np.cbrt(counts / np.bincount(viewpoint, counts)[viewpoint])
        # Each viewpoint has one length, or a long piece would say more merely by its variety.
        weight = np.where(viewpoint < FIRST_COLLECTION, 1, COLLECTION_WEIGHT)
        roots *= np.sqrt(weight / np.bincount(viewpoint, roots**2)[viewpoint])
        return cls(keys, roots.astype(np.float32))


@dataclass(frozen=True, eq=False)
class ScoreRegressor:
    """A regression for each value, over one `vocabulary` of the `method`'s patterns."""

    method: Committee
    vocabulary: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    regressions: dict[str, ValueRegression] = field(default_factory=dict)

    def prepared(self, corpus: Corpus) -> tuple[Corpus, list[Rates]]:
        return corpus.prepared(self)

    def prepare(self, music: Score) -> Rates:
        return Rates.of(self._keys(music, self.method.occurrences(analyse(music)))[0])

    def fit(self, examples: Sequence[Rates], targets: Targets, *, seed: int) -> ScoreRegressor:
        vocabulary = common_keys(examples)  # type: ignore[arg-type]
        rows = ((columns_in(vocabulary, keys), roots, [len(keys)]) for keys, roots in examples)
        most = sum(len(rates.keys) for rates in examples)
        table = sparse_rows(rows, most=most, width=len(vocabulary))
        regressions = fit_each(table, targets, [np.ones(len(vocabulary), np.float32)])
        return replace(self, vocabulary=vocabulary, regressions=regressions)

    def judge(self, example: Rates) -> dict[str, Estimate]:
        features = self._features(example)
        return {name: each.estimate(features) for name, each in self.regressions.items()}

    def pulls(self, music: Score) -> dict[str, Pulls]:
        """A pattern's part in the score is shared among its occurrences, on their last notes."""
        found = self.method.occurrences(harmony := analyse(music))
        key, note = self._keys(music, found)
        features, column = self._features(Rates.of(key)), columns_in(self.vocabulary, key)
        counts = np.bincount(column[column >= 0], minlength=len(features))
        beat, places = (
            harmony.beats.index_at(music.onset_quarters)[note],
            BarPlaces(**harmony.places()),
        )
        starts = np.flatnonzero(np.diff(places.bar, prepend=-1))
        families = np.array([self._family(number) for number in range(128)])
        family = families[viewpoint_of(self.vocabulary)]

        def instance(terms: np.ndarray) -> str:
            """The pattern that adds most, of those that the piece repeats and that can be said."""
            repeated = np.flatnonzero((terms > 0) & (counts > 1))
            for best in repeated[np.argsort(-terms[repeated])]:
                if words := self._words(self.vocabulary[best], found, music):
                    first = beat[column == best].min()
                    return f"{words}: {times(counts[best])}, first at {places.words(first, first)}"
            return ""

        def of(regression: ValueRegression) -> Pulls:
            each = (regression.weights * features / np.maximum(counts, 1))[column] * (column >= 0)
            by_beat = np.bincount(beat, each - each.mean(), len(places.bar))
            terms, habits = regression.terms(features), []
            for name in np.unique(family).tolist():
                own = terms * (family == name)
                above = own * np.sign(own.sum()) * (features > regression.centre)
                habits.append(HabitPull(name, float(own.sum()), instance(above)))
            habits = sorted((h for h in habits if h.pull), key=lambda h: -abs(h.pull))
            return Pulls(places, starts, by_beat, habits)

        return {name: of(regression) for name, regression in self.regressions.items()}

    def state(self) -> State:
        vocabulary = State({"keys": self.vocabulary}, {})
        return State.nest(vocabulary=vocabulary, regressions=packed(self.regressions))

    def restore(self, state: State) -> ScoreRegressor:
        regressions = unpacked(state.within("regressions"), ValueRegression)
        return ScoreRegressor(self.method, state.within("vocabulary").arrays["keys"], regressions)

    def _keys(self, score: Score, found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """Every pattern and collection, and the row of the note on which it ends."""
        keys, notes = [found.key], [found.rows[found.note]]
        order = np.lexsort((-score.pitch, score.onset_quarters))
        bits = 1 << score.pitch[order].astype(np.int64) % 12
        for number, size in enumerate(COLLECTION_NOTES, start=FIRST_COLLECTION):
            if len(score) >= size and "chords" not in self.method.without:
                runs = np.lib.stride_tricks.sliding_window_view(bits, size)
                keys.append(_IN_ANY_KEY[np.bitwise_or.reduce(runs, 1)] | number << VIEWPOINT_SHIFT)
                notes.append(order[size - 1 :])
        return np.concatenate(keys), np.concatenate(notes)

    def _features(self, rates: Rates) -> np.ndarray:
        features, columns = (
            np.zeros(len(self.vocabulary)),
            columns_in(self.vocabulary, rates.keys),
        )
        features[columns[columns >= 0]] = rates.roots[columns >= 0]
        return features

    def _family(self, number: int) -> str:
        viewpoints = self.method.viewpoints
        return viewpoints[number].family if number < len(viewpoints) else COLLECTIONS

    def _words(self, key: int, found: Occurrences, score: Score) -> str:
        if (number := viewpoint_of(key)) >= FIRST_COLLECTION:
            size, mask = COLLECTION_NOTES[number - FIRST_COLLECTION], int(key) & 4095
            within = (name for name, scale in _SCALES.items() if 0 in mask & ~_TURNED[:, scale])
            where = next((f"within {name} scale" for name in within), "in no common scale")
            return f"{size} notes in a row use {mask.bit_count()} pitch classes, {where}"
        if not is_sayable(self.method.viewpoints[number]):
            return ""
        quarters = score.duration_quarters[found.notes_of(int((found.key == key).argmax()))]
        return pattern_words(int(key), self.method.viewpoints, quarters.tolist(), modal=False)
