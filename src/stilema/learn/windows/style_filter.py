"""From the evidence of single windows to a name that is safe to send as a cue."""

from __future__ import annotations

import math

import numpy as np

from stilema.learn.windows.threshold import log_odds

# Earlier evidence fades with this time constant, in windows.
MEMORY = 0.2
# A window is mostly the past, so the evidence is followed this far along its trend.
LEAD = 0.35
# In log-odds against the threshold: what a new name needs more, and the standing one less.
ENTRY, HOLD = 0.8, 0.3


class StyleFilter:
    """A leaky average of the windows' log-odds that looks ahead, with hysteresis on the name."""

    def __init__(self, window_seconds: float) -> None:
        self._window_seconds = window_seconds
        self._last_named: int | None = None
        self._earlier: tuple[float, np.ndarray, np.ndarray] | None = None

    def update(self, time_seconds: float, logits: np.ndarray) -> np.ndarray:
        """The filtered logits, given those of the window that ends now."""
        then, level, slow = self._earlier or (-math.inf, logits, logits)
        kept = math.exp(-max(time_seconds - then, 0) / (MEMORY * self._window_seconds))
        level = logits + kept * (level - logits)
        slow = level + kept * (slow - level)
        self._earlier = time_seconds, level, slow
        return level + (level - slow) * (LEAD / MEMORY)

    def threshold(self, style: int, usual: float) -> float:
        """The probability that this style needs. 0 names always and 1 never, as they would."""
        if usual in (0, 1) or self._last_named is None:
            return usual
        shift = -HOLD if style == self._last_named else ENTRY
        return 1 / (1 + math.exp(-log_odds(usual) - shift))

    def name(self, style: int) -> None:
        self._last_named = style
