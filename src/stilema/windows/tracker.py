"""From the evidence of one moment after another to a cue that follows the player and holds.

This is the forward pass of two hidden Markov models: one over the styles, and one over whether
the playing is in any of them. All arrays may have leading axes, to follow many players at once.
"""

from __future__ import annotations

import numpy as np

from stilema.learn.calibration import softmax

# Evidence is gathered in steps of this length.
STEP_SECONDS = 0.25
# A player is expected to stay in a style for a minute.
CHANGE_PER_STEP = STEP_SECONDS / 60
# The cue moves to a style that is this probable, unless the user chooses otherwise.
USUAL_THRESHOLD = 0.9
# Playing is taken for foreign, and later for familiar again, when that is this probable.
FOREIGN_THRESHOLD = 0.9
NO_CUE = -1


class StyleTracker:
    """A belief about what is being played: the styles' `probabilities`, and the `cue` to send."""

    def __init__(self, style_count: int, *, standing: np.ndarray | int = NO_CUE) -> None:
        """It knows nothing yet, unless a style has been `standing` for long."""
        self._style = np.asarray(standing)
        is_known = self._style[..., None] != NO_CUE
        self.probabilities = np.where(is_known, np.eye(style_count)[self._style], 1 / style_count)
        self.sides = np.where(is_known, [1, 0], 0.5)  # In one of the styles, or foreign.
        self.is_foreign = np.zeros(self._style.shape, bool)
        self.steps = 0

    @property
    def cue(self) -> np.ndarray:
        """The index of the style that is named, or `NO_CUE`."""
        return np.where(self.is_foreign, NO_CUE, self._style)

    def hear(
        self,
        for_styles: np.ndarray,
        for_foreign: np.ndarray | float,
        threshold: np.ndarray | float = USUAL_THRESHOLD,
    ) -> None:
        """Take one step, with this log-evidence."""
        self.steps += 1
        self.probabilities = _forward(self.probabilities, for_styles)
        self.sides = _forward(self.sides, np.multiply.outer(for_foreign, [0, 1]))
        is_first, foreign = self._style == NO_CUE, self.sides[..., 1]
        # A guess is soon better than none, so the first cue needs less with every step.
        needed = np.where(is_first, threshold ** (1 + self.steps), threshold)
        moves = (self.probabilities.max(axis=-1) >= needed) & (needed < 1)
        moves &= ~is_first | (foreign < 1 - FOREIGN_THRESHOLD)
        self._style = np.where(moves, self.probabilities.argmax(axis=-1), self._style)
        limit = np.where(self.is_foreign, 1 - FOREIGN_THRESHOLD, FOREIGN_THRESHOLD)
        self.is_foreign = foreign > limit


def with_hindsight(
    for_styles: np.ndarray, for_foreign: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each step's probabilities and its chance of being foreign, given the steps after it too."""
    tracker = StyleTracker(for_styles.shape[1], standing=np.full(2, NO_CUE))
    beliefs = []
    for step in range(len(for_styles)):
        both_ways = [step, -1 - step]
        tracker.hear(for_styles[both_ways], for_foreign[both_ways])
        beliefs.append(np.hstack((tracker.probabilities, tracker.sides)))
    forward, backward = np.log(np.array(beliefs) + 1e-300).swapaxes(0, 1)
    # Both passes have heard the step itself.
    joined = forward + backward[::-1] - np.c_[for_styles, 0 * for_foreign, for_foreign]
    return softmax(joined[:, :-2]), softmax(joined[:, -2:])[:, 1]


def _forward(belief: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    arriving = (1 - belief) * CHANGE_PER_STEP / (belief.shape[-1] - 1)
    return softmax(np.log(belief * (1 - CHANGE_PER_STEP) + arriving) + evidence)
