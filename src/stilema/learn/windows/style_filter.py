"""From the evidence of single windows to a name that is safe to send as a cue.

A full window is mostly the past, and after a change it holds two styles. So while no style is named
only its latest part is judged, and it grows back for as long as a name stands.
"""

from __future__ import annotations

import math

import numpy as np

from stilema.learn.windows.threshold import log_odds

# The latest part, as a share of the window.
LATEST_SHARE = 0.6
# Earlier evidence fades with this time constant, as a share of the window.
MEMORY = 0.1
# In log-odds against the threshold: what a new name needs more, and the standing one less.
ENTRY, HOLD = 0.6, 0.3


class StyleFilter:
    """A leaky average of the windows' log-odds, with hysteresis on the name.

    For each decision, call `seconds`, `update`, `threshold` and `settle` in turn.
    """

    def __init__(self, window_seconds: float) -> None:
        self._window_seconds = window_seconds
        self._level: np.ndarray | None = None
        self._time_seconds = -math.inf
        self._last_named: int | None = None
        self._named_since = math.inf

    def seconds(self, time_seconds: float) -> float:
        """How far back the decision at this time should look."""
        grown = max(time_seconds - self._named_since, 0)
        return min(LATEST_SHARE * self._window_seconds + grown, self._window_seconds)

    def update(self, time_seconds: float, logits: np.ndarray) -> np.ndarray:
        """The filtered logits, given those of the window that ends now."""
        passed = max(time_seconds - self._time_seconds, 0)
        if self._level is not None:
            kept = math.exp(-passed / (MEMORY * self._window_seconds))
            logits = logits + kept * (self._level - logits)
        self._level, self._time_seconds = logits, time_seconds
        return logits

    def threshold(self, style: int, usual: float) -> float:
        """The probability that this style needs. 0 still names always, and 1 never."""
        if usual in (0, 1):
            return usual
        stands = self._named_since < math.inf
        shift = ENTRY if style != self._last_named else -HOLD * stands
        return 1 / (1 + math.exp(-log_odds(usual) - shift))

    def settle(self, time_seconds: float, style: int | None) -> None:
        """Note which style the decision named."""
        if style is None:
            self._named_since = math.inf
        elif style != self._last_named or self._named_since == math.inf:
            self._last_named, self._named_since = style, time_seconds
