"""The paper's neural experts: one network per style and mode that predicts the next harmony."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from stilema.experts.contexts import FEATURES, OUTPUTS, UNITS, Contexts, encode
from stilema.learn.method import Labels, State
from stilema.learn.network import Hyperparameters, Network
from stilema.parallel.progress import track
from stilema.theory.part_writing import part_writing_counts

MODES = ("major", "minor")


class ExpertTraining(NamedTuple):
    """How an expert is trained. Beyond `most_beats`, it learns from a random sample.

    Only one that `harmonizes` counts its style's part-writing.
    """

    hidden: int = 70
    epochs: int = 70
    decay: float = 6.0
    most_beats: int = 12_000
    harmonizes: bool = True


class Tally(NamedTuple):
    """The distinct rows of features and outputs in a style, sorted, and how often each occurs."""

    rows: np.ndarray
    counts: np.ndarray

    @property
    def features(self) -> np.ndarray:
        return self.rows[:, : len(FEATURES)]

    @property
    def outputs(self) -> np.ndarray:
        return self.rows[:, len(FEATURES) :]

    def total(self, condition: dict[int, int], harmony: int | None = None) -> int:
        """The beats on which these features have these values, and this harmony came, if given."""
        met = (self.features[:, list(condition)] == list(condition.values())).all(axis=1)
        return int(self.counts[met & (harmony is None or self.outputs[:, 0] == harmony)].sum())


class Predictions(NamedTuple):
    """What each expert made of each transition, as transitions × styles.

    `expectation` is the probability of the function that came (equation 1), `favourite` the
    function expected most, and `log_likelihood` that of the function, inversion and dissonance.
    """

    expectation: np.ndarray
    favourite: np.ndarray
    correct: np.ndarray
    log_likelihood: np.ndarray


@dataclass(frozen=True, eq=False)
class Experts:
    """A network for each style and mode, with the counts that it learned from.

    `networks` and `tallies` are indexed by style, then by mode (1 is minor).

    A style without music in one mode answers for it from the other.
    """

    networks: list[list[Network]]
    tallies: list[list[Tally]]
    part_writing: np.ndarray

    @classmethod
    def fit(
        cls, pieces: Sequence[Contexts], labels: Labels, training: ExpertTraining, *, seed: int
    ) -> Experts:
        networks, tallies, part_writing = [], [], []
        for style in track(range(labels.style_count), "Training experts", labels.style_count):
            own = [pieces[row] for row in np.flatnonzero(labels.style == style).tolist()]
            by_mode = [[piece for piece in own if piece.minor == minor] for minor in (False, True)]
            found = [_tally(chosen, training, seed) for chosen in by_mode if chosen]
            fitted = [_network(tally, training, seed) for tally in found]
            tallies.append([found[0], found[-1]])
            networks.append([fitted[0], fitted[-1]])
            counted = (part_writing_counts(piece.skeleton) for piece in own if training.harmonizes)
            part_writing.append(sum(counted))
        return cls(networks, tallies, np.array(part_writing))

    def predict_proba(self, minor: bool, features: np.ndarray) -> list[np.ndarray]:
        """For each of the `OUTPUTS`, probabilities as rows × styles × classes."""
        return [head.transpose(2, 0, 1).astype(np.float64) for head in self._heads(minor, features)]

    def predict(self, piece: Contexts) -> Predictions:
        heads, rows = self._heads(piece.minor, piece.features), np.arange(len(piece))
        found = [p[:, actual, rows].T for p, actual in zip(heads, piece.outputs.T, strict=True)]
        favourite = heads[0].argmax(axis=1).T
        log_likelihood = np.log(np.maximum(found, 1e-9), dtype=np.float64).sum(axis=0)
        return Predictions(found[0], favourite, favourite == piece.outputs[:, :1], log_likelihood)

    def _heads(self, minor: bool, features: np.ndarray) -> list[np.ndarray]:
        """For each of the `OUTPUTS`, probabilities as styles × classes × rows."""
        tables, later_layers = self._stacked[minor]
        units = reduce(np.add, (t.take(f, 0) for t, f in zip(tables, features.T, strict=True)))
        logits = np.ascontiguousarray(np.moveaxis(units, 0, -1))
        for layer in later_layers:
            logits = layer[..., :-1] @ np.maximum(logits, 0) + layer[..., -1:]
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -60))
        heads = (odds[:, first:stop] for first, stop in pairwise(accumulate(OUTPUTS, initial=0)))
        return [head / head.sum(axis=1, keepdims=True) for head in heads]

    @cached_property
    def _stacked(self) -> list[tuple[list[np.ndarray], list[np.ndarray]]]:
        """For each mode, all styles' networks as one, with the first layer as a table per feature.

        Looking up eight rows is many times quicker than multiplying out the input units.
        """
        stacked = []
        edges = list(pairwise(accumulate((units.shape[1] for units in UNITS), initial=0)))
        for networks in zip(*self.networks, strict=True):
            first, *later = map(np.array, zip(*(n.layers for n in networks), strict=True))
            tables = [
                np.tensordot(units, first[..., start:stop], (1, 2))
                for units, (start, stop) in zip(UNITS, edges, strict=True)
            ]
            tables[0] += first[..., -1]
            stacked.append((tables, later))
        return stacked

    def state(self) -> State:
        arrays = {"part_writing": self.part_writing}
        for style in range(len(self.networks)):
            for minor, mode in enumerate(MODES):
                for name, layer in self.networks[style][minor].state().arrays.items():
                    arrays[f"{style}/{mode}/network/{name}"] = layer.astype(np.float16)
                for name, column in self.tallies[style][minor]._asdict().items():
                    arrays[f"{style}/{mode}/{name}"] = column
        return State(arrays, {"features": FEATURES})

    @classmethod
    def restore(cls, state: State) -> Experts:
        part_writing = state.arrays["part_writing"]
        networks, tallies = [], []
        for style in range(len(part_writing)):
            names = [f"{style}/{mode}" for mode in MODES]
            networks.append([Network.restore(state, f"{name}/network") for name in names])
            stored = map(state.arrays_in, names)
            tallies.append([Tally(each["rows"], each["counts"]) for each in stored])
        return cls(networks, tallies, part_writing)


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a table of small numbers, sorted, and each row's place among them."""
    keys = np.zeros(len(rows), np.int64)
    for column in rows.T:
        keys = keys * (int(column.max(initial=0)) + 1) + column
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], inverse


def _tally(pieces: Sequence[Contexts], training: ExpertTraining, seed: int) -> Tally:
    rows = np.block([[piece.features, piece.outputs] for piece in pieces])
    if len(rows) > training.most_beats:
        rng = np.random.default_rng(seed)
        rows = rows[rng.choice(len(rows), training.most_beats, replace=False)]
    distinct, inverse = distinct_rows(rows)
    return Tally(distinct, np.bincount(inverse).astype(np.uint16))


def _network(tally: Tally, training: ExpertTraining, seed: int) -> Network:
    features, inverse = distinct_rows(tally.features)
    targets = [np.zeros((len(features), size), np.float32) for size in OUTPUTS]
    for target, output in zip(targets, tally.outputs.T, strict=True):
        np.add.at(target, (inverse, output), tally.counts)
    # The penalty that suits a large corpus would flatten what a small one has to say.
    decay = training.decay * min((tally.counts.sum() / 8000) ** 0.4, 1)
    options = Hyperparameters(training.hidden, training.epochs, decay, seed)
    network = Network.fit(encode(features), targets, options)
    # Rounded as the model file stores it, so that a saved model gives the very same answers.
    return Network([layer.astype(np.float16).astype(np.float32) for layer in network.layers])


def experts_of(classifier: Any) -> Experts:
    """Both methods for scores keep a full set of experts."""
    return classifier.experts
