"""The default scorer: three learners on the same features, whose votes calibration then weighs.

Ridge regression on windows is the steadiest, and leans on a second fit to the broad measures alone.
Ridge on whole takes finds what lasts through a take. A network finds what depends on what.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.learn.dropout import DropoutNetwork
from stilema.playing.examples import TrainingSet
from stilema.playing.features import FAMILIES, summary

# Standardized features are cut off here, so that one never seen in training cannot decide alone.
LARGEST_DEVIATIONS = np.float32(6)
WINDOW_PENALTY, TAKE_PENALTY, SUMMARY_PENALTY = 1.5, 1.5, 0.3
SUMMARY_SHARE = 0.5
LEARNERS = 3
UNITS_PER_FOLD = 48
STEPS_RANGE = (60, 600)
WINDOWS_PER_STEP = 8


@dataclass(frozen=True, eq=False)
class EnsembleScorer:
    """`linear` is features × (the two ridges × styles); the rest is a `DropoutNetwork`."""

    centre: np.ndarray
    scale: np.ndarray
    linear: np.ndarray
    linear_bias: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def __post_init__(self) -> None:
        # A single window is scored twice as fast when each unit's weights lie together.
        object.__setattr__(self, "hidden", np.asfortranarray(self.hidden))

    @classmethod
    def fit(cls, training: TrainingSet, *, seed: int) -> tuple[EnsembleScorer, np.ndarray]:
        """The scorer, and each window's scores by learners that never saw its take.

        The folds' networks, averaged, are the final one: that is better than one more, and free.
        """
        rng = np.random.default_rng(seed)
        centre, scale = training.features.mean(axis=0), _scale(training.features)
        inputs = _standardized(training.features, centre, scale)
        training = training._replace(features=inputs)
        steps = int(np.clip(len(inputs) // WINDOWS_PER_STEP, *STEPS_RANGE))
        held_out = np.empty((len(inputs), LEARNERS, training.ratings.shape[1]))
        networks = []
        for seen, unseen in training.splits():
            weights, targets = _weights_and_targets(training, seen)
            network = DropoutNetwork.fit(
                inputs, targets, weights, units=UNITS_PER_FOLD, steps=steps, rng=rng
            )
            held_out[unseen] = _scores(inputs[unseen], *_ridges(training, seen), network)
            networks.append(network)
        ridges = _ridges(training, np.ones(len(inputs), bool))
        return cls(centre, scale, *ridges, *DropoutNetwork.averaged(networks)), held_out

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Windows × learners × styles."""
        network = DropoutNetwork(self.hidden, self.hidden_bias, self.output, self.output_bias)
        inputs = _standardized(features, self.centre, self.scale)
        return _scores(inputs, self.linear, self.linear_bias, network)


def _scores(
    inputs: np.ndarray, linear: np.ndarray, bias: np.ndarray, network: DropoutNetwork
) -> np.ndarray:
    scores = np.concatenate((inputs @ linear + bias, network.scores(inputs)), axis=1, dtype=float)
    return scores.reshape(len(inputs), LEARNERS, -1)


def _scale(features: np.ndarray) -> np.ndarray:
    """One over the deviation, which within a family is drawn halfway to the family's own.

    Full standardization would make a histogram's rare bins as loud as its common ones.
    """
    ends = np.cumsum([len(family.words) for family in FAMILIES])
    spreads = []
    for family, block in zip(FAMILIES, np.split(features, ends[:-1], axis=1), strict=True):
        spread = block.std(axis=0, dtype=float)
        spreads.append(spread if family.mixed else (spread + np.sqrt(np.mean(spread**2))) / 2)
    return (1 / (np.concatenate(spreads) + 0.002)).astype(np.float32)


def _standardized(features: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    inputs = features - centre
    inputs *= scale
    np.minimum(inputs, LARGEST_DEVIATIONS, out=inputs)
    return np.maximum(inputs, -LARGEST_DEVIATIONS, out=inputs)


def _weights_and_targets(training: TrainingSet, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Styles weigh the same, and a take by the root of its length. Unseen windows weigh nothing."""
    length = np.bincount(training.take, training.stands_for)[training.take]
    membership = training.ratings * (seen * training.stands_for / np.sqrt(length))[:, None]
    targets = training.ratings / training.ratings.sum(axis=1, keepdims=True)
    weights = membership.max(axis=1)
    return weights * (targets @ (1 / (weights @ targets))), targets


def _ridges(training: TrainingSet, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights, targets = (column[seen] for column in _weights_and_targets(training, seen))
    inputs = training.features[seen]
    first = np.flatnonzero(np.diff(training.take[seen], prepend=-1))
    take_means = np.array([take.mean(axis=0) for take in np.split(inputs, first[1:])])
    takes = _ridge(take_means, targets[first], np.add.reduceat(weights, first), TAKE_PENALTY)
    broad, broad_bias = _ridge(inputs[:, : summary.SIZE].copy(), targets, weights, SUMMARY_PENALTY)
    windows, bias = _ridge(inputs, targets, weights, WINDOW_PENALTY)
    windows[: summary.SIZE] += SUMMARY_SHARE * broad
    return np.hstack((windows, takes[0])), np.hstack((bias + SUMMARY_SHARE * broad_bias, takes[1]))


def _ridge(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases of a weighted ridge regression. It overwrites `inputs`, to save memory."""
    share = (weights / weights.sum()).astype(np.float32)
    centre, prior, root = share @ inputs, share @ targets, np.sqrt(share)[:, None]
    inputs -= centre
    inputs *= root
    wanted = ((targets - prior) * root).astype(np.float32)
    few_cases = len(inputs) < inputs.shape[1]
    gram = inputs @ inputs.T if few_cases else inputs.T @ inputs
    gram[np.diag_indices_from(gram)] += penalty
    solution = np.linalg.solve(gram, wanted if few_cases else inputs.T @ wanted)
    solution = inputs.T @ solution if few_cases else solution
    return solution, (prior - centre @ solution).astype(np.float32)
