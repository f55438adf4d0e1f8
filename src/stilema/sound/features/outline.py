"""A few broad measures, which are what a musician would say first of a sound."""

from collections.abc import Sequence

import numpy as np

from stilema.sound.contours import HERTZ, change, decibels, periodogram, quantiles, smoothed
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.frames import BAND_HERTZ
from stilema.windows.families import Family

_OCTAVES = np.log2(BAND_HERTZ).astype(np.float32)
_BASS, _RING = BAND_HERTZ < 300, (BAND_HERTZ > 2000) & (BAND_HERTZ < 4000)
_VIBRATO = (HERTZ > 4) & (HERTZ < 9)
# A vibrato with less power than this, about 6 cents, has no rate to speak of, and gets the usual.
_FAINT, _USUAL_HERTZ = 2e-5, 5.5
# A note has settled after this many frames.
_SETTLING = 5

_OF_ANY_SOUND = {
    "brightness": "brighter|darker tone",
    "variety_of_tone": "more|less varied tone colour",
    "bass": "fuller|thinner bass",
    "ring": "ring in the tone",
    "purity": "purer|noisier tone",
    "pitched_share": "more|less pitched sound",
    "attack": "sharper|softer attacks",
    "release": "more|less abrupt releases",
    "sustain": "more|less sustained sound",
    "dynamic_range": "wider|narrower range of loudness",
}
_OF_A_LINE = {
    "register": "higher|lower register",
    "pitch_range": "wider|narrower range of pitch",
    "pitch_motion": "more|less restless pitch",
    "held_share": "more|less time in steady notes",
    "vibrato_width": "wider|narrower vibrato",
    "vibrato_rate": "faster|slower vibrato",
    "tremolo": "tremolo",
}


def _any_sound(sound: Excerpt) -> Sequence[np.ndarray]:
    amplitude, mean_power = np.sqrt(sound.power), sound.weight @ sound.power
    brightness = amplitude @ _OCTAVES / amplitude.sum(axis=1)
    release, attack = quantiles(change(sound.level, 2)[sound.active], (0.02, 0.98))
    measures = (
        sound.weight @ brightness,
        np.log(brightness[sound.active].std() + 0.02),
        *decibels(np.array([mean_power @ _BASS, mean_power @ _RING]) / mean_power.sum()),
        -(sound.weight @ np.log(1.02 - sound.harmonicity)),
        sound.voiced.sum() / sound.active.sum(),
        *np.arcsinh([attack, -release]),
        sound.active.mean(),
        sound.level[sound.active].std(),
    )
    return [np.array(measures)]


def _line(sound: Excerpt) -> Sequence[np.ndarray]:
    notes, held = sound.notes, np.zeros(len(sound.level))
    age = notes.frame - notes.start[notes.note]
    held[notes.frame] = (age >= _SETTLING) & (age < notes.length[notes.note] - _SETTLING)
    # Scaled so that the power is that of the held notes alone, unless there are next to none.
    inside = smoothed(held, 2) * np.sqrt(len(held) / (held.sum() + 20))
    vibrato = periodogram(sound.glide * inside)[_VIBRATO] / HERTZ[_VIBRATO] ** 2 + 1e-9
    tremolo = periodogram(change(sound.level, 1) * inside)[_VIBRATO]
    low, high = quantiles(sound.pitch[sound.voiced], (0.1, 0.9))
    measures = (
        sound.centre,
        np.log(high - low + 1),
        np.log(np.abs(smoothed(sound.glide, 2)).sum() / (sound.gliding.sum() + 1) + 0.01),
        held.sum() / sound.active.sum(),
        np.log(vibrato.sum()) / 2,
        _USUAL_HERTZ + vibrato @ (HERTZ[_VIBRATO] - _USUAL_HERTZ) / (vibrato.sum() + _FAINT),
        np.log(tremolo.sum() + 1e-3) / 2,
    )
    return [np.array(measures)]


ANY_SOUND, LINE = FAMILIES = [
    Family(compute.__name__, tuple(words), tuple(words.values()), compute, is_broad=True)
    for words, compute in ((_OF_ANY_SOUND, _any_sound), (_OF_A_LINE, _line))
]
