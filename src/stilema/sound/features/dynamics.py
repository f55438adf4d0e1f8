"""How the sound changes in time: loudness, attacks, pulsing, and the course of a phrase."""

from collections.abc import Sequence

import numpy as np

from stilema.sound.contours import RATES_HERTZ, change, decibels, modulation, quantiles
from stilema.sound.features.excerpt import Excerpt
from stilema.sound.features.scales import SPREAD, WIDE_SPREAD, at, compressed, unspoken
from stilema.sound.frames import BAND_HERTZ
from stilema.windows.families import Families

FAMILIES = Families("_")

_LEVELS = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 1)
_TAILS = (0.05, 0.25, 0.75, 0.95)
_RANGES_HERTZ = BAND_HERTZ.reshape(8, -1).mean(axis=1).round(-2)
# Frames over which a change is measured, and the change in dB that is just noticed over them.
_SPANS = ((1, 0.2), (4, 0.5), (12, 1))


@FAMILIES.add(at(_LEVELS, {0.15: "shallower|deeper gaps", 1: "stronger|weaker accents"}))
def loudness(sound: Excerpt) -> Sequence[np.ndarray]:
    return [quantiles(sound.level, _LEVELS)]


@FAMILIES.add(
    unspoken(2 * len(WIDE_SPREAD)),
    at(WIDE_SPREAD, {0.1: "slower|quicker fading", 0.9: "quicker|slower swelling"}),
)
def swells(sound: Excerpt) -> Sequence[np.ndarray]:
    return [
        compressed(quantiles(change(sound.level, span)[sound.active], WIDE_SPREAD), unit)
        for span, unit in _SPANS
    ]


@FAMILIES.add(
    *(at(_TAILS, {0.95: f"sharper|softer attacks around {hz:,.0f} Hz"}) for hz in _RANGES_HERTZ),
    at(SPREAD, {0.5: "more|less restless tone colour"}),
    unspoken(len(SPREAD)),
)
def attacks(sound: Excerpt) -> Sequence[np.ndarray]:
    ranges = decibels(sound.power.reshape(len(sound.power), len(_RANGES_HERTZ), -1).sum(axis=2))
    flux = change(sound.spectrum, 2)[sound.active]
    rise = np.maximum(flux, 0).mean(axis=1)
    return (
        compressed(quantiles(change(ranges, 2)[sound.active], _TAILS), 0.5),
        np.log(quantiles(np.column_stack((rise, rise - flux.mean(axis=1))), SPREAD) + 0.05),
    )


@FAMILIES.add(f"pulsing about {rate:.2g} times a second" for rate in RATES_HERTZ)
def pulsing(sound: Excerpt) -> Sequence[np.ndarray]:
    return [np.log(modulation(sound.level - sound.level.mean()) + 1e-3)]


@FAMILIES.add(
    ("diminuendo through a phrase", "", ""),
    ("brightening through a phrase", "", ""),
    unspoken(9),
    ("falling pitch through a phrase", "", ""),
    unspoken(3),
)
def course(sound: Excerpt) -> Sequence[np.ndarray]:
    """The slope, the arch and the next cosine of loudness, tone and pitch over the excerpt."""
    height = np.clip(sound.pitch - sound.centre, -6, 6) * sound.voiced
    tracks = np.column_stack(
        (sound.level, sound.cepstrum[:, :3], sound.harmonicity, height, np.abs(sound.glide))
    )
    time = (np.arange(len(tracks)) + 0.5) / len(tracks)
    cosines = np.cos(np.pi * np.outer(time, (1, 2, 3))) * sound.weight[:, None]
    return [((tracks - sound.weight @ tracks).T @ cosines).ravel()]
