"""Tone colour: the shape of the spectrum, the harmonics, and how purely they sound."""

from collections.abc import Sequence

import numpy as np

from stilema.sound.contours import decibels, quantiles
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.features.scales import QUARTILES, SPREAD, at, unspoken
from stilema.sound.frames import BAND_HERTZ, BANDS
from stilema.windows.families import Families

FAMILIES = Families("_")

# Tone colour is clearest, and safest from noise, within this much of the loudest.
FULL_TONE_DB = 12
_LEVELS = (0.25, 0.6, 0.9)
_PAIRS_HERTZ = BAND_HERTZ.reshape(-1, 2).mean(axis=1)
_HARMONICS = ("fundamental", *(f"{n} harmonic" for n in ("2nd", "3rd", "4th", "5th", "6th")))


@FAMILIES.add(unspoken(2 * (BANDS - 1)), weight=2.2)
def cepstrum(sound: Excerpt) -> Sequence[np.ndarray]:
    """The mean and the deviation of each mel-frequency cepstral coefficient."""
    full = sound.cepstrum[sound.level > -FULL_TONE_DB]
    return full.mean(axis=0), np.log(full.std(axis=0) + 0.01)


@FAMILIES.add(
    *(at(_LEVELS, {0.6: f"sound around {round(hertz, -1):,.0f} Hz"}) for hertz in _PAIRS_HERTZ),
)
def spectrum(sound: Excerpt) -> Sequence[np.ndarray]:
    bands = sound.spectrum[sound.active]
    return [quantiles((bands[:, ::2] + bands[:, 1::2]) / 2, _LEVELS)]


@FAMILIES.add(*(at(QUARTILES, {0.5: f"stronger|weaker {name}"}) for name in _HARMONICS))
def harmonics(sound: Excerpt) -> Sequence[np.ndarray]:
    level = decibels(sound.relative("harmonics") + np.float32(1e-4)) - sound.level[:, None]
    return [quantiles(level[sound.voiced], QUARTILES)]


@FAMILIES.add(
    at(
        SPREAD, {0.05: "purer|rougher tone at its roughest", 0.95: "purer|rougher tone at its best"}
    ),
    *(at(SPREAD, {0.5: f"clearer|noisier {part} overtones"}) for part in ("low", "middle", "high")),
    weight=0.5,
)
def purity(sound: Excerpt) -> Sequence[np.ndarray]:
    return (
        quantiles(-np.log(1.003 - sound.harmonicity[sound.active]), SPREAD),
        quantiles(sound.frames["harmonicity"][sound.voiced, 1:], SPREAD),
    )
