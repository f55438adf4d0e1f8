"""Samples to frames: what is heard in each hundredth of a second.

Frame n is centred on n / 100 s. A file and a microphone go through the same `Analyser`, and give
the same frames to the last bit, however their samples are divided into blocks.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stilema.formats.audio.reader import Resampler
from stilema.music.recording import Recording
from stilema.parallel.threads import one_thread
from stilema.sound import pitch
from stilema.sound.contours import FRAME_RATE
from stilema.sound.dc_offset import OffsetRemover
from stilema.sound.pitch import RATE
from stilema.sound.room import Room

HOP = RATE // FRAME_RATE
# A matrix product's rounding depends on its shape, so frames are always made this many at a time.
STEP = 5
BANDS = 48
_BAND_EDGES = 700 * np.expm1(np.linspace(np.log1p(30 / 700), np.log1p(7400 / 700), BANDS + 2))
BAND_HERTZ = _BAND_EDGES[1:-1]
# The bands are measured over 32 ms, to follow attacks, and all else over 64 ms.
_SHORT = 512

FRAME = np.dtype(
    [
        ("bands", np.float32, BANDS),  # Power on the mel scale.
        ("pitch", np.float32),  # A MIDI number with a fraction.
        ("harmonicity", np.float32, 4),
        ("harmonics", np.float32, pitch.HARMONICS),  # Power.
        ("chroma", np.float32, 12),  # Power in each pitch class, from C.
        ("samples", np.float32, HOP),  # Up to the next frame, for making altered copies.
        ("sounding", bool),  # More than the room's noise.
    ],
    align=True,
)


class Analyser:
    """A filter from samples to frames, in memory that does not grow."""

    def __init__(self, rate: int) -> None:
        self._resample = Resampler(rate, RATE)
        self._samples = np.zeros(pitch.SIZE // 2, np.float32)
        # Its pieces end just where steps of frames do, and so add no delay.
        self._centre = OffsetRemover(HOP * STEP, first_extra=pitch.SIZE // 2 - HOP)
        self._room = Room()

    def feed(self, samples: np.ndarray, *, is_last: bool = False) -> np.ndarray:
        """The frames that these samples (one channel of float32) complete."""
        centred = self._centre(self._resample(samples), is_last=is_last)
        self._samples = np.concatenate((self._samples, centred))
        frames = _analyse(self._samples, HOP)
        self._samples = self._samples[len(frames) * HOP :]
        if len(frames):
            steps = frames.reshape(-1, STEP)
            sounding = self._room.sounding(steps["bands"], steps["harmonicity"][..., 0])
            frames["sounding"] = sounding.repeat(STEP)
        return frames


def frames_of(recording: Recording) -> Iterator[np.ndarray]:
    """A recording's frames, a block at a time."""
    feed = one_thread()(Analyser(recording.rate).feed)
    yield from map(feed, recording.blocks())
    yield feed(np.zeros(0, np.float32), is_last=True)


def analyse_alone(samples: np.ndarray, *, tempo: float = 1) -> np.ndarray:
    """The frames of a stretch of samples at `RATE`, with silence before and after.

    Spacing them otherwise changes the `tempo`, and neither the pitch nor the tone.
    """
    hop = round(HOP * tempo)
    return _analyse(np.pad(samples, (pitch.SIZE // 2, pitch.SIZE // 2 + STEP * hop)), hop)


def _analyse(samples: np.ndarray, hop: int) -> np.ndarray:
    """As many whole steps of frames as fit into samples at `RATE`. All are marked as sounding."""
    count = max(len(samples) - pitch.SIZE + hop, 0) // (hop * STEP) * STEP
    frames = np.zeros(count, FRAME)
    if not count:
        return frames
    spans = sliding_window_view(samples, pitch.SIZE)[::hop][:count]
    middle = spans[:, (pitch.SIZE - _SHORT) // 2 :][:, :_SHORT]
    frames["bands"] = _product(np.square(_magnitudes(middle)), _band_weights())
    frames["samples"] = spans[:, pitch.SIZE // 2 :][:, :HOP]
    frames["sounding"] = True
    magnitude = _magnitudes(spans)
    low = magnitude[:, : len(pitch.HERTZ)]
    hertz, frames["harmonics"] = pitch.fundamental(magnitude)
    frames["pitch"] = pitch.to_pitch(hertz)
    frames["harmonicity"] = pitch.harmonicity(low, hertz)
    frames["chroma"] = _product(np.square(low), _chroma_weights())
    return frames


def _magnitudes(spans: np.ndarray) -> np.ndarray:
    """Their squares add up to the mean square of the samples."""
    # With any other `norm`, NumPy works in double precision, at a fifth of the speed.
    return np.abs(np.fft.rfft(spans * _hann(spans.shape[1]), norm="forward"))


def _product(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (rows.reshape(-1, STEP, rows.shape[1]) @ weights).reshape(len(rows), -1)


@cache
def _hann(size: int) -> np.ndarray:
    window = np.hanning(size + 1)[:-1]
    return (window * np.sqrt(2 / np.mean(window**2))).astype(np.float32)


@cache
def _band_weights() -> np.ndarray:
    hertz = np.fft.rfftfreq(_SHORT, 1 / RATE)
    triangles = [np.interp(hertz, _BAND_EDGES[at : at + 3], (0, 1, 0)) for at in range(BANDS)]
    return np.column_stack(triangles).astype(np.float32)


@cache
def _chroma_weights() -> np.ndarray:
    key = pitch.to_pitch(np.maximum(pitch.HERTZ, 1))[:, None]
    away = np.abs((key - np.arange(12) + 6) % 12 - 6)
    return (np.maximum(1 - away, 0) * (key > 52) * (key < 96)).astype(np.float32)
