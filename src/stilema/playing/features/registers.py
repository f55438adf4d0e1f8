"""The rhythm of each group of keys, and how the groups interlock, measured in beats."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from stilema.playing.features.columns import DRUMS, LIMBS, Playing
from stilema.playing.features.histograms import (
    PRIOR_CASES,
    Binned,
    Part,
    Scale,
    Shares,
    WeightedShares,
    bounded,
)
from stilema.playing.features.pulse import best_column
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

_BEAT_GAPS = (
    "rolls and flams",
    "sixteenths",
    "triplets",
    "eighths",
    "swung eighths",
    "dotted eighths",
    "quarters",
    "",
    "dotted quarters",
    "half notes",
    "long rests",
)
_BEAT_GAP_EDGES = np.array([0.2, 0.29, 0.42, 0.58, 0.71, 0.87, 1.12, 1.37, 1.75, 2.3])
_LOG_GAP = Scale(-4, 1, 12)
_FOOT = Scale(0, 120, 13)
_OPENINGS = (
    "wide open",
    "",
    "",
    "half open",
    "",
    "",
    "loosely closed",
    "",
    "",
    "tightly closed",
    "",
    "",
    "",
)
_IS_HI_HAT = np.isin(DRUMS, ("closed hi-hat", "open hi-hat"))
_CYCLES = np.array([1, 2, 3, 4, 5, 6, 8, 12, 16, 24])
_CYCLE_VALUES = ("", "half notes", "", "quarters", "", "", "eighths", "triplets", "sixteenths", "")
_LIMB_PAIRS = list(combinations(range(4), 2))
_FIRST_LIMB, _SECOND_LIMB = np.array(_LIMB_PAIRS).T
_TWELFTHS = np.array([3, 4, 6, 8, 9, 12, 15, 18, 21, 24, 36, 48])
_DELAYS = (
    "a sixteenth",
    "a triplet",
    "an eighth",
    "",
    "",
    "a beat",
    *[""] * 3,
    "two beats",
    "",
    "a bar",
)
_COLUMN_OF_TWELFTHS = np.full(128, -1)
_COLUMN_OF_TWELFTHS[_TWELFTHS] = np.arange(len(_TWELFTHS))
_ECHOES = [(0, 0), (1, 1), (2, 2), (3, 3), (0, 1), (1, 0), (0, 2), (1, 2), (2, 0), (2, 1)]
_CALLER, _ANSWERER = np.array(_ECHOES).T

_PHASES = 48
_APART = np.abs((np.arange(_PHASES)[:, None] - np.arange(_PHASES) + 24) % _PHASES - 24)
_ON_THE_BEAT = np.exp(-(_APART**2) / 8) + 0.3 * np.exp(-((_APART - 24) ** 2) / 8)
_IN_BEAT = Scale(0, 1, 25)
_SLOTS = (
    "on",
    "a sixteenth after",
    "a triplet after",
    "an eighth after",
    "a swung eighth after",
    "a dotted eighth after",
)
_SLOT_OF_TWELFTH = np.array([0, 0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 6])
# Kick speaks against a beat being the backbeat; snare and hi-hat pedal speak for it.
_BACKBEAT_OF_LIMB = np.array([-0.5, 1, 0, 0.5, 0])


@FAMILIES.add(
    phrases(
        "{} {}",
        ("larger|smaller share of", "use of the", "louder|softer", "more|less varied force on the"),
        DRUMS,
    ),
    is_histogram=False,
)
def kit(playing: Playing) -> Sequence[Part]:
    window, drum, size = playing.window, playing.drum, len(DRUMS)
    count = playing.sums(window, drum, size)
    mean = playing.sums(window, drum, size, playing.velocity) / np.maximum(count, 1)
    squares = playing.sums(window, drum, size, (playing.velocity - mean[window, drum]) ** 2)
    rate = count * (5e6 / playing.windows.length)
    return (
        Shares(window, drum, size),
        np.log1p(rate),
        mean,
        np.sqrt(squares / (count + PRIOR_CASES)),
    )


@FAMILIES.add(
    [""] * len(DRUMS) * _LOG_GAP.size + phrases("more|fewer {1} on the {0}", DRUMS, _BEAT_GAPS),
)
def kit_gaps(playing: Playing) -> Sequence[Part]:
    voice = playing.window * len(DRUMS) + playing.drum
    order = voice.argsort(kind="stable")
    same = (voice[order[1:]] == voice[order[:-1]]).nonzero()[0]
    earlier, later = order[same], order[same + 1]
    window, drum = playing.window[earlier], playing.drum[earlier]
    low, high, size = _LOG_GAP
    log_gap = np.log2(playing.time[later] - playing.time[earlier] + 0.001)
    seconds = bounded(np.rint((log_gap - low) * ((size - 1) / (high - low))), 0, size - 1)
    beats = _BEAT_GAP_EDGES.searchsorted(playing.beats[later] - playing.beats[earlier])
    return (
        Shares(window, drum * size + seconds.astype(np.intp), len(DRUMS) * size),
        Shares(window, drum * len(_BEAT_GAPS) + beats, len(DRUMS) * len(_BEAT_GAPS)),
    )


@FAMILIES.add(
    [""] * _FOOT.size + phrases("playing on a {} hi-hat", _OPENINGS),
)
def hi_hat_pedal(playing: Playing) -> Sequence[Part]:
    performance = playing.windows.performance
    foot = (np.zeros(len(performance)) + performance.foot)[playing.windows.note]
    hats = _IS_HI_HAT[playing.drum].nonzero()[0]
    of_hats = Binned(playing.window[hats], foot[hats], _FOOT)
    return (Binned(playing.window, foot, _FOOT), of_hats)


def _combination_words(bits: int) -> str:
    limbs = [limb for number, limb in enumerate(LIMBS) if bits >> number & 1]
    how = {1: "alone", 2: "together"}.get(len(limbs))
    return f"of {' and '.join(limbs)} {how}" if how else ""


@FAMILIES.add(map(_combination_words, range(1, 2 ** len(LIMBS))))
def kit_chords(playing: Playing) -> Sequence[Part]:
    bits = np.bitwise_or.reduceat(1 << playing.limb, playing.first_note)
    return [Shares(playing.chord_window, bits - 1, 2 ** len(LIMBS) - 1)]


@FAMILIES.add(
    phrases("steadier|looser {1} on the {0}", LIMBS, _CYCLE_VALUES)
    + [""] * 2 * len(_LIMB_PAIRS) * len(_CYCLES),
)
def cycles(playing: Playing) -> Sequence[Part]:
    """Fourier terms per limb. Neither sizes nor relative phases depend on where the bar begins."""
    window, limb, size = playing.window, playing.limb, len(LIMBS) * len(_CYCLES)
    force = (playing.velocity / 127) ** 1.5
    angle = np.outer(playing.beats * (np.pi / 2), _CYCLES).astype(np.float32)
    cell = ((window * size + limb * len(_CYCLES))[:, None] + np.arange(len(_CYCLES))).ravel()
    real, imaginary = (
        np.bincount(cell, (wave(angle) * force[:, None]).ravel(), playing.size * size)
        for wave in (np.cos, np.sin)
    )
    terms = (real + 1j * imaginary).reshape(playing.size, len(LIMBS), -1)
    terms /= playing.sums(window, limb, len(LIMBS), force)[:, :, None] + 0.3
    cross = terms[:, _FIRST_LIMB] * terms[:, _SECOND_LIMB].conj()
    cross /= np.sqrt(np.abs(cross)) + 0.001
    return [
        np.concatenate((np.abs(terms), cross.real, cross.imag), axis=1).reshape(playing.size, -1)
    ]


@FAMILIES.add(
    phrases(
        "more|fewer {0[1]} strokes {1} after a {0[0]}",
        [(LIMBS[first], LIMBS[second]) for first, second in _ECHOES],
        _DELAYS,
    ),
)
def echoes(playing: Playing) -> Sequence[Part]:
    pulse = playing.pulse
    force = np.zeros((len(LIMBS), len(playing.top)))
    np.maximum.at(force, (playing.limb, playing.chord), playing.velocity / 127)
    window = playing.chord_window[pulse.earlier]
    twelfths = np.rint(pulse.lag * 12 / pulse.beat_seconds[window]).astype(np.intp)
    column = _COLUMN_OF_TWELFTHS[twelfths]
    kept = (column >= 0).nonzero()[0]
    both = force[_CALLER].take(pulse.earlier[kept], 1) * force[_ANSWERER].take(pulse.later[kept], 1)
    code = np.arange(len(_ECHOES))[:, None] * len(_TWELFTHS) + column[kept]
    size = len(_ECHOES) * len(_TWELFTHS)
    sums = np.bincount((window[kept] * size + code).ravel(), both.ravel(), playing.size * size)
    energy = np.add.reduceat(force**2, playing.chord[playing.windows.offset], axis=1).T + 0.2
    expected = np.sqrt(energy[:, _CALLER] * energy[:, _ANSWERER])[:, :, None]
    shares = sums.reshape(playing.size, len(_ECHOES), -1) / expected
    return [np.sqrt(shares).reshape(playing.size, -1)]


@FAMILIES.add(
    [""] * _IN_BEAT.size
    + phrases("more|fewer {0} strokes {2} the {1}", LIMBS[:4], ("backbeat", "downbeat"), _SLOTS),
)
def places_in_the_beat(playing: Playing) -> Sequence[Part]:
    window, force = playing.window, playing.velocity / 127
    phase = (playing.beats * _PHASES).astype(np.intp) % _PHASES
    beat_phase = best_column(playing.sums(window, phase, _PHASES, force**2) @ _ON_THE_BEAT)
    place = playing.beats - ((beat_phase + 0.5) / _PHASES)[window]
    beat, twelfth = np.divmod(np.rint(place * 12).astype(np.intp), 12)
    weight = force**2 * (twelfth == 0) * _BACKBEAT_OF_LIMB[playing.limb]
    backbeat = best_column(playing.sums(window, beat % 2, 2, weight))
    slot = (_SLOT_OF_TWELFTH[twelfth] + len(_SLOTS) * (beat - backbeat[window])) % 12
    return (
        Binned(window, (place + 1 / 12) % 1, _IN_BEAT),
        WeightedShares(window, np.minimum(playing.limb, 3) * 12 + slot, 48, force),
    )
