"""Style-dependent and style-typical transitions (the paper's equations 2 and 3)."""

import numpy as np

from stilema.evidence import Passage

NO_STYLE = -1
# One beat on which the experts agree does not end a passage.
LONGEST_GAP_BEATS = 1


def dependent_styles(correct: np.ndarray) -> np.ndarray:
    """For each transition, the one expert that predicts it, or `NO_STYLE`."""
    return np.where(correct.sum(axis=1) == 1, correct.argmax(axis=1), NO_STYLE)


def typical_styles(expected: np.ndarray, correct: np.ndarray, theta: float) -> np.ndarray:
    """As `dependent_styles`, where that expert's expectation also leads all others by `theta`."""
    style = dependent_styles(correct)
    own = expected[np.arange(len(style)), style]
    return np.where(own - np.where(correct, 0, expected).max(axis=1) > theta, style, NO_STYLE)


def typical_passages(beat: np.ndarray, dependent: np.ndarray, typical: np.ndarray) -> list[Passage]:
    """The runs of transitions that depend on one style, and of which at least one is typical."""
    rows = np.flatnonzero(dependent != NO_STYLE)
    breaks = (np.diff(dependent[rows]) != 0) | (np.diff(beat[rows]) > LONGEST_GAP_BEATS + 1)
    return [
        Passage(int(dependent[run[0]]), int(beat[run[0]]), int(beat[run[-1]]))
        for run in np.split(rows, np.flatnonzero(breaks) + 1)
        if (typical[run] != NO_STYLE).any()
    ]
