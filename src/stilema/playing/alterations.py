"""Altered copies of a take: as it might be played another day, and spoiled beyond its style."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from stilema.music.performance import Curve, Performance
from stilema.playing.features.columns import is_on_the_kit
from stilema.playing.windows import CHORD_MICROSECONDS, MICROSECONDS

# How far a copy may differ either way. Styles that lie further apart than twice this stay apart.
TEMPO_OCTAVES, LOUDNESS_OCTAVES, SEMITONES = 0.35, 0.4, 6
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


def varied(take: Performance, rng: np.random.Generator) -> Performance:
    """The same style at another tempo, in another key and on a softer or harder keyboard."""
    return changed(
        take,
        tempo=2 ** rng.uniform(-TEMPO_OCTAVES, TEMPO_OCTAVES),
        loudness=2 ** rng.uniform(-LOUDNESS_OCTAVES, LOUDNESS_OCTAVES),
        semitones=0 if is_drumming(take) else int(rng.integers(-SEMITONES, SEMITONES + 1)),
    )


def spoiled(take: Performance, rng: np.random.Generator) -> Performance:
    """The same instrument and touch, but with random keys, random timing or both."""
    take = varied(take, rng)
    keys = rng.integers(take.pitch.min(), take.pitch.max() + 1, len(take))
    times = np.sort(rng.uniform(take.onset_seconds[0], take.onset_seconds[-1], len(take)))
    keys, times = [(keys, take.onset_seconds), (take.pitch, times), (keys, times)][rng.integers(3)]
    return replace(take, pitch=keys, onset_seconds=times, _checked=True)
