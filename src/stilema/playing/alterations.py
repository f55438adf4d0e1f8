"""Altered copies of a take: as it might be played another day, and spoiled beyond its style."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from stilema.music.performance import Curve, Performance
from stilema.playing.features.columns import is_on_the_kit
from stilema.playing.windows import CHORD_MICROSECONDS, MICROSECONDS

# How far a copy may differ either way: in octaves of tempo and of velocity, and in semitones.
REACH = np.array([0.35, 0.4, 6.5])
SAME_KEY_SHARE = 0.2
# Two styles differ in little else when those leave at most this much, and this share, of a clear
# gap between them. Copies then cross only a part of the gap.
MOST_LEFT, SHARE_LEFT, CLEAR_GAP, GAP_SHARE = 4.5, 0.4, 5, 0.15
KIT_SHARE = 0.8
# A bass line lies on the drums' keys too, but its notes last and come one at a time.
STROKE_SECONDS, TOGETHER_SHARE = 0.13, 0.1


def is_drumming(take: Performance) -> bool:
    together = np.count_nonzero(np.diff(take.onset_seconds) < CHORD_MICROSECONDS / MICROSECONDS)
    return bool(
        is_on_the_kit(take.pitch).mean() >= KIT_SHARE
        and (
            together >= TOGETHER_SHARE * len(take)
            or np.median(take.duration_seconds) < STROKE_SECONDS
        )
    )


def changed(
    take: Performance, *, tempo: float = 1, loudness: float = 1, semitones: int = 0
) -> Performance:
    """The take so many times as fast and as loud, and transposed."""
    kept, bent, volumes = take.kept_seconds, take.bent_pitches, take.volumes
    return replace(
        take,
        onset_seconds=take.onset_seconds / tempo,
        duration_seconds=take.duration_seconds / tempo,
        pedalled_seconds=take.pedalled_seconds / tempo,
        pitch=np.clip(take.pitch + semitones, 0, 127),
        velocity=np.clip(np.rint(take.velocity * loudness), 1, 127).astype(int),
        kept_seconds=kept and (kept[0] / tempo, kept[1] / tempo),
        bends=Curve(take.bends.time_seconds / tempo, take.bends.value),
        bent_pitches=Curve(bent.time_seconds / tempo, bent.value + semitones),
        volumes=Curve(volumes.time_seconds / tempo, np.minimum(volumes.value * loudness, 127)),
        _checked=True,
    )


def moved(take: Performance, amounts: np.ndarray) -> Performance:
    """The take changed by these shares of the `REACH` in tempo, loudness and pitch."""
    tempo, loudness, semitones = (amounts * REACH).tolist()
    semitones = 0 if is_drumming(take) else round(semitones)
    return changed(take, tempo=2**tempo, loudness=2**loudness, semitones=semitones)


def varied(
    take: Performance, rng: np.random.Generator, reach: np.ndarray | float = 1
) -> Performance:
    """The same style at another tempo, on a softer or harder keyboard and mostly in another key."""
    amounts = reach * rng.uniform(-1, 1, len(REACH))
    amounts[-1] *= rng.random() > SAME_KEY_SHARE
    return moved(take, amounts)


def safe_reach(
    tables: Sequence[np.ndarray],
    takes: Sequence[Performance],
    measure: Callable[[Performance], np.ndarray],
) -> np.ndarray:
    """The share of each `REACH` that blurs no two styles which differ in little else.

    For each style, `tables` has windows × broad measures, and `takes` one take. `measure` gives
    such a table of a take.
    """
    within = np.mean([table.var(axis=0) for table in tables], axis=0)
    unit = np.sqrt(within + 0.1 * np.concatenate(tables).var(axis=0) + 1e-6)
    means = [table.mean(axis=0) / unit for table in tables]

    def slope(take: Performance, step: np.ndarray) -> np.ndarray:
        more, less = (measure(moved(take, way * step)).mean(axis=0) for way in (1, -1))
        return (more - less) / (2 * unit)

    steps, reach = np.eye(len(REACH)), np.ones(len(REACH))
    slopes = np.array([[slope(take, step) for step in steps] for take in takes])
    for one, other in combinations(range(len(takes)), 2):
        gap, effects = means[other] - means[one], (slopes[one] + slopes[other]).T / 2
        amounts = np.linalg.lstsq(effects, gap)[0]
        width, left = math.hypot(*gap), math.hypot(*(gap - effects @ amounts))
        if width > CLEAR_GAP and left < min(MOST_LEFT, SHARE_LEFT * width):
            most = np.abs(amounts).argmax()
            reach[most] = min(reach[most], abs(amounts[most]) * GAP_SHARE)
    return reach


def spoiled(take: Performance, rng: np.random.Generator) -> Performance:
    """The same instrument and touch, but with random keys, random timing or both."""
    keys = rng.integers(take.pitch.min(), take.pitch.max() + 1, len(take))
    times = np.sort(rng.uniform(take.onset_seconds[0], take.onset_seconds[-1], len(take)))
    keys, times = [(keys, take.onset_seconds), (take.pitch, times), (keys, times)][rng.integers(3)]
    return replace(take, pitch=keys, onset_seconds=times, _checked=True)
