"""A small network for many noisy, redundant inputs, kept from overfitting by dropout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stilema.learn.calibration import softmax

UNITS = 32
BATCH, OTHERS_PER_BATCH = 128, 18
LEARNING_RATE = 3e-3
MOMENTUM = 0.9
WEIGHT_DECAY = 2.0
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.6, 0.2
LABEL_SMOOTHING = 0.2
# Drawing random numbers would cost more than the rest of a step, so masks are drawn once.
_MASKS = 3 * BATCH


class DropoutNetwork(NamedTuple):
    """A network with one layer of rectified units, and a log-score per class."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    @classmethod
    def fit(
        cls,
        inputs: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        *,
        steps: int,
        rng: np.random.Generator,
        others: np.ndarray,
    ) -> DropoutNetwork:
        """Minimize cross-entropy on batches drawn by `weights`, by Adam with one rate a layer.

        `others` are inputs of no class. A class's score is its log-odds against them.
        """
        own = BATCH - OTHERS_PER_BATCH
        batches = rng.choice(len(inputs), (steps, BATCH), p=weights / weights.sum())
        # The last row and column of the targets are the others'.
        targets = np.pad(targets, (0, 1))
        targets[-1, -1], batches[:, own:] = 1, -1
        width, classes = inputs.shape[1], targets.shape[1]
        targets = (targets * (1 - LABEL_SMOOTHING) + LABEL_SMOOTHING / classes).astype("f4")
        network = cls(
            rng.standard_normal((width, UNITS), "f4") * (0.5 / width**0.5),
            np.zeros(UNITS, "f4"),
            rng.standard_normal((UNITS, classes), "f4") * (0.3 / UNITS**0.5),
            np.zeros(classes, "f4"),
        )
        input_masks = _masks(width, INPUT_DROPOUT, rng)
        hidden_masks = _masks(UNITS, HIDDEN_DROPOUT, rng)
        velocities = [np.zeros_like(layer) for layer in network]
        powers = [0.0] * len(network)
        for step, rows in enumerate(batches, start=1):
            masks = slice(first := rng.integers(_MASKS - BATCH), first + BATCH)
            batch = inputs[rows]
            batch[own:] = others[rng.integers(len(others), size=OTHERS_PER_BATCH)]
            batch *= input_masks[masks]
            gradients = network._gradients(batch, targets[rows], hidden_masks[masks])
            rate = LEARNING_RATE * min(step / 20, 1) * (1 - (step - 1) / steps)
            for index, (layer, velocity) in enumerate(zip(network, velocities, strict=True)):
                gradient = gradients[index]
                power = float(np.vdot(gradient, gradient)) / gradient.size
                powers[index] += (power - powers[index]) * max(1 / step, 0.02)
                velocity *= MOMENTUM
                velocity += gradient
                layer *= 1 - rate * WEIGHT_DECAY
                layer -= velocity * (rate * (1 - MOMENTUM) / (powers[index] ** 0.5 + 1e-8))
        output, bias = network.output, network.output_bias
        return network._replace(
            output=output[:, :-1] - output[:, -1:], output_bias=bias[:-1] - bias[-1]
        )

    @classmethod
    def averaged(cls, networks: Sequence[DropoutNetwork]) -> DropoutNetwork:
        """One wide network whose scores are the mean of theirs."""
        hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
        return cls(
            np.hstack(hidden),
            np.hstack(hidden_bias),
            np.vstack(output) / len(networks),
            np.mean(output_bias, axis=0),
        )

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        # BLAS would wake its threads for a single row too, which on a busy machine takes 5 ms.
        net = inputs @ self.hidden if len(inputs) > 1 else np.vecdot(inputs, self.hidden.T)[None]
        units = np.maximum(net + self.hidden_bias, 0)
        return units @ self.output + self.output_bias

    def _gradients(
        self, inputs: np.ndarray, targets: np.ndarray, mask: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        net = inputs @ self.hidden + self.hidden_bias
        gate = mask * (net > 0)
        units = net * gate
        error = softmax(units @ self.output + self.output_bias) - targets
        delta = error @ self.output.T * gate
        return inputs.T @ delta, delta.sum(axis=0), units.T @ error, error.sum(axis=0)


def _masks(width: int, dropout: float, rng: np.random.Generator) -> np.ndarray:
    return (rng.random((_MASKS, width), "f4") > dropout) / np.float32(1 - dropout)
