"""The columns that the feature families share, over the part of a window that has sound."""

import numpy as np

from stilema.music.performance import Performance
from stilema.sound.contours import change, decibels, quantiles
from stilema.sound.frames import BANDS
from stilema.sound.notes import Line, LineNotes
from stilema.sound.strokes import strokes

# Levels count from the window's loud passages, so that a microphone's gain changes nothing.
# What lies farther under them than this says more of the room than of the player.
RANGE_DB, BAND_RANGE_DB = 24, 48
VOICED_HARMONICITY = 0.6
WIDEST_GLIDE_SEMITONES = 1.5
MARGIN_FRAMES = 5
_HEADROOM_DB = 4
_COSINES = np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, np.arange(1, BANDS)) / BANDS)
_COSINES = (_COSINES * 2 / BANDS).astype(np.float32)


class Excerpt:
    """The part of a window that has sound, in arrays with a row per frame.

    `level` and `spectrum` are in dB, and `weight` adds up to 1. `centre` is the median pitch, and
    `glide` the semitones moved since the frame before.
    """

    def __init__(self, frames: np.ndarray) -> None:
        line = Line.of(frames)
        audible = line.level_db[line.level_db > line.level_db.max() - 30]
        self.loud_db = float(quantiles(audible, (0.95,))[0])
        heard = np.flatnonzero(line.level_db > self.loud_db - RANGE_DB)
        span = slice(max(heard[0] - MARGIN_FRAMES, 0), heard[-1] + 1 + MARGIN_FRAMES)
        self.frames, line = frames[span], Line(*(column[span] for column in line))
        self.notes = LineNotes(line)
        self.pitch, self.harmonicity = line.pitch, line.harmonicity
        self.level = np.maximum(line.level_db - self.loud_db, -RANGE_DB)
        self.active = self.level > -RANGE_DB
        self.voiced = self.active & (self.harmonicity > VOICED_HARMONICITY)
        weight = 10 ** (self.level / 40) * self.active * np.where(self.voiced, 1, 0.1)
        self.weight = (weight / weight.sum()).astype(np.float32)

        self.power = self.relative("bands") + np.float32(10 ** (-BAND_RANGE_DB / 10))
        self.spectrum = decibels(self.power)
        self.cepstrum = self.spectrum @ _COSINES

        self.centre = float(quantiles(self.pitch[self.voiced], (0.5,))[0]) or 60
        glide = change(self.pitch, 1)
        self.gliding = self.voiced & (np.abs(glide) < WIDEST_GLIDE_SEMITONES)
        self.gliding[1:] &= self.voiced[:-1]
        self.glide = glide * self.gliding

    def relative(self, field: str) -> np.ndarray:
        """A field of power, with 1 for the loud passages."""
        return self.frames[field] * np.float32(10 ** (-self.loud_db / 10))

    def line(self) -> Performance | None:
        """The notes, if they make a line."""
        loudest_db = self.loud_db + _HEADROOM_DB
        return self.notes.struck(loudest_db=loudest_db) if self.notes.are_a_line else None

    def strokes(self) -> Performance | None:
        """The strokes, if there is no line to follow."""
        return None if self.notes.are_a_line else strokes(self.relative("bands"))
