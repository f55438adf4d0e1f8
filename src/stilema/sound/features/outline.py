"""A few broad measures, which are what a musician would say first of a sound."""

from collections.abc import Sequence

import numpy as np

from stilema.sound.contours import HERTZ, change, decibels, periodogram, quantiles, smoothed
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.features.family import Family, family
from stilema.sound.frames import BAND_HERTZ

FAMILIES: list[Family] = []

_OCTAVES = np.log2(BAND_HERTZ).astype(np.float32)
_BASS, _RING = BAND_HERTZ < 300, (BAND_HERTZ > 2000) & (BAND_HERTZ < 4000)
_VIBRATO = (HERTZ > 4) & (HERTZ < 9)
# A note has settled after this many frames.
_SETTLING = 5


@family(
    FAMILIES,
    (
        "brighter|darker tone",
        "more|less varied tone colour",
        "fuller|thinner bass",
        "ring in the tone",
        "purer|breathier tone",
        "more|less pitched sound",
        "sharper|softer attacks",
        "more|less abrupt releases",
        "more|less sustained sound",
        "wider|narrower range of loudness",
        "higher|lower register",
        "wider|narrower range of pitch",
        "more|less restless pitch",
        "more|less time in steady notes",
        "wider|narrower vibrato",
        "faster|slower vibrato",
        "tremolo",
    ),
)
def outline(sound: Excerpt) -> Sequence[np.ndarray]:
    weight, notes = sound.weight, sound.notes
    brightness = np.sqrt(sound.power) @ _OCTAVES / np.sqrt(sound.power).sum(axis=1)
    mean_power = weight @ sound.power
    release, attack = quantiles(change(sound.level, 2)[sound.active], (0.02, 0.98))
    low, high = quantiles(sound.pitch[sound.voiced], (0.1, 0.9))
    held = np.zeros(len(weight), bool)
    age = notes.frame - notes.start[notes.note]
    held[notes.frame] = (age >= _SETTLING) & (age < notes.length[notes.note] - _SETTLING)
    vibrato, tremolo = _wavering(sound.glide, held), _wavering(change(sound.level, 1), held)
    width = vibrato / HERTZ[_VIBRATO] ** 2 + 1e-9
    measures = (
        weight @ brightness,
        np.log(brightness[sound.active].std() + 0.02),
        *decibels(np.array([mean_power @ _BASS, mean_power @ _RING]) / mean_power.sum()),
        -(weight @ np.log(1.02 - sound.harmonicity)),
        sound.voiced.sum() / sound.active.sum(),
        *np.arcsinh([attack, -release]),
        sound.active.mean(),
        sound.level[sound.active].std(),
        sound.centre,
        np.log(high - low + 1),
        np.log(np.abs(smoothed(sound.glide, 2)).sum() / (sound.gliding.sum() + 1) + 0.01),
        held.sum() / sound.active.sum(),
        np.log(width.sum()) / 2,
        width @ HERTZ[_VIBRATO] / width.sum(),
        np.log(tremolo.sum() + 1e-3) / 2,
    )
    return [np.array(measures)]


def _wavering(slope: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The power at each rate of vibrato, inside held notes."""
    inside = slope * smoothed(held.astype(float), 2)
    return periodogram(inside)[_VIBRATO] * len(held) / (held.sum() + 20)
