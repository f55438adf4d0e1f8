"""From decisions on single windows to an answer that does not flicker."""

from __future__ import annotations

import numpy as np


class Steadier:
    def __init__(self) -> None:
        self._belief: np.ndarray | None = None

    def reset(self) -> None:
        self._belief = None

    def update(self, probabilities: np.ndarray, *, hop_seconds: float) -> np.ndarray:
        belief = probabilities
        if self._belief is not None:
            belief = probabilities * (0.9 * self._belief + 0.1 / len(belief))
        self._belief = belief / belief.sum()
        return self._belief
