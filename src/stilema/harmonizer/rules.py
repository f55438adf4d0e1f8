"""Ranges, intervals and parallels: the rules that chords, ornaments and checks all share.

Voices count from the soprano. An interval is given in semitones and, where its spelling matters,
in fifths as well: a rising augmented second is (3, 9) and a rising minor third (3, -3).
"""

from itertools import combinations

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, Score, row_at
from stilema.theory.slices import SILENT

SOPRANO, ALTO, TENOR, BASS = range(4)
VOICE_NAMES = ("Soprano", "Alto", "Tenor", "Bass")
LOWER_VOICES = (ALTO, TENOR, BASS)
# The lowest and highest MIDI key of each voice: C4–A5, F3–D5, C3–G4 and E2–C4.
RANGES = np.array([[60, 81], [53, 74], [48, 67], [40, 60]])
UPPER, LOWER = np.array(list(combinations(range(4), 2))).T
# Two notes this many fifths apart share a letter, as F and F♯ do.
CHROMATIC = 7
# Costs are in nats, like the experts' surprise. Anything else is preferred to a breach of a rule.
FORBIDDEN = 30.0


def is_perfect(semitones: np.ndarray) -> np.ndarray:
    """Whether an interval is a unison, a fifth or an octave, simple or compound."""
    return (semitones % 12 == 0) | (semitones % 12 == 7)


def is_singable(semitones: np.ndarray, fifths: np.ndarray) -> np.ndarray:
    """Whether a move is neither augmented, diminished, a seventh nor wider than an octave."""
    return (np.abs(fifths) < 6) & ((np.abs(semitones) < 10) | (np.abs(semitones) == 12))


def parallels(pitches: np.ndarray) -> int:
    """How many parallel fifths, octaves and unisons lie between rows of moments × four voices."""
    interval = np.abs(pitches[:, UPPER] - pitches[:, LOWER]) % 12
    heard = (pitches[:, UPPER] != SILENT) & (pitches[:, LOWER] != SILENT)
    move = np.diff(pitches, axis=0)
    kept = is_perfect(interval[1:]) & (interval[1:] == interval[:-1]) & heard[1:] & heard[:-1]
    return int((kept & (move[:, UPPER] * move[:, LOWER] > 0)).sum())


def sounding_at(score: Score, quarters: np.ndarray) -> np.ndarray:
    """Times × four voices: the key that each voice of a four-part score sings, or `SILENT`."""
    pitches = np.full((len(quarters), len(RANGES)), SILENT)
    for voice in range(len(RANGES)):
        part = score.select(score.voice == voice)
        row = row_at(part.onset_quarters, quarters)
        heard = (row >= 0) & (part.release_quarters[row] > quarters + TOLERANCE_QUARTERS)
        pitches[heard, voice] = part.pitch[row[heard]]
    return pitches
