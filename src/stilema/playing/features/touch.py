"""Loudness, articulation, pedal, bends and breath."""

from collections.abc import Sequence

import numpy as np

from stilema.music.performance import Curve
from stilema.playing.features.columns import CHANGES, MOVES, PACES, Playing, note_name
from stilema.playing.features.histograms import Binned, Means, Part, Scale, bounded
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

_VELOCITY = Scale(0, 127, 16)
_ACCENT = Scale(-45, 45, 15)
_LOG_SECONDS = Scale(-5.5, 2, 18)
_LOG_DUTY = Scale(-3, 2, 20)
_LOG_REST = Scale(-8, 1, 16)
_BEND = Scale(-2, 2, 11)
_BEND_SPEED = Scale(-3, 3, 9)
_VOLUME = Scale(0, 127, 9)
_VOLUME_SPEED = Scale(-6, 6, 9)
_AGE = Scale(-6, 1, 8)
_LOWEST_KEY, _HIGHEST_KEY = 21, 64


@FAMILIES.add(phrases("more|fewer notes at a velocity near {:.0f}", _VELOCITY.centres))
def velocities(playing: Playing) -> Sequence[Part]:
    return [Binned(playing.window, playing.velocity, _VELOCITY)]


@FAMILIES.add(
    phrases("more|fewer notes at {:+.0f} from the mean velocity", _ACCENT.centres)
    + phrases("more|fewer changes of velocity by about {:+.0f} from note to note", _ACCENT.centres),
)
def dynamics(playing: Playing) -> Sequence[Part]:
    accents = Binned(playing.window, playing.accent, _ACCENT)
    swells = Binned(playing.step_window, playing.swell, _ACCENT)
    return (accents, swells)


@FAMILIES.add(
    [f"accent on key {k} ({note_name(k)})" for k in range(_LOWEST_KEY, _HIGHEST_KEY + 1)],
)
def key_accents(playing: Playing) -> Sequence[Part]:
    key = bounded(playing.key, _LOWEST_KEY, _HIGHEST_KEY) - _LOWEST_KEY
    return [Means(playing.window, key, _HIGHEST_KEY - _LOWEST_KEY + 1, playing.accent)]


@FAMILIES.add(
    phrases("accent on {} notes", PACES)
    + phrases("crescendo over {}", MOVES)
    + phrases("crescendo into a note that is {}", CHANGES)
    + phrases("accent on the {} notes", ("lowest", "low", "lower", "higher", "high", "highest")),
)
def accents(playing: Playing) -> Sequence[Part]:
    window = playing.step_window
    register = bounded(playing.height / 4 + 3, 0, 5).astype(np.intp)
    return (
        Means(window, playing.pace, len(PACES), playing.chord_accent[playing.step]),
        Means(window, playing.move, len(MOVES), playing.swell),
        Means(playing.pair_window, playing.change, len(CHANGES), playing.swell[playing.pair]),
        Means(playing.window, register, 6, playing.accent),
    )


@FAMILIES.add(
    phrases("more|fewer notes held for about {:.2f} s", 2**_LOG_SECONDS.centres)
    + phrases(
        "more|fewer notes that ring for about {:.2f} s, pedal included", 2**_LOG_SECONDS.centres
    )
    + phrases("more|fewer notes held for {:.0%} of the time to the next", 2**_LOG_DUTY.centres)
    + phrases("more|fewer rests of about {:.0f} ms between notes", 1000 * 2**_LOG_REST.centres),
)
def durations(playing: Playing) -> Sequence[Part]:
    rest = np.maximum(playing.gap - playing.held, 0)
    return (
        Binned(playing.window, np.log2(playing.duration + 0.01), _LOG_SECONDS),
        Binned(playing.window, np.log2(playing.sounding + 0.01), _LOG_SECONDS),
        Binned(playing.step_window, np.log2(playing.held / playing.gap + 0.01), _LOG_DUTY),
        Binned(playing.step_window, np.log2(rest + 0.004), _LOG_REST),
    )


@FAMILIES.add(
    phrases("legato in {} notes", PACES)
    + phrases("legato over {}", MOVES)
    + phrases("legato into a note that is {}", CHANGES)
    + phrases("legato out of a note that is {} against the last", CHANGES),
)
def articulation(playing: Playing) -> Sequence[Part]:
    legato = np.minimum(playing.held / playing.gap, 1.5) - 0.8
    return (
        Means(playing.step_window, playing.pace, len(PACES), legato),
        Means(playing.step_window, playing.move, len(MOVES), legato),
        Means(playing.pair_window, playing.change, len(CHANGES), legato[playing.pair]),
        Means(playing.pair_window, playing.change, len(CHANGES), legato[playing.pair + 1]),
    )


def _gesture_words(name: str, level: str, levels: Scale, speeds: Scale) -> list[str]:
    return (
        phrases(f"{name} near {level}", levels.centres)
        + phrases(f"{name} moving by {{:+.1f}} a second", np.sinh(speeds.centres))
        + phrases(f"{name} about {{:.2f}} s into a note", 2**_AGE.centres)
    )


@FAMILIES.add(_gesture_words("bend", "{:+.1f} semitones", _BEND, _BEND_SPEED))
def bends(playing: Playing) -> Sequence[Part]:
    return _gestures(playing, playing.windows.performance.bends, _BEND, _BEND_SPEED)


@FAMILIES.add(_gesture_words("breath or volume", "{:.0f}", _VOLUME, _VOLUME_SPEED))
def breath(playing: Playing) -> Sequence[Part]:
    return _gestures(playing, playing.windows.performance.volumes, _VOLUME, _VOLUME_SPEED)


def _gestures(playing: Playing, curve: Curve, levels: Scale, speeds: Scale) -> Sequence[Part]:
    """Where a controller is, how fast it moves, and how long after an onset it does so."""
    if not len(curve.value):
        return [Binned(playing.window[:0], curve.value, scale) for scale in (levels, speeds, _AGE)]
    windows = playing.windows
    window, value, time = windows.messages(curve)
    moves = (window[1:] == window[:-1]).nonzero()[0]
    speed = (value[moves + 1] - value[moves]) * 1e6 / (time[moves + 1] - time[moves] + 5000)
    onsets = windows.onset + windows.window * windows.length
    note = onsets.searchsorted(time + window * windows.length, side="right") - 1
    in_note = ((note >= 0) & (windows.window[note] == window)).nonzero()[0]
    age = (time[in_note] - windows.onset[note[in_note]]) / 1e6
    return (
        Binned(window, value, levels),
        Binned(window[moves], np.arcsinh(speed), speeds),
        Binned(window[in_note], np.log2(age + 0.01), _AGE),
    )
