"""Resilient backpropagation (Riedmiller and Braun), in its variant without backtracking."""

from collections.abc import Callable

import numpy as np

GROWTH, SHRINKAGE = 1.2, 0.5
SMALLEST_STEP, LARGEST_STEP = 1e-6, 50.0


def rprop(
    gradient_at: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    *,
    epochs: int,
    first_step: float = 0.05,
) -> np.ndarray:
    """Descend a full-batch gradient by its signs alone, each weight with a step of its own.

    A step grows while its gradient keeps its sign, and halves when the sign flips.
    """
    weights = start.copy()
    step = np.full_like(weights, first_step)
    previous = np.zeros_like(weights)
    factors = np.array([SHRINKAGE, 1, GROWTH], weights.dtype)
    for _ in range(epochs):
        sign = np.sign(gradient_at(weights))
        agreement = (sign * previous).astype(np.intp)
        step *= factors[agreement + 1]
        np.clip(step, SMALLEST_STEP, LARGEST_STEP, out=step)
        sign *= agreement >= 0
        weights -= sign * step
        previous = sign
    return weights
