"""A logistic regression on many sparse features, fitted for several training sets in one pass.

`members` is sets × cases: whether each case is in each training set. Weights come back as
features × sets × styles. Every style weighs the same.
"""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from stilema.learn.calibration import balancing_weights, softmax

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK_ENTRIES = 250_000
BATCH_CASES = 256
EPOCHS = 2
LEAST_STEPS = 24
LEARNING_RATE = 150.0
MOMENTUM = 0.8
RARE = 0.004


def fit_logistic(
    features: csr_array, truth: np.ndarray, members: np.ndarray, styles: int
) -> np.ndarray:
    """Logistic regression by averaged stochastic gradients, stopped early.

    It has no offsets: the average case scores zero however it is scaled, so a score does not
    drift toward one style as cases get longer.
    """
    case_weights = np.zeros(members.shape, np.float32)
    for row, member in zip(case_weights, members, strict=True):
        row[member] = balancing_weights(truth[member])
    balance = balancing_weights(truth).astype(np.float32)
    mean = features.T @ balance / len(truth)
    power = _mean_squares(features)
    # Rare features get longer steps.
    step = 1 / (power + RARE * power.max())
    scale = np.sqrt(step * LEARNING_RATE / (step @ power) / BATCH_CASES, dtype=np.float32)
    wanted = np.eye(styles, dtype=np.float32)[truth, None]
    order = np.random.default_rng(0).permutation(len(truth))
    batches = [(r, features[r]) for r in np.array_split(order, -(-len(truth) // BATCH_CASES))]
    for _, batch in batches:
        batch.data *= scale.take(batch.indices)
    steps = max(EPOCHS * len(batches), LEAST_STEPS)
    weights, velocity, total = np.zeros((3, len(mean), len(members) * styles), np.float32)
    for index, (rows, batch) in zip(range(steps), cycle(batches), strict=False):
        logits = (batch @ weights - mean * scale @ weights).reshape(len(rows), -1, styles)
        error = (softmax(logits) - wanted[rows]) * case_weights.T[rows, :, None]
        error = error.reshape(len(rows), -1)
        velocity *= MOMENTUM
        velocity += batch.T @ (error - error.mean(axis=0))
        weights -= velocity
        if index >= steps // 2:
            total += weights
    total *= scale[:, None]
    total -= mean @ total / mean.sum()
    return total.reshape(len(mean), -1, styles) / (steps - steps // 2)


def _mean_squares(features: csr_array) -> np.ndarray:
    total = np.zeros(features.shape[1])
    for first in range(0, features.nnz, CHUNK_ENTRIES):
        chunk = slice(first, first + CHUNK_ENTRIES)
        total += np.bincount(features.indices[chunk], features.data[chunk] ** 2, len(total))
    return total / features.shape[0]
