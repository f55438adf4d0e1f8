"""Random playing of every density, register and texture, which stands for "anything else"."""

from __future__ import annotations

import numpy as np

from stilema.music.performance import Curve, Performance

_MESSAGES_PER_SECOND = 30
_NOTE_VALUES = (1, 1, 1, 1, 2, 2, 3, 4, 8)
_CHORD_STEPS = (1, 1, 2, 3.5, 5)


def random_playing(
    count: int, seconds: float, rng: np.random.Generator
) -> tuple[Performance, np.ndarray]:
    """Stretches of so many `seconds`, each in a manner of its own, and when each begins."""
    start = 2 * seconds * np.arange(count)
    stretches = [_stretch(begin, seconds, rng) for begin in start.tolist()]
    onset, duration, key, velocity, pedalled = np.hstack(stretches)
    bends, volumes = (_wandering(start, seconds, rng) for _ in range(2))
    performance = Performance(
        onset,
        duration,
        np.clip(key, 21, 108),
        np.clip(np.rint(velocity), 1, 127),
        pedalled_seconds=pedalled,
        bends=Curve(bends.time_seconds, 2 * bends.value),
        volumes=Curve(volumes.time_seconds, 64 + 63 * volumes.value),
    )
    return performance, start


def _stretch(begin: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Onsets, durations, keys, velocities and pedalled times, in five rows."""
    pace = 2 ** (rng.uniform(-4, -1) if rng.random() < 0.6 else rng.uniform(-2, 3.5))
    time, gap = _rhythm(pace, seconds, rng)
    fewest, most = (1, 1) if rng.random() < 0.5 else np.sort(rng.integers(1, 9, 2))
    size = rng.integers(fewest, most + 1, len(time))
    chord = np.arange(len(time)).repeat(size)
    notes = len(chord)
    is_legato = rng.random() < 0.6
    held = gap[chord] * rng.uniform(0.15, 1.3) if is_legato else 2 ** rng.uniform(-4, 0)
    return np.array(
        [
            begin + time[chord] + rng.uniform(0, rng.uniform(0, 0.03), notes),
            held * rng.lognormal(0, rng.uniform(0, 0.5), notes),
            _keys(size, chord, rng),
            rng.normal(rng.uniform(35, 115), rng.uniform(0, 25), notes),
            rng.uniform(0, 2, notes) * (rng.random() < 0.2),
        ]
    )


def _rhythm(pace: float, seconds: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """When each chord comes, and how long until the next: even, random, loose or in note values."""
    count = int(2 * seconds / pace) + 2
    values = (
        np.ones(count),
        rng.exponential(1, count),
        rng.uniform(0.3, 1.7, count),
        rng.choice(_NOTE_VALUES, count),
    )[rng.integers(4)]
    gap = pace * values * rng.lognormal(0, rng.uniform(0, 0.25), count)
    time = gap.cumsum() - gap + rng.random() ** 2 * min(pace, 0.8 * seconds)
    return time[time < seconds], np.minimum(gap, 3 * pace)[time < seconds]


def _keys(size: np.ndarray, chord: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Clusters or open chords around a line that leaps or walks, in a scale or in none."""
    reach, leaps = rng.uniform(0, 30), rng.random() < 0.5
    moves = rng.uniform(-reach, reach, len(size))
    line = moves if leaps else moves.cumsum() / 3.5
    line += rng.uniform(40, 80) - line.mean()
    place = np.arange(len(chord)) - (size.cumsum() - size / 2)[chord]
    key = np.rint(line[chord] + place * rng.choice(_CHORD_STEPS))
    if rng.random() < 0.4:
        return np.rint(np.rint(key * 7 / 12) * 12 / 7) + rng.integers(-5, 7)
    return key


def _wandering(start: np.ndarray, seconds: float, rng: np.random.Generator) -> Curve:
    """A controller that strays between -1 and 1 in a tenth of the stretches."""
    moved = start[rng.random(len(start)) < 0.1, None]
    time = moved + np.arange(0, seconds, 1 / _MESSAGES_PER_SECOND)
    steps = rng.standard_normal(time.shape) * rng.uniform(0, 0.1, moved.shape)
    return Curve(time.ravel(), np.sin(steps.cumsum(axis=1)).ravel())
