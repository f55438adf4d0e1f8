"""Altered copies of a window's samples: ones that are still its style, and ones that are not."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from stilema.sound.frames import analyse_alone
from stilema.sound.pitch import RATE

NOISE_DB = (-26, -15)
TEMPO_OCTAVES = 0.2
# A low sample rate or a poor codec takes the top off the spectrum.
DULL_SHARE, DULL_HERTZ = 0.2, (3500, 6000)
HALL_SHARE, HALL_DB, HALL_SECONDS = 0.4, (-12, 2), (0.3, 2)
# Mains hum, a fan, or another player's held note.
DRONE_SHARE, DRONE_DB, DRONE_HERTZ = 0.4, (-26, -11), (45, 330)
_NOISE_SAMPLES = 1 << 17
_Numbers: TypeAlias = Sequence[float] | np.ndarray


def varied(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The frames of the same playing at another tempo, in another room, by a worse microphone."""
    if rng.random() < HALL_SHARE:
        samples = in_a_hall(samples, rng)
    if rng.random() < DRONE_SHARE:
        samples = samples + drone(len(samples), rng) * _level(samples, rng.uniform(*DRONE_DB))
    samples = with_noise(samples, rng.uniform(*NOISE_DB), rng)
    if rng.random() < DULL_SHARE:
        samples = filtered(samples, [0, edge := rng.uniform(*DULL_HERTZ), edge + 200], [0, 0, -80])
    return analyse_alone(samples, tempo=2 ** rng.uniform(-TEMPO_OCTAVES, TEMPO_OCTAVES))


def spoiled(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The frames of the same voice or instrument with no pitch or pulse held, as in speech."""
    turns = np.cumsum(rng.uniform(0.08, 0.3, len(samples) * 13 // RATE + 2)) * RATE
    semitones = rng.normal(rng.uniform(-3, 4), rng.uniform(2, 3.5), len(turns))
    time = np.arange(len(samples))
    places = np.cumsum(2 ** (np.interp(time, turns, semitones) / 12))
    return analyse_alone(np.interp(places[places < len(time)], time, samples).astype(np.float32))


def with_noise(samples: np.ndarray, level_db: float, rng: np.random.Generator) -> np.ndarray:
    return samples + noise(len(samples), rng) * _level(samples, level_db)


def in_a_hall(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With an echo that dies away by 60 dB. What passes the end comes round to the beginning."""
    size = 1 << (len(samples) - 1).bit_length()
    fading = np.arange(size, dtype=np.float32) / np.float32(-RATE * rng.uniform(*HALL_SECONDS) / 3)
    response = rng.standard_normal(size, np.float32) * 10**fading
    response *= 10 ** (rng.uniform(*HALL_DB) / 20) / np.linalg.norm(response)
    response[0] = 1
    spectrum = np.fft.rfft(samples, size, norm="forward") * np.fft.rfft(response, norm="forward")
    return np.fft.irfft(spectrum * np.float32(size), norm="forward")[: len(samples)]


def drone(count: int, rng: np.random.Generator) -> np.ndarray:
    """A steady tone with a power of 1, and up to a dozen harmonics."""
    harmonic = np.arange(1, rng.integers(2, 14))
    heights = harmonic ** rng.uniform(-2, -0.5) * rng.lognormal(0, 0.5, len(harmonic))
    period = round(RATE / np.exp(rng.uniform(*np.log(DRONE_HERTZ))))
    cycle = np.sin(2 * np.pi * np.outer(np.arange(period) / period, harmonic)) @ heights
    return np.resize((cycle / cycle.std()).astype(np.float32), count)


def _level(samples: np.ndarray, level_db: float) -> np.float32:
    return np.float32(samples.std() * 10 ** (level_db / 20))


def noise(count: int, rng: np.random.Generator) -> np.ndarray:
    """White, pink or brown noise with a power of 1."""
    start = rng.integers(_NOISE_SAMPLES)
    return _noises()[rng.choice(3, p=(0.5, 0.35, 0.15))].take(np.arange(count) + start, mode="wrap")


def filtered(samples: np.ndarray, hertz: _Numbers, gain_db: _Numbers) -> np.ndarray:
    size = 1 << len(samples).bit_length()
    gain = 10 ** (np.interp(np.fft.rfftfreq(size, 1 / RATE), hertz, gain_db) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gain)[: len(samples)].astype(np.float32)


@cache
def _noises() -> np.ndarray:
    white = np.fft.rfft(np.random.default_rng(0).standard_normal(_NOISE_SAMPLES))
    hertz = np.maximum(np.fft.rfftfreq(_NOISE_SAMPLES, 1 / RATE), 20)
    noises = np.fft.irfft(white / hertz ** np.array([[0], [0.5], [1]]))
    return (noises / noises.std(axis=1, keepdims=True)).astype(np.float32)
