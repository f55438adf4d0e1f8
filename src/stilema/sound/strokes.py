"""The strokes in sound that has no line to follow, such as drums and chords, as notes of a kit.

This is no transcription. It sorts each attack by the ranges that it lights up, which is enough for
the features of rhythm to tell what the low, the middle and the high sounds each do.
"""

import numpy as np

from stilema.music.performance import Performance
from stilema.sound.contours import FRAME_RATE, change, decibels, extended, highest, peaks
from stilema.sound.frames import BAND_HERTZ

_RANGES = BAND_HERTZ.searchsorted([0, 110, 280, 700, 1500, 3200])
LEAST_RISE_DB = 1.5
RING_FRAMES, RING_DB = 7, 8
# General MIDI's keys for a kick, a snare, a closed hi-hat and a ride.
_KEYS = np.array([36, 38, 42, 51])


def strokes(bands: np.ndarray) -> Performance:
    """`bands` is frames × bands, with a power of 1 in loud passages."""
    power = np.add.reduceat(bands, _RANGES, axis=1) + np.float32(1e-5)
    level, amplitude = decibels(power), np.sqrt(power)
    flux = np.maximum(change(level, 2), 0)
    at = peaks((flux.mean(axis=1) + flux[:, -1]) / 2, least=LEAST_RISE_DB, reach=3)
    added = highest(amplitude, 0, 2)[at] - highest(extended(amplitude, 2, -2), 1, 0)[at]
    rise = decibels(np.maximum(added, 1e-3) ** 2)
    bass, low, _, middle, _, top = rise.T
    strongest = rise.max(axis=1)
    kick = bass > np.maximum(low, strongest - 12)
    snare = np.where(kick, middle > bass - 20, low > strongest - 6)
    # A cymbal cannot be told from the top of a drum, so every stroke counts as one too.
    ring = level[:, -1].take(at + np.array([[1], [RING_FRAMES]]), mode="clip")
    rings = ring[0] - ring[1] < RING_DB
    stroke, drum = np.column_stack((kick, snare, ~rings, rings)).nonzero()
    strength = np.column_stack((bass, middle + 15, top + 15, top + 15))[stroke, drum]
    velocity = np.clip(np.rint(110 * 10 ** (strength / 50)), 1, 127).astype(np.int64)
    duration = np.full(len(stroke), 0.1)
    return Performance(at[stroke] / FRAME_RATE, duration, _KEYS[drum], velocity, _checked=True)
