"""Cascade-correlation (Fahlman and Lebiere, 1990): a network that grows a hidden unit at a time.

The outputs are trained until they stall. Then a pool of candidates, each fed by the inputs and
all earlier units, is trained to covary with the remaining error; the best is frozen and added.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stilema.learn.gaussian import inverse_spread
from stilema.learn.rprop import rprop

CANDIDATES = 8
ROUND_EPOCHS = 40
MOST_ROUNDS = 10
# Training has stalled when a round improves on the last by less than this share.
STALL = 0.02
# Fahlman and Lebiere's criterion: every output within 0.4 of its target.
TOLERANCE = 0.4
WEIGHT_DECAY = 1e-4

# The cost of some weights and its gradient.
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True, eq=False)
class CascadeNetwork:
    """A cascade-correlation network.

    Units are a constant, the standardized inputs, then the hidden ones in the order added.

    `hidden` has a row of incoming weights per hidden unit; `output` has one per style.
    """

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    output: np.ndarray

    @classmethod
    def fit(
        cls, features: np.ndarray, targets: np.ndarray, *, most_units: int, seed: int = 0
    ) -> CascadeNetwork:
        """Learn one yes/no output per column of `targets`, which run from 0 to 1."""
        rng = np.random.default_rng(seed)
        centre, scale = features.mean(axis=0), inverse_spread(features)
        units = np.vstack([np.ones(len(features)), ((features - centre) * scale).T], dtype="f4")
        wanted = np.ascontiguousarray(targets.T, "f4")
        inputs = len(units)
        hidden = np.zeros((most_units, inputs + most_units))
        output = np.zeros((len(wanted), inputs), "f4")
        for count in range(most_units + 1):
            output = _until_stalled(_output_error(units, wanted), output)
            error = _sigmoid(output @ units) - wanted
            if count == most_units or np.abs(error).max() < TOLERANCE:
                break
            weights = _best_candidate(units, error, rng)
            hidden[count, : len(units)] = weights
            units = np.vstack([units, np.tanh(weights @ units)])
            output = np.pad(output, ((0, 0), (0, 1)))
        return cls(centre, scale, hidden[:count, : len(units)].copy(), output.astype(float))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Cases × outputs, as log-odds: above 0 means yes."""
        inputs = 1 + len(self.centre)
        units = np.zeros((self.output.shape[1], len(features)))
        units[0], units[1:inputs] = 1, ((features - self.centre) * self.scale).T
        for row, weights in enumerate(self.hidden, start=inputs):
            units[row] = np.tanh(weights @ units)
        return (self.output @ units).T


def _sigmoid(net: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(net / 2)


def _output_error(units: np.ndarray, wanted: np.ndarray) -> Objective:
    decay = WEIGHT_DECAY * units.shape[1] / 100

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        error = _sigmoid(weights @ units) - wanted
        return float(np.vdot(error, error)), error @ units.T + decay * weights

    return objective


def _best_candidate(units: np.ndarray, error: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    centred = error - error.mean(axis=1, keepdims=True)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value = np.tanh(weights @ units)
        covariance = value @ centred.T
        ascent = ((np.sign(covariance) @ centred) * (1 - value * value)) @ units.T
        return -float(np.abs(covariance).sum(axis=1).max()), -ascent

    pool = _until_stalled(objective, rng.uniform(-1, 1, (CANDIDATES, len(units))).astype("f4"))
    return pool[np.abs(np.tanh(pool @ units) @ centred.T).sum(axis=1).argmax()]


def _until_stalled(objective: Objective, weights: np.ndarray) -> np.ndarray:
    cost = objective(weights)[0]
    for _ in range(MOST_ROUNDS):
        weights = rprop(lambda at: objective(at)[1], weights, epochs=ROUND_EPOCHS)
        before, cost = cost, objective(weights)[0]
        if before - cost <= STALL * abs(before):
            break
    return weights
