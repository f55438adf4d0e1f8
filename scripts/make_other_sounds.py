"""Describe made-up talk, applause, hum and din: ``python -m scripts.make_other_sounds``.

Every model of sound learns these windows as whatever else a microphone hears.
"""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from stilema.models.recordings import NAMES, OTHER_SOUNDS_FILE, Ensemble
from stilema.sound.alterations import filtered, noise, with_noise
from stilema.sound.frames import analyse_alone
from stilema.sound.pitch import RATE

COUNT = 160
_HERTZ = np.geomspace(50, 8000, 9)
_FORMANTS = np.array([[280, 800], [900, 2300], [2400, 3300]])
_FINE_HERTZ = np.linspace(0, RATE / 2, 161)


def other_windows(method: Ensemble, count: int = COUNT) -> np.ndarray:
    sounds = other_sounds(count, method.window_seconds, np.random.default_rng(0))
    return method.features(map(analyse_alone, sounds))


def other_sounds(count: int, seconds: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """So many stretches of samples, each up to `seconds` long."""
    for make in islice(cycle((_talk, _applause, _talk, _hum, _talk, _tones, _din, _tones)), count):
        samples = make(round(seconds * rng.uniform(0.4, 1) * RATE), rng)
        colour = rng.normal(0, 4, len(_HERTZ))
        yield with_noise(filtered(samples, _HERTZ, colour), rng.uniform(-60, -15), rng)


def _talk(size: int, rng: np.random.Generator) -> np.ndarray:
    """Syllables of a buzz that glides, each with its own vowel, and some with a hiss before."""
    hertz, lilt, tilt = rng.uniform(85, 240), rng.uniform(0.7, 3), rng.uniform(0, 4)
    parts: list[np.ndarray] = []
    while sum(map(len, parts)) < size:
        length = round(rng.uniform(0.07, 0.28) * RATE)
        semitones = rng.normal(0, lilt) + np.linspace(0, rng.normal(-0.5, lilt), length)
        formants = rng.uniform(*_FORMANTS.T)[:, None]
        vowel = np.sum(rng.uniform(8, 25, (3, 1)) / (1 + ((_FINE_HERTZ - formants) / 200) ** 2), 0)
        buzz = _sawtooth(hertz * 2 ** (semitones / 12))
        voice = filtered(buzz, _FINE_HERTZ, vowel - tilt * _FINE_HERTZ / 1000)
        arch = np.sin(np.linspace(0, np.pi, length)) ** 2 + 1e-9
        parts.append(voice / voice.std() * arch ** rng.uniform(0.1, 0.5) * rng.lognormal(0, 0.4))
        if rng.random() < 0.6:
            hiss = np.diff(noise(round(rng.uniform(0.03, 0.12) * RATE), rng))
            parts.append(hiss * rng.uniform(0, 0.25))
        if rng.random() < 0.12:
            parts.append(np.zeros(round(rng.uniform(0.1, 0.5) * RATE)))
    return np.concatenate(parts)[:size]


def _tones(size: int, rng: np.random.Generator) -> np.ndarray:
    """Notes at random pitches and times, alone or several at once."""
    samples, time = np.zeros(size), np.arange(size)
    lowest, gap = rng.uniform(60, 500), RATE * 2 ** rng.uniform(-3, 0)
    decay = rng.choice((0, 3, 15)) / RATE
    for _ in range(rng.choice((1, 1, 3))):
        starts = np.append(0, np.cumsum(rng.exponential(gap, round(2 * size / gap))))
        note = starts.searchsorted(time, "right") - 1
        hertz = lowest * 2 ** rng.uniform(0, 1.5, len(starts))
        samples += _sawtooth(hertz[note]) * np.exp(decay * (starts[note] - time))
    return filtered(samples, (0, RATE / 2), (0, rng.uniform(-60, 0)))


def _applause(size: int, rng: np.random.Generator) -> np.ndarray:
    """Anything from one pair of hands to a full hall."""
    samples, length = np.zeros(size), RATE // 10
    decay = np.exp(-np.arange(length) / (RATE * rng.uniform(0.003, 0.03)))
    claps = rng.standard_normal((8, length)) * decay
    for at in rng.integers(size, size=1 + round(size / RATE * 2 ** rng.uniform(2, 8))).tolist():
        samples[at : at + length] += claps[at % 8, : size - at] * rng.lognormal(0, 0.6)
    return filtered(samples, (0, 500, 2000, RATE / 2), (-15, 0, 0, rng.uniform(-30, 0)))


def _hum(size: int, rng: np.random.Generator) -> np.ndarray:
    hertz = rng.choice((50, 60, 100, 120, rng.uniform(130, 1000)))
    return filtered(_sawtooth(np.full(size, hertz)), (0, 1000), (0, rng.uniform(-50, 10)))


def _din(size: int, rng: np.random.Generator) -> np.ndarray:
    turns = np.linspace(0, size, rng.integers(2, 30))
    level = rng.normal(0, rng.uniform(0, 1.5), len(turns))
    return noise(size, rng) * np.exp(np.interp(np.arange(size), turns, level))


def _sawtooth(hertz: np.ndarray) -> np.ndarray:
    """With each drop rounded over two samples, which keeps most of its aliases out."""
    step = hertz / RATE
    phase = np.cumsum(step) % 1
    after, before = np.maximum(1 - phase / step, 0), np.maximum(1 - (1 - phase) / step, 0)
    return 2 * phase - 1 + after**2 - before**2


if __name__ == "__main__":
    scales = Ensemble().scales
    np.savez_compressed(
        OTHER_SOUNDS_FILE,
        names=NAMES,
        window_seconds=[scale.window_seconds for scale in scales],
        features=np.array(list(map(other_windows, scales)), np.float16),
    )
