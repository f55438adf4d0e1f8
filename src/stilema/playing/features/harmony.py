"""The triad that each tenth of a window is nearest to, and how melody and bass lie against it."""

from collections.abc import Sequence

import numpy as np

from stilema.playing.features.columns import Playing
from stilema.playing.features.histograms import Part, Shares, WeightedShares, bounded
from stilema.playing.features.pulse import best_column
from stilema.playing.windows import MICROSECONDS
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

_SLICES = 10
_LONGEST_RING_SECONDS = 1.5
_QUALITIES = ("major", "minor")
_STEPS = np.arange(12)
_TRIADS = np.array(
    [np.isin((_STEPS - root) % 12, (0, third, 7)) for third in (4, 3) for root in _STEPS], float
).T
# The notes of the tonic triad weigh a little more, which settles most ties between scales.
_SCALES = np.array([np.roll((1.2, 0, 1, 0, 1.1, 0.9, 0, 1.2, 0, 1.1, 0, 0.9), n) for n in _STEPS]).T
_REGISTER_EDGES = np.array([-7, 5])


@FAMILIES.add(
    phrases("more|fewer notes {1} semitones above the root of a {0} chord", _QUALITIES, _STEPS)
    + phrases("motion from a {} chord to a {} one {} semitones up", _QUALITIES, _QUALITIES, _STEPS)
    + phrases("more|fewer {} chords {} semitones above the major tonic", _QUALITIES, _STEPS)
    + phrases(
        "{0} {2} semitones above the root of a {1} chord", ("melody", "bass"), _QUALITIES, _STEPS
    )
    + phrases(
        "more|fewer {1} notes {0} semitones above the major tonic",
        _STEPS,
        ("low", "middle", "high"),
    ),
)
def triads(playing: Playing) -> Sequence[Part]:
    window, pitch_class = playing.window, playing.key % 12
    width = playing.windows.length / MICROSECONDS / _SLICES
    # Each slice hears half of either neighbour too, and low notes count for more.
    begin = (np.arange(_SLICES) - 0.5) * width
    end = playing.time + np.minimum(playing.sounding, _LONGEST_RING_SECONDS)
    heard = np.minimum(end[:, None], begin + 2 * width) - np.maximum(playing.time[:, None], begin)
    weight = np.sqrt(np.maximum(heard - 1e-7, 0)) * 2 ** (playing.height[:, None] / -24)
    cell = (window * _SLICES * 12 + pitch_class)[:, None] + 12 * np.arange(_SLICES)
    chroma = np.bincount(cell.ravel(), weight.ravel(), playing.size * _SLICES * 12).reshape(-1, 12)
    total = chroma.sum(axis=1)
    shares = chroma / (total[:, None] + 1e-9)
    triad = best_column(shares @ _TRIADS)
    quality = triad // 12 * 12
    slice_window = np.arange(playing.size).repeat(_SLICES)
    sounds = total > 0
    moves = (triad[1:] != triad[:-1]) & (slice_window[1:] == slice_window[:-1])
    move = (moves & sounds[1:] & sounds[:-1]).nonzero()[0]
    motion = 2 * quality[move] + quality[move + 1] + (triad[move + 1] - triad[move]) % 12
    tonic = best_column(
        playing.sums(window, pitch_class, 12, np.sqrt(playing.sounding + 0.02)) @ _SCALES
    )
    chord_slice = bounded(playing.chord_time / width, 0, _SLICES - 1).astype(np.intp)
    under = playing.chord_window * _SLICES + chord_slice
    above_root = quality[:, None] + (_STEPS - triad[:, None]) % 12
    degree = (pitch_class - tonic[window]) % 12
    return (
        WeightedShares(slice_window.repeat(12), above_root.ravel(), 24, shares.ravel()),
        Shares(slice_window[move], motion, 48),
        WeightedShares(slice_window, quality + (triad - tonic[slice_window]) % 12, 24, sounds),
        Shares(playing.chord_window, above_root[under, playing.top % 12], 24),
        Shares(playing.chord_window, above_root[under, playing.bottom % 12], 24),
        Shares(window, degree * 3 + _REGISTER_EDGES.searchsorted(playing.height), 36),
    )
