"""The ways to sing a function under a melody note, each with its cost as a chord on its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from stilema.harmonizer import chords
from stilema.harmonizer.chords import DOMINANT, FIFTH, FOURTH, QUALITY, ROOT, SEVENTH, THIRD
from stilema.harmonizer.preferences import Preferences
from stilema.harmonizer.rules import ALTO, BASS, LOWER_VOICES, RANGES, SOPRANO, TENOR
from stilema.music.key import Key
from stilema.theory.functions import DIMINISHED, MAJOR
from stilema.theory.part_writing import WIDEST_GAP

PLAIN, WITH_SEVENTH, SUSPENDED = range(3)
# Each key by which a voice leaves these limits costs `STRAIN_COST`.
COMFORTABLE = np.array([[0, 127], [58, 72], [52, 65], [43, 55]])
STRAIN_COST = 0.4
SPACING_WEIGHT = 0.4
DOUBLING_WEIGHT = 0.6
UNISON_COST = 0.5
NO_FIFTH_COST = 0.8
DOUBLED_LEADING_NOTE_COST = 12.0
# Below this key, a third or less between tenor and bass sounds muddy.
MUDDY_BELOW = 46


@dataclass(frozen=True, eq=False)
class Voicings:
    """A table of four-part chords, one to a row.

    `pitch`, `fifths`, `role`, `leading` and `falling` have a column for each voice.
    `leading` notes want to rise by a semitone, and `falling` ones must fall by a step.
    """

    function: np.ndarray
    dissonance: np.ndarray
    six_four: np.ndarray
    pitch: np.ndarray
    fifths: np.ndarray
    role: np.ndarray
    leading: np.ndarray
    falling: np.ndarray
    cost: np.ndarray

    def __len__(self) -> int:
        return len(self.function)

    @property
    def inversion(self) -> np.ndarray:
        return self.role[:, BASS]

    def select(self, rows: np.ndarray | list[int]) -> Voicings:
        return Voicings(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls, parts: list[Voicings]) -> Voicings:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def voicings_of(function: int, soprano: int, key: Key, preferences: Preferences) -> Voicings:
    """Every well-formed chord of this function under the MIDI key `soprano`, which is in it."""
    role_of = np.full(12, -1)
    role_of[(chords.SEMITONES[function] + key.tonic) % 12] = np.arange(FOURTH + 1)
    pitch = _spacings(soprano)
    role = role_of[pitch % 12]
    belongs = (role >= 0).all(axis=1)
    pitch, role = pitch[belongs], role[belongs]
    count = (role[:, :, None] == np.arange(FOURTH + 1)).sum(axis=1)
    formed = _is_well_formed(function, count, role[:, BASS], key.minor)
    pitch, role, count = pitch[formed], role[formed], count[formed]

    dissonance = WITH_SEVENTH * (count[:, SEVENTH] > 0) + SUSPENDED * count[:, FOURTH]
    six_four = (role[:, BASS] == FIFTH) & (dissonance == PLAIN)
    fifths = chords.FIFTHS[function][role]
    leading = _leading_roles(function, key.minor)[role]
    falling = (role >= SEVENTH) & (count[:, [ROOT]] > 0) | six_four[:, None] & (role == ROOT)

    gaps = -np.diff(pitch, axis=1)
    strain = np.abs(pitch - pitch.clip(*COMFORTABLE.T)).sum(axis=1)
    doubling = preferences.doublings[np.minimum(role[:, BASS], 1), count[:, ROOT], count[:, THIRD]]
    cost = (
        SPACING_WEIGHT * preferences.gaps[np.arange(BASS), gaps].sum(axis=1)
        + DOUBLING_WEIGHT * doubling * ((dissonance == PLAIN) & ~six_four)
        + STRAIN_COST * strain
        + UNISON_COST * (gaps[:, :TENOR] == 0).sum(axis=1)
        + NO_FIFTH_COST * (count[:, FIFTH] == 0)
        + DOUBLED_LEADING_NOTE_COST * (leading.sum(axis=1) > 1)
        + ((gaps[:, TENOR] <= 4) & (pitch[:, BASS] < MUDDY_BELOW))
    )
    functions = np.full(len(pitch), function)
    return Voicings(functions, dissonance, six_four, pitch, fifths, role, leading, falling, cost)


@cache
def _spacings(soprano: int) -> np.ndarray:
    """All rows of four keys in range and in order, the upper three within octaves of each other."""
    keys = [np.arange(RANGES[voice, 0], RANGES[voice, 1] + 1) for voice in LOWER_VOICES]
    pitch = np.stack(np.meshgrid([soprano], *keys), axis=-1).reshape(-1, len(RANGES))
    gaps = -np.diff(pitch, axis=1)
    widest = [max(12, soprano - RANGES[ALTO, 1] + 7), 12, WIDEST_GAP]
    crowded = pitch[:, SOPRANO] == pitch[:, TENOR]
    return pitch[((gaps >= 0) & (gaps <= widest)).all(axis=1) & ~crowded]


def _is_well_formed(function: int, count: np.ndarray, bass: np.ndarray, minor: bool) -> np.ndarray:
    """Which sets of roles, over which bass, make a chord of the chorale's vocabulary."""
    root, third, fifth, seventh, fourth = count.T
    quality = QUALITY[function]
    triad = (root > 0) & (third > 0) & (seventh + fourth == 0)
    full_seventh = (count[:, :FOURTH] == 1).all(axis=1)
    if quality != MAJOR:
        full_seventh &= chords.FIFTHS[function, SEVENTH] in chords.scale_fifths(minor)
        full_seventh &= bass != FIFTH
    formed = full_seventh | triad & (fifth > 0) & (bass == THIRD)
    if quality == DIMINISHED:
        return formed
    formed |= triad & (bass == ROOT)
    formed |= triad & (bass == FIFTH) & (fifth == 2)
    if quality == MAJOR:
        formed |= (root == 2) & (third == 1) & (seventh == 1) & (bass == ROOT)
    formed |= (fourth == 1) & (fifth > 0) & (third + seventh == 0) & (bass == ROOT)
    if function == DOMINANT:
        formed |= (root + fourth == 0) & (third == 1) & (seventh > 0) & (bass == FIFTH)
    return formed


def _leading_roles(function: int, minor: bool) -> np.ndarray:
    """For each role, whether it is the key's leading note or, being raised, another key's."""
    leading = np.zeros(FOURTH + 1, bool)
    if QUALITY[function] == MAJOR:
        raised = chords.FIFTHS[function, THIRD] > chords.scale_fifths(minor).max()
        leading[THIRD] = raised or function == DOMINANT
    elif QUALITY[function] == DIMINISHED:
        leading[ROOT] = chords.FIFTHS[function, ROOT] > chords.scale_fifths(minor).max()
    return leading
