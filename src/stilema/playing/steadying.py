"""From decisions on single windows to an answer that neither flickers nor lags.

A window already averages several seconds, so averaging windows only adds delay. Instead the style
last named is favoured, and the evidence is followed a little way along its trend.
"""

from __future__ import annotations

import math
from collections import deque

import numpy as np

HOLD_LOG_ODDS = math.log(2)
LEAD_SECONDS = 0.5
# A trend over a shorter time would be mostly noise.
TREND_SECONDS = 0.999


class Steadier:
    """Set `held` to the index of the style that was last named."""

    def __init__(self) -> None:
        self.held: int | None = None
        self._earlier: deque[tuple[float, np.ndarray]] = deque(maxlen=100)

    def steadied(self, time_seconds: float, logits: np.ndarray) -> np.ndarray:
        steadied = logits.copy()
        for then, earlier in self._earlier:
            if time_seconds - then >= TREND_SECONDS:
                steadied += (logits - earlier) * (LEAD_SECONDS / (time_seconds - then))
                break
        self._earlier.appendleft((time_seconds, logits))
        if self.held is not None:
            steadied[self.held] += HOLD_LOG_ODDS
        return steadied
