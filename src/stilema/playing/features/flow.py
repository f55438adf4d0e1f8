"""How a short window follows from what came before it.

A second of slow playing has a chord or two, and no gap or duration that lies wholly inside it. So
these measures look back, though never ahead. A file's own windows do not have them.
"""

from collections.abc import Sequence

import numpy as np

from stilema.playing.features.columns import LIMBS, Playing, limbs_of
from stilema.playing.features.histograms import Binned, Part, Scale
from stilema.playing.windows import CHORD_MICROSECONDS, MICROSECONDS, microseconds, rows_within
from stilema.windows.families import Families

FAMILIES = Families(is_histogram=True)

# No gap or duration counts as longer. Two gaps in a row are the furthest that a measure looks.
LONGEST_SECONDS = 2
LOOK_BACK_SECONDS = 2 * LONGEST_SECONDS + 0.1
_LONGEST = LONGEST_SECONDS * MICROSECONDS
_EARLIER = np.arange(1, 9)
_INSTANTS = np.arange(1, 11) / 11
_GAP, _CHANGE, _SIZE, _SPAN, _LEAP = (
    Scale(-4.5, 1, 9),
    Scale(0, 2, 5),
    Scale(1, 6, 6),
    Scale(0, 40, 5),
    Scale(0, 24, 9),
)
_STEP, _VOICE_GAP, _LEGATO, _HELD = Scale(0, 4, 7), Scale(-4, 1, 7), Scale(0, 1, 5), Scale(0, 4, 5)
_FORCE, _KEY, _LENGTH = Scale(20, 110, 7), Scale(30, 95, 7), Scale(-5, 1, 8)
_DOWN, _RINGING, _LIMB_GAP = Scale(0, 5, 6), Scale(0, 5, 5), Scale(-3.5, 1, 7)


def _unspoken(*scales: Scale) -> list[str]:
    return [""] * sum(scale.size for scale in scales)


def _octaves(span: np.ndarray) -> np.ndarray:
    """The logarithm of so many microseconds, in seconds."""
    return np.log2(np.minimum(span, _LONGEST) / MICROSECONDS + 0.01)


@FAMILIES.add(_unspoken(_GAP, _CHANGE, _SIZE, _SPAN, _LEAP))
def flow_of_chords(playing: Playing) -> Sequence[Part]:
    windows = playing.windows
    onset = microseconds(windows.performance.onset_seconds)
    begins = np.diff(onset, prepend=-_LONGEST) > CHORD_MICROSECONDS
    time = onset[begins]
    gap = _octaves(np.diff(time, prepend=-_LONGEST))
    change = np.abs(np.diff(gap, prepend=_octaves(_LONGEST)))
    change[gap == _octaves(_LONGEST)] = 0
    chord = (begins.cumsum() - 1)[windows.note[playing.first_note]]
    return [
        Binned(playing.chord_window, gap[chord], _GAP),
        Binned(playing.chord_window, change[chord], _CHANGE),
        Binned(playing.chord_window, playing.chord_size, _SIZE),
        Binned(playing.chord_window, playing.top - playing.bottom, _SPAN),
        Binned(playing.step_window, np.abs(playing.interval), _LEAP),
    ]


@FAMILIES.add(_unspoken(_STEP, _VOICE_GAP, _LEGATO, _HELD, _FORCE, _KEY))
def flow_of_voices(playing: Playing) -> Sequence[Part]:
    """Each note is taken to continue the nearest key among the last few."""
    performance, note, window = playing.windows.performance, playing.windows.note, playing.window
    onset = microseconds(performance.onset_seconds)
    earlier = np.maximum(note[:, None] - _EARLIER, 0)
    since = onset[note, None] - onset[earlier]
    lasted = microseconds(performance.duration_seconds)[earlier]
    is_recent = (since > CHORD_MICROSECONDS) & (since < _LONGEST)
    step = np.where(is_recent, np.abs(performance.pitch[earlier] - playing.key[:, None]), 128)
    nearest = np.arange(len(note)), step.argmin(axis=1)
    gap = np.where(is_recent[nearest], since[nearest], np.inf)
    return [
        Binned(window, np.sqrt(step[nearest]), _STEP),
        Binned(window, _octaves(gap), _VOICE_GAP),
        Binned(window, lasted[nearest] / gap, _LEGATO),
        Binned(window, (is_recent & (lasted > since)).sum(axis=1), _HELD),
        Binned(window, playing.velocity, _FORCE),
        Binned(window, playing.key, _KEY),
    ]


@FAMILIES.add(_unspoken(_LENGTH, _DOWN, _RINGING))
def flow_of_sound(playing: Playing) -> Sequence[Part]:
    """The lengths of the notes that end in the window, and how many sound at a time."""
    windows, performance = playing.windows, playing.windows.performance
    onset = microseconds(performance.onset_seconds)
    held = np.minimum(microseconds(performance.duration_seconds), _LONGEST)
    rung = microseconds(performance.duration_seconds + performance.pedalled_seconds)
    order = (release := onset + held).argsort()
    *_, window, row = rows_within(release[order] / MICROSECONDS, windows.edges)
    instants = (windows.start[:, None] + windows.length * _INSTANTS).ravel()
    at, begun = np.arange(playing.size).repeat(len(_INSTANTS)), onset.searchsorted(instants)
    ringing = begun - np.sort(onset + np.minimum(rung, _LONGEST)).searchsorted(instants)
    return [
        Binned(window, _octaves(held[order[row]]), _LENGTH),
        Binned(at, begun - release[order].searchsorted(instants), _DOWN),
        Binned(at, np.log2(1 + ringing), _RINGING),
    ]


@FAMILIES.add(_unspoken(*[_LIMB_GAP] * len(LIMBS)))
def flow_of_limbs(playing: Playing) -> Sequence[Part]:
    """On a kit, how long each limb has waited since its last stroke."""
    performance = playing.windows.performance
    limb = limbs_of(performance.pitch)
    order = limb.argsort(kind="stable")
    gap = np.empty(len(order))
    gap[order] = np.diff(microseconds(performance.onset_seconds)[order], prepend=-_LONGEST)
    gap[order[np.diff(limb[order], prepend=-1) > 0]] = _LONGEST
    octaves = _octaves(gap[playing.windows.note])
    of_limbs = (playing.limb == one for one in range(len(LIMBS)))
    return [Binned(playing.window[rows], octaves[rows], _LIMB_GAP) for rows in of_limbs]
