"""A feed-forward network with one hidden layer or none, whose outputs are probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stilema.learn.method import State
from stilema.learn.rprop import rprop


class Hyperparameters(NamedTuple):
    """A network's `hidden` units, and how it is trained. `first_step` is Rprop's."""

    hidden: int
    epochs: int
    decay: float
    seed: int = 0
    first_step: float = 0.05


@dataclass(frozen=True, eq=False)
class Network:
    """A feed-forward network.

    Each layer is a matrix of outputs × inputs, with the biases as its last column.
    """

    layers: Sequence[np.ndarray]

    @classmethod
    def fit(
        cls, inputs: np.ndarray, targets: Sequence[np.ndarray], options: Hyperparameters
    ) -> Network:
        """Minimize cross-entropy plus ``decay / 2`` times the squared weights, by Rprop.

        `targets` has a matrix of cases × classes for each softmax; its entries are counts. When
        `inputs` is cases × candidates × features, one softmax spans the outputs of all candidates.
        """
        (hidden, epochs, decay, seed, first_step), cases = options, len(inputs)
        candidates = inputs.shape[1] if inputs.ndim == 3 else 1
        # Cases run along the last axis, where NumPy reduces over classes several times faster.
        columns = np.ascontiguousarray(inputs.T, np.float32).reshape(inputs.shape[-1], -1)
        wanted = [
            np.ascontiguousarray(t.reshape(cases, candidates, -1).T, np.float32).reshape(-1, cases)
            for t in targets
        ]
        totals = [target.sum(axis=0) for target in wanted]
        heads = list(pairwise(np.cumsum([0, *map(len, wanted)])))
        sizes = [len(columns), *([hidden] if hidden else []), heads[-1][1] // candidates]
        shapes = [(outputs, sources + 1) for sources, outputs in pairwise(sizes)]
        ends = np.cumsum([0, *(rows * width for rows, width in shapes)]).tolist()

        def unpack(flat: np.ndarray) -> list[np.ndarray]:
            return [flat[ends[n] : ends[n + 1]].reshape(shape) for n, shape in enumerate(shapes)]

        def gradient_at(flat: np.ndarray) -> np.ndarray:
            layers = unpack(flat)
            *sources, error = _activations(layers, columns)
            for (first, last), target, total in zip(heads, wanted, totals, strict=True):
                head = error.reshape(-1, cases)[first:last]
                head -= head.max(axis=0)
                # Without a floor, hopeless classes sink into slow subnormal arithmetic.
                np.exp(np.maximum(head, -30, out=head), out=head)
                head *= total / head.sum(axis=0)
                head -= target
            gradient = decay * flat
            forward = list(zip(layers, unpack(gradient), sources, strict=True))
            for layer, part, source in reversed(forward):
                part[:, :-1] += error @ source.T
                part[:, -1] += error.sum(axis=1)
                if source is not columns:
                    error = layer[:, :-1].T @ error
                    error *= source > 0
            return gradient

        start = np.random.default_rng(seed).normal(0, 0.1 if hidden else 0, ends[-1])
        flat = rprop(gradient_at, start.astype(np.float32), epochs=epochs, first_step=first_step)
        return cls(unpack(flat))

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        """Log-probabilities, up to a constant, for inputs of shape ``... × features``."""
        columns = inputs.reshape(-1, inputs.shape[-1]).T.astype(np.float32, copy=False)
        outputs = _activations(self.layers, columns)[-1]
        return outputs.T.reshape(*inputs.shape[:-1], len(outputs))

    def state(self) -> State:
        return State({str(index): layer for index, layer in enumerate(self.layers)}, {})

    @classmethod
    def restore(cls, state: State, name: str) -> Network:
        """The one that was stored under `name`, in whatever precision."""
        layers = sorted(state.arrays_in(name).items())
        return cls([layer.astype(np.float32) for _, layer in layers])


def _activations(layers: Sequence[np.ndarray], columns: np.ndarray) -> list[np.ndarray]:
    activations = [columns]
    for layer in layers:
        units = layer[:, :-1] @ activations[-1]
        units += layer[:, -1:]
        activations.append(units if layer is layers[-1] else np.maximum(units, 0, out=units))
    return activations
