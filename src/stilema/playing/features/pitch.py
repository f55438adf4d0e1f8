"""Register, melody, key and harmony."""

from collections.abc import Sequence

import numpy as np

from stilema.playing.features.columns import (
    CONTOURS,
    MOVES,
    PACES,
    PITCH_CLASSES,
    Playing,
    note_name,
)
from stilema.playing.features.histograms import Binned, Part, Scale, Shares, WeightedShares, bounded
from stilema.playing.features.pulse import best_column
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

_LOWEST_KEY, _HIGHEST_KEY = 21, 100
_REGISTER, _TOP, _BOTTOM = Scale(24, 100, 16), Scale(36, 100, 12), Scale(24, 88, 12)
_HEIGHT = Scale(-24, 24, 13)
_WIDTH = Scale(0, 48, 9)
_DEGREES = ("1", "♭2", "2", "♭3", "3", "4", "♯4", "5", "♭6", "6", "♭7", "7")

# Krumhansl and Kessler's ratings of the twelve notes in a major and in a minor key.
_KEY_RATINGS = (
    np.array([6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88]),
    np.array([6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17]),
)
_KEY_PROFILES = np.array(
    [np.roll((r - r.mean()) / r.std(), tonic) for r in _KEY_RATINGS for tonic in range(12)]
).T
_CIRCLES = np.exp(2j * np.pi * np.outer(np.arange(12), np.arange(1, 7)) / 12)

_SONORITIES = {
    "major triads": (0, 4, 7),
    "minor triads": (0, 3, 7),
    "diminished triads": (0, 3, 6),
    "augmented triads": (0, 4, 8),
    "suspended chords": (0, 2, 7),
    "dominant sevenths": (0, 4, 7, 10),
    "major sevenths": (0, 4, 7, 11),
    "minor sevenths": (0, 3, 7, 10),
    "half-diminished sevenths": (0, 3, 6, 10),
    "diminished sevenths": (0, 3, 6, 9),
    "chromatic clusters": (0, 1, 2),
    "major triads with a ninth": (0, 2, 4, 7),
    "minor triads with a ninth": (0, 2, 3, 7),
    "semitones beside a tritone": (0, 1, 6),
    "semitones beside a third": (0, 1, 4),
}
_SLICES = 10


def _sets_that_hold(steps: tuple[int, ...]) -> np.ndarray:
    """For each set of pitch classes, as 12 bits, whether it holds the sonority on any root."""
    masks = (1 << (np.arange(12)[:, None] + steps) % 12).sum(axis=1)
    return (np.arange(4096)[:, None] & masks == masks).any(axis=1)


_SONORITIES_OF_SET = np.array([_sets_that_hold(steps) for steps in _SONORITIES.values()]).T


@FAMILIES.add([f"of key {k} ({note_name(k)})" for k in range(_LOWEST_KEY, _HIGHEST_KEY + 1)])
def keys(playing: Playing) -> Sequence[Part]:
    key = bounded(playing.key, _LOWEST_KEY, _HIGHEST_KEY) - _LOWEST_KEY
    return [Shares(playing.window, key, _HIGHEST_KEY - _LOWEST_KEY + 1)]


@FAMILIES.add(
    phrases("playing around {}", map(note_name, _REGISTER.centres))
    + phrases("playing at {:+.0f} semitones from the mean pitch", _HEIGHT.centres)
    + phrases("top line around {}", map(note_name, _TOP.centres))
    + phrases("bottom line around {}", map(note_name, _BOTTOM.centres)),
)
def registers(playing: Playing) -> Sequence[Part]:
    return (
        Binned(playing.window, playing.key, _REGISTER),
        Binned(playing.window, playing.height, _HEIGHT),
        Binned(playing.chord_window, playing.top, _TOP),
        Binned(playing.chord_window, playing.bottom, _BOTTOM),
    )


@FAMILIES.add(
    phrases("playing of {} at once", ("one key", *(f"{n} keys" for n in (2, 3, 4, 5, "6 or more"))))
    + phrases("spread of about {:.0f} semitones in chords", _WIDTH.centres),
)
def chords(playing: Playing) -> Sequence[Part]:
    sizes = Shares(playing.chord_window, np.minimum(playing.chord_size, 6) - 1, 6)
    widths = Binned(playing.chord_window, playing.top - playing.bottom, _WIDTH)
    return (sizes, widths)


@FAMILIES.add(
    phrases(
        "motion by {1:+d} semitones {0}",
        ("in one step", "over two steps", "over three steps"),
        range(-13, 14),
    ),
)
def intervals(playing: Playing) -> Sequence[Part]:
    interval, pair, triple = playing.interval, playing.pair, playing.triple
    spans = (
        (playing.step_window, interval),
        (playing.pair_window, interval[pair] + interval[pair + 1]),
        (playing.triple_window, interval[triple] + interval[triple + 1] + interval[triple + 2]),
    )
    return [Shares(window, bounded(span, -13, 13) + 13, 27) for window, span in spans]


@FAMILIES.add(phrases("of {}, then {}", MOVES, MOVES))
def move_pairs(playing: Playing) -> Sequence[Part]:
    code = playing.move[playing.pair] * len(MOVES) + playing.move[playing.pair + 1]
    return [Shares(playing.pair_window, code, len(MOVES) ** 2)]


@FAMILIES.add(phrases("motion up by {}, then {} semitones, octaves aside", range(12), range(12)))
def interval_pairs(playing: Playing) -> Sequence[Part]:
    interval = playing.interval % 12
    code = interval[playing.pair] * 12 + interval[playing.pair + 1]
    return [Shares(playing.pair_window, code, 144)]


@FAMILIES.add(phrases("of {}, {}, then {}", CONTOURS, CONTOURS, CONTOURS))
def contours(playing: Playing) -> Sequence[Part]:
    contour, triple = playing.contour, playing.triple
    code = contour[triple] * 25 + contour[triple + 1] * 5 + contour[triple + 2]
    return [Shares(playing.triple_window, code, 125)]


@FAMILIES.add(phrases("of {} at a {} pace", CONTOURS, PACES))
def paced_contours(playing: Playing) -> Sequence[Part]:
    code = playing.contour * len(PACES) + playing.pace
    return [Shares(playing.step_window, code, len(CONTOURS) * len(PACES))]


@FAMILIES.add(
    [
        *phrases("of the note {}", PITCH_CLASSES),
        *phrases("of scale degree {}", _DEGREES),
        *phrases("of scale degree {} in the bass", _DEGREES),
        *phrases(
            "of degree {1} of a {0} key {2}",
            ("major", "minor"),
            _DEGREES,
            ("falling", "repeated", "rising"),
        ),
        "better|worse fit to a major key",
        "better|worse fit to a minor key",
        "minor mode",
        *phrases(
            "{} colour",
            ("chromatic", "tritone", "augmented", "diminished", "diatonic", "whole-tone"),
        ),
        *phrases("weight on number {} among the most used pitch classes", range(12, 0, -1)),
    ],
    is_histogram=False,
)
def tonality(playing: Playing) -> Sequence[Part]:
    weight = playing.sums(playing.window, playing.key % 12, 12, np.sqrt(playing.sounding + 0.02))
    weight /= weight.sum(axis=1, keepdims=True)
    fit = weight @ _KEY_PROFILES / (np.sqrt(12 * np.vecdot(weight, weight) - 0.999))[:, None]
    key = best_column(fit)
    step_key = key[playing.step_window]
    degree = (playing.top[playing.step] - step_key) % 12 + step_key // 12 * 12
    return (
        np.sqrt(weight),
        Shares(playing.window, (playing.key - key[playing.window]) % 12, 12),
        Shares(playing.chord_window, (playing.bottom - key[playing.chord_window]) % 12, 12),
        Shares(playing.step_window, degree * 3 + np.sign(playing.interval) + 1, 72),
        fit.reshape(-1, 2, 12).max(axis=2),
        key[:, None] // 12,
        np.abs(weight @ _CIRCLES),
        np.sort(weight, axis=1),
    )


@FAMILIES.add(
    phrases("sounding together of notes {} semitones apart, octaves aside", range(12))
    + phrases("striking together of notes {} semitones apart", range(25))
    + phrases("more|fewer nearby notes {} semitones apart", range(25)),
)
def harmonic_intervals(playing: Playing) -> Sequence[Part]:
    earlier, later = playing.earlier, playing.later
    window = playing.window[earlier]
    distance = np.abs(playing.key[later] - playing.key[earlier])
    overlap = playing.time[later] + 1e-7 < (playing.time + playing.sounding)[earlier]
    together = playing.chord[later] == playing.chord[earlier]
    within_two_octaves = np.minimum(distance, 24)
    return (
        WeightedShares(window, distance % 12, 12, overlap),
        WeightedShares(window, within_two_octaves, 25, together),
        Shares(window, within_two_octaves, 25),
    )


@FAMILIES.add(phrases("more|fewer {}", _SONORITIES))
def sonorities(playing: Playing) -> Sequence[Part]:
    part = (playing.windows.onset * _SLICES / playing.windows.length).astype(np.intp)
    sets = np.zeros((playing.size, _SLICES), np.intp)
    np.bitwise_or.at(sets, (playing.window, part), 1 << playing.key % 12)
    return [np.sqrt(_SONORITIES_OF_SET[sets].sum(axis=1) / _SLICES)]
