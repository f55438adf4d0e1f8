"""The notes of each function, and how well a function suits each step of a melody.

Notes are spelled in fifths from the tonic, so a chord's spelling follows from its function.
"""

from typing import NamedTuple

import numpy as np

from stilema.harmonizer.rules import CHROMATIC, FORBIDDEN
from stilema.harmonizer.steps import Tune
from stilema.theory.functions import CLASSES, DIMINISHED, MAJOR

# The roles of a chord's notes. The fourth is a suspension that stands for the third.
ROOT, THIRD, FIFTH, SEVENTH, FOURTH = range(5)
DOMINANT = 7 * 3 + MAJOR
DEGREE, QUALITY = np.divmod(np.arange(CLASSES), 3)
_ROOT_FIFTHS = np.array([0, -5, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5])[DEGREE]
# The root of a diminished chord is a leading note: a raised degree, never a lowered one.
_ROOT_FIFTHS += 12 * ((QUALITY == DIMINISHED) & (_ROOT_FIFTHS < -1))
_ROLE_FIFTHS = np.array([[0, 4, 1, -2, -1], [0, -3, 1, -2, -1], [0, -3, -6, -2, -1]])
FIFTHS = _ROOT_FIFTHS[:, None] + _ROLE_FIFTHS[QUALITY]
SEMITONES = FIFTHS * 7 % 12

ACCENTED_COST = 1.0
MISSPELLED_COST = 2.0
# For a quick note outside the chord, by how many of the moves to and from it are leaps.
FOREIGN_COSTS = np.array([0.0, 1.5, 4.0])


class Fit(NamedTuple):
    """The fit of each function to one step.

    `note` is the melody's row that belongs to the chord, and `cost` how badly the others suit it.
    """

    note: np.ndarray
    cost: np.ndarray


def scale_fifths(minor: bool) -> np.ndarray:
    return np.arange(-1, 6) - 3 * minor


def fits(tune: Tune) -> list[Fit]:
    pitch = tune.melody.pitch.astype(int)
    has_role = ((pitch - tune.key.tonic) % 12)[:, None, None] == SEMITONES
    role = has_role.argmax(axis=2)
    in_triad = has_role[:, :, :SEVENTH].any(axis=2)
    before, after = np.diff(pitch, prepend=pitch[0]), np.diff(pitch, append=pitch[-1])
    falls, steps_on = np.isin(after, (-1, -2)), np.isin(np.abs(after), (1, 2))

    apart = np.abs(tune.fifths[:, None, None] - FIFTHS[:, :SEVENTH])
    misspelled = MISSPELLED_COST * (apart == 12).any(axis=2)
    leaps = (np.abs(before) > 2).astype(int) + (np.abs(after) > 2)
    foreign = FOREIGN_COSTS[leaps, None] + FORBIDDEN / 3 * (apart == CHROMATIC).any(axis=2)
    dominant_seventh = has_role[:, :, SEVENTH] & (QUALITY == MAJOR)
    in_passing = np.where(in_triad, misspelled, foreign * np.where(dominant_seventh, 0.5, 1))

    found = []
    for step in tune.steps:
        first, stop = step.notes.start, step.notes.stop
        belongs = in_triad[first].copy()
        if not step.closing:
            # The rootless dominant lets its seventh go either way.
            belongs[DOMINANT] |= has_role[first, DOMINANT, SEVENTH]
            if falls[first] or not after[first]:
                belongs |= has_role[first, :, SEVENTH]
            if falls[first] and not before[first] * step.struck and stop == first + 1:
                belongs |= has_role[first, :, FOURTH]
        note, cost = np.full(CLASSES, first), np.where(belongs, misspelled[first], np.inf)
        if stop > first + 1 and steps_on[first]:
            accented = in_triad[first + 1] & (~belongs | (role[first] >= SEVENTH))
            accented[DOMINANT] &= not belongs[DOMINANT]
            note[accented], cost[accented] = first + 1, ACCENTED_COST + foreign[first, accented] / 2
        cost += in_passing[first + 1 : stop].sum(axis=0)
        found.append(Fit(note, cost))
    return found
