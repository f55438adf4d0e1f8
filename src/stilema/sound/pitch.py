"""The pitch of a spectrum, and how purely it sounds.

The pitch is the candidate whose prime harmonics best match the spectrum's peaks, as in Camacho and
Harris's SWIPE′, but from one window length, so that one transform serves every measure.
"""

from functools import cache

import numpy as np

RATE = 16_000
SIZE = 1024
BIN_HZ = RATE / SIZE
# Harmonics above 5 kHz are weak, and blurred by any vibrato.
HERTZ = np.arange(320, dtype=np.float32) * np.float32(BIN_HZ)
HARMONICS = 6
# From a double bass's lowest string to the top of a violin.
_CANDIDATES = np.arange(28, 100.1, 1 / 3)
_PRIMES = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
_REGIONS = HERTZ.searchsorted([30, 1000, 2500])
_CLIMBS = np.array([0, 500, 1000])
_TINY = np.float32(1e-20)


def to_hertz(pitch: np.ndarray) -> np.ndarray:
    return 440 * 2 ** ((pitch - 69) / 12)


def to_pitch(hertz: np.ndarray) -> np.ndarray:
    return 69 + 12 * np.log2(hertz / 440)


@cache
def _templates() -> np.ndarray:
    """Bins × candidates: positive at a candidate's prime harmonics, and negative beside them."""
    harmonic = HERTZ[:, None] / to_hertz(_CANDIDATES)
    away = np.abs(harmonic[..., None] - _PRIMES)
    lobes = np.cos(2 * np.pi * harmonic) * ((away < 0.25) / 2 + (away < 0.75) / 2).sum(axis=2)
    lobes /= np.sqrt(np.maximum(HERTZ, 60))[:, None]
    return (lobes / np.linalg.norm(np.maximum(lobes, 0), axis=0)).astype(np.float32)


def fundamental(magnitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's frequency in hertz, and the power of its first harmonics.

    The templates give the pitch to a third of a semitone, and the places of the
    harmonics' peaks give it to a cent or two.
    """
    # Only the best match counts, so the rounding of one large product does no harm.
    matches = np.sqrt(magnitude[:, : len(HERTZ)]) @ _templates()
    rough = to_hertz(_CANDIDATES)[matches.argmax(axis=1)].astype(np.float32)
    number = np.arange(1, HARMONICS + 1, dtype=np.float32)
    expected = rough[:, None] * number / np.float32(BIN_HZ)
    heard = expected < magnitude.shape[1] - 6
    row = np.arange(len(rough))[:, None] * magnitude.shape[1]
    flat, peak = magnitude.ravel(), row + np.rint(np.where(heard, expected, 4)).astype(int)
    # A third of a semitone is several bins for a high note, whose harmonics also lie far apart.
    for least_hertz in _CLIMBS[rough.max() > _CLIMBS]:
        uphill = np.where(flat[peak + 1] > flat[peak], 1, -1 * (flat[peak - 1] > flat[peak]))
        peak += uphill * (rough > least_hertz)[:, None]
    below, top, above = flat[peak - 1], flat[peak], flat[peak + 1]
    # Under a Hann window this is exactly where a sinusoid lies between the bins.
    place = (peak - row).astype(np.float32) + 2 * (above - below) / (
        below + 2 * top + above + _TINY
    )
    power = (below**2 + top**2 + above**2) * heard
    weight = np.sqrt(power) * number
    shift = (weight * (place / expected - 1)).sum(axis=1) / (weight.sum(axis=1) + _TINY)
    return rough * (1 + np.clip(shift, -0.06, 0.06)), power


def harmonicity(magnitude: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """Frames × 4, from 0 for noise to 1 for a tone: in all, then in the low, middle and high range.

    The first is Boersma's normalized autocorrelation at the period.
    """
    comb = HERTZ * (2 * np.pi / hertz)[:, None]
    comb = np.multiply(np.cos(comb, out=comb), magnitude, out=comb)
    whole = np.vecdot(comb, magnitude) / (np.vecdot(magnitude, magnitude) + _TINY)
    parts = np.add.reduceat(comb, _REGIONS, 1) / (np.add.reduceat(magnitude, _REGIONS, 1) + _TINY)
    # The window's own autocorrelation, which is all that a perfect tone would reach.
    most = np.exp(-6.6 * (BIN_HZ / hertz) ** 2)
    return np.clip(np.column_stack((whole, parts)) / most[:, None], 0, 1)
