"""The default scorer: three learners on the same features, whose votes calibration then weighs.

Ridge regression on windows is the steadiest, and leans on a second fit to the broad measures alone.
Ridge on whole takes finds what lasts through a take. A network finds what depends on what, and
also learns "anything else": its score for a style is the log-odds against that.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from stilema.learn.dropout import DropoutNetwork
from stilema.windows.training_set import TrainingSet

# Standardized features are cut off here, so that one never seen in training cannot decide alone.
LARGEST_DEVIATIONS = np.float32(6)
WINDOW_PENALTY, TAKE_PENALTY, BROAD_PENALTY = 0.8, 1.5, 0.3
BROAD_SHARE = 0.5
RIDGE_STEPS = 16
LEARNERS = 3
STEPS_RANGE = (100, 600)
CHUNK_ROWS = 256


class Columns(NamedTuple):
    """What is known of the features beforehand, as their families say it.

    `broad` are the columns of a few broad measures, and `histograms` sets of columns that share a
    unit. `weights` keep a large set from drowning a small one.
    """

    broad: Sequence[int]
    histograms: Sequence[Sequence[int]]
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class EnsembleScorer:
    """Two ridge regressions and a `DropoutNetwork`, on the standardized `columns` of the features.

    `linear` is columns × (the two ridges × styles).
    """

    centre: np.ndarray
    scale: np.ndarray
    linear: np.ndarray
    linear_bias: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray
    columns: np.ndarray

    def __post_init__(self) -> None:
        # A single window is scored twice as fast when each unit's weights lie together.
        object.__setattr__(self, "hidden", np.asfortranarray(self.hidden))

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        anything_else: np.ndarray,
        known: Columns,
        *,
        steps: int,
        seed: int,
    ) -> tuple[EnsembleScorer, np.ndarray]:
        """The scorer, and each window's scores by learners that never saw its take.

        The folds' networks, averaged, are the final one: that is better than one more, and free.
        To save memory, this overwrites both tables of features.
        """
        centre, spread = _moments(training.features)
        columns = np.flatnonzero(spread)
        centre = centre[columns]
        scale = (_scale(spread, known.histograms) * known.weights)[columns].astype(np.float32)
        count, styles = training.ratings.shape
        inputs, others = (
            _overwritten(table, columns, centre, scale)
            for table in (training.features, anything_else)
        )
        steps, rng = int(np.clip(steps, *STEPS_RANGE)), np.random.default_rng(seed)
        splits = list(training.splits())
        targets = training.ratings / training.ratings.sum(axis=1, keepdims=True)
        sets = [*(seen for seen, _ in splits), np.ones(count, bool)]
        weights = np.array([_weights(training, targets, seen) for seen in sets])
        linear, bias = _ridges(
            inputs, targets, weights, training.first_rows, np.isin(columns, known.broad)
        )
        held_out, networks = np.empty((count, LEARNERS, styles)), []
        learn = partial(DropoutNetwork.fit, inputs, targets)
        for fold, (_, unseen) in enumerate(splits):
            networks.append(network := learn(weights[fold], steps=steps, rng=rng, others=others))
            held_out[unseen] = _scores(inputs[unseen], linear[:, fold], bias[fold], network)
        network = DropoutNetwork.averaged(networks)
        return cls(centre, scale, linear[:, -1].copy(), bias[-1], *network, columns), held_out

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Windows × learners × styles. The network is the last learner."""
        network = DropoutNetwork(self.hidden, self.hidden_bias, self.output, self.output_bias)
        inputs = _standardized(features, self.columns, self.centre, self.scale)
        return _scores(inputs, self.linear, self.linear_bias, network)


def _scores(
    inputs: np.ndarray, linear: np.ndarray, bias: np.ndarray, network: DropoutNetwork
) -> np.ndarray:
    scores = np.concatenate((inputs @ linear + bias, network.scores(inputs)), axis=1, dtype=float)
    return scores.reshape(len(inputs), LEARNERS, -1)


def _moments(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and its deviation, which is exactly 0 if it never varies."""
    mean = features.mean(axis=0, dtype=float)
    power = np.einsum("nf,nf->f", features, features, dtype=float) / len(features)
    spread = np.sqrt(np.abs(power - mean**2)) * (np.ptp(features, axis=0) > 0)
    return mean.astype(np.float32), spread


def _scale(spread: np.ndarray, histograms: Sequence[Sequence[int]]) -> np.ndarray:
    """One over the deviation, which within a histogram is drawn halfway to that of all its bins.

    Full standardization would make its rare bins as loud as its common ones.
    """
    spread = spread.copy()
    for bins in map(list, histograms):
        spread[bins] = (spread[bins] + np.sqrt(np.mean(spread[bins] ** 2))) / 2
    return 1 / (spread + 0.002)


def _standardized(
    features: np.ndarray, columns: np.ndarray, centre: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    inputs = features.take(columns, axis=1).astype(np.float32, copy=False)
    inputs -= centre
    inputs *= scale
    np.minimum(inputs, LARGEST_DEVIATIONS, out=inputs)
    return np.maximum(inputs, -LARGEST_DEVIATIONS, out=inputs)


def _overwritten(features: np.ndarray, columns: np.ndarray, *scaling: np.ndarray) -> np.ndarray:
    """The standardized columns, in the memory of the features."""
    inputs = features.reshape(-1)[: len(features) * len(columns)].reshape(len(features), -1)
    for at in range(0, len(features), CHUNK_ROWS):
        rows = slice(at, at + CHUNK_ROWS)
        inputs[rows] = _standardized(features[rows], columns, *scaling)
    return inputs


def _weights(training: TrainingSet, targets: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Styles weigh the same, and a take by the root of its length. Unseen windows weigh nothing."""
    length = np.bincount(training.take, training.stands_for)[training.take]
    weights = training.ratings.max(axis=1) * seen * training.stands_for / np.sqrt(length)
    weights *= targets @ (1 / (weights @ targets))
    return weights / weights.sum()


def _ridges(
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    first: np.ndarray,
    is_broad: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The ridge of windows beside that of takes, which begin at the rows `first`."""
    windows, bias = ridge(inputs, targets, weights, WINDOW_PENALTY)
    broad, broad_bias = ridge(inputs[:, is_broad], targets, weights, BROAD_PENALTY)
    windows[is_broad] += BROAD_SHARE * broad
    bias += BROAD_SHARE * broad_bias
    # A take that is split between folds has another mean in each.
    takes, take_bias = np.empty_like(windows), np.empty_like(bias)
    for row, of_set in enumerate(weights.astype(np.float32)):
        totals = np.add.reduceat(of_set, first)
        blocks = zip(np.split(of_set, first[1:]), np.split(inputs, first[1:]), totals, strict=True)
        means = np.array([part @ block / total for part, block, total in blocks if total])
        seen = totals > 0
        takes[:, [row]], take_bias[[row]] = ridge(
            means, targets[first[seen]], totals[None, seen], TAKE_PENALTY
        )
    return np.concatenate((windows, takes), axis=2), np.hstack((bias, take_bias))


def ridge(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regressions, as inputs × sets × targets, and their biases, as sets × targets.

    `weights` is sets × cases, and each set sums to 1. Conjugate gradients solve all sets at once,
    with no copy of the inputs and no Gram matrix.
    """
    share = weights.repeat(targets.shape[1], axis=0).T.astype(np.float32)
    wanted = np.tile(targets, len(weights)).astype(np.float32)

    def back(values: np.ndarray) -> np.ndarray:
        return ((share * (values - (share * values).sum(axis=0))).T @ inputs).T

    residual = back(wanted)
    solution, direction = np.zeros_like(residual), residual.copy()
    power = (residual**2).sum(axis=0)
    for _ in range(RIDGE_STEPS):
        image = back(inputs @ direction) + penalty * direction
        step = power / ((direction * image).sum(axis=0) + 1e-20)
        solution += step * direction
        residual -= step * image
        power, before = (residual**2).sum(axis=0), power
        direction = residual + power / (before + 1e-20) * direction
    bias = (share * (wanted - inputs @ solution)).sum(axis=0)
    shape = (len(weights), targets.shape[1])
    return solution.reshape(-1, *shape), bias.reshape(shape)
