"""The paper's training patterns: at each beat, eight input features and the harmony to predict."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stilema.theory.functions import CLASS_TRIADS, CLASSES
from stilema.theory.harmony import DISSONANCES, INVERSIONS, Harmony
from stilema.theory.lines import steps_since
from stilema.theory.part_writing import Skeleton
from stilema.theory.slices import SILENT

FEATURES = ("s(t-1)", "s(t)", "s(t+1)", "H(t-3)", "H(t-2)", "H(t-1)", "phr(t)", "str(t)")
MELODY, HARMONIES, PHRASE, STRESS = slice(0, 3), slice(3, 6), 6, 7
# What is predicted: the function, and as in HARMONET its inversion and dissonance.
OUTPUTS = (CLASSES, len(INVERSIONS), len(DISSONANCES))
PHRASE_POSITIONS = (
    "first",
    "second",
    "third",
    "middle",
    "end-3",
    "end-2",
    "end-1",
    "end",
    "held",
    "final",
)
# A melody note is its degree, in semitones above the tonic.
NO_NOTE = 12
NO_HARMONY = CLASSES
# Editions write the same pause as a fermata or as a long note, so only its beginning counts.
LONGEST_PAUSE_BEATS = 2


@dataclass(frozen=True, eq=False)
class Contexts:
    """A piece as the experts' training patterns.

    One row per transition: its `beat` in the piece, its `FEATURES` and its `OUTPUTS`.
    """

    beat: np.ndarray
    features: np.ndarray
    outputs: np.ndarray
    minor: bool
    skeleton: Skeleton

    def __len__(self) -> int:
        return len(self.beat)


def contexts_of(harmony: Harmony) -> Contexts:
    beat = np.flatnonzero(_is_transition(harmony))
    outputs = np.array([harmony.classes, harmony.inversion, harmony.dissonance], np.uint8).T[beat]
    features = melody_features(harmony, beat, harmony.phrase_ends)
    earlier = np.append([NO_HARMONY] * 3, outputs[:, 0])
    features.T[HARMONIES] = earlier[:-3], earlier[1:-2], earlier[2:-1]
    return Contexts(beat, features, outputs, harmony.key.minor, Skeleton.of(harmony))


def melody_features(harmony: Harmony, beat: np.ndarray, phrase_ends: np.ndarray) -> np.ndarray:
    """The features at these beats that a melody alone decides; the harmonies are left empty."""
    pitch, struck = harmony.melody
    degree = np.where(pitch == SILENT, NO_NOTE, (pitch - harmony.key.tonic) % 12)
    notes = np.concatenate([[NO_NOTE], degree[beat], [NO_NOTE]])
    features = np.full((len(beat), len(FEATURES)), NO_HARMONY, np.uint8)
    features.T[MELODY] = notes[:-2], notes[1:-1], notes[2:]
    is_end = np.bincount(phrase_ends, minlength=len(pitch)) > 0
    features[:, PHRASE] = _phrase_positions(struck[beat], is_end[beat])
    features[:, STRESS] = harmony.beats.stressed[beat]
    return features


def encode(features: np.ndarray) -> np.ndarray:
    """The networks' input units for rows of all eight features."""
    return np.hstack([units[features[:, index]] for index, units in enumerate(UNITS)])


def _is_transition(harmony: Harmony) -> np.ndarray:
    since_attack = steps_since(np.bincount(harmony.note_beat, minlength=len(harmony.beats)) > 0)
    heard = harmony.slices.bass[harmony.beat_slice] != SILENT
    return (heard | (since_attack == 0)) & (since_attack <= LONGEST_PAUSE_BEATS)


def _phrase_positions(struck: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    index = np.arange(len(struck))
    closing = is_end[index - steps_since(struck | is_end)]
    since_start = index - np.maximum.accumulate(np.where(closing, index + 1, 0))
    until_end = np.minimum.accumulate(np.where(is_end, index, len(index) + 3)[::-1])[::-1] - index
    position = np.where(until_end <= 3, 7 - until_end, since_start.clip(0, 3))
    position[closing & ~is_end] = PHRASE_POSITIONS.index("held")
    position[np.flatnonzero(is_end)[-1:]] = PHRASE_POSITIONS.index("final")
    return position


def _units() -> list[np.ndarray]:
    """For each feature, the input units that each of its values turns on."""
    notes = np.eye(NO_NOTE + 1, 12)
    # A harmony is its class and its notes, so that a rare chord borrows from its relatives.
    chords = np.c_[np.eye(CLASSES), np.eye(12)[CLASS_TRIADS].sum(axis=1)]
    chords = np.r_[chords, np.zeros((1, CLASSES + 12))]
    tables = [notes] * 3 + [chords] * 3 + [np.eye(len(PHRASE_POSITIONS)), np.eye(2)[:, 1:]]
    return [table.astype(np.float32) for table in tables]


UNITS = _units()
