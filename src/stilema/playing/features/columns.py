"""The columns that the feature families share: notes, chords, steps between chords, and beats."""

from __future__ import annotations

import numpy as np

from stilema.playing.features.pulse import Pulse, find_pulse, later_rows
from stilema.playing.paper_features import paper_features
from stilema.playing.windows import CHORD_MICROSECONDS, MICROSECONDS, Windows

PITCH_CLASSES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
PACES = ("very fast", "fast", "brisk", "moderate", "slow", "very slow")
_PACE_EDGES = np.array([-3.6, -3, -2.4, -1.8, -1])
MOVES = (
    *(
        f"{size} down"
        for size in ("a wide leap", "a 4th or 5th", "a third", "a tone", "a semitone")
    ),
    "a repeated note",
    *(f"{size} up" for size in ("a semitone", "a tone", "a third", "a 4th or 5th", "a wide leap")),
)
_MOVE_EDGES = np.array([-7.5, -4.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 4.5, 7.5])
CONTOURS = ("a leap down", "a step down", "a repeated note", "a step up", "a leap up")
CONTOUR_OF_MOVE = np.array([0, 0, 0, 1, 1, 2, 3, 3, 4, 4, 4])
CHANGES = ("much shorter", "shorter", "equal", "longer", "much longer")
_CHANGE_EDGES = np.array([-0.9, -0.25, 0.25, 0.9])

# Keys in groups, as a General MIDI kit lays them out. Any other key counts as a crash.
DRUMS = (
    "kick",
    "snare",
    "closed hi-hat",
    "open hi-hat",
    "hi-hat pedal",
    "ride",
    "tom",
    "crash",
)
_DRUM_KEYS = ((35, 36), (37, 38, 39, 40), (22, 42), (26, 46), (44,), (51, 53, 59))
_TOM_KEYS = (41, 43, 45, 47, 48, 50, 58)
_DRUM_OF_KEY = np.full(128, len(DRUMS) - 1)
for _drum, _keys in enumerate((*_DRUM_KEYS, _TOM_KEYS)):
    _DRUM_OF_KEY[list(_keys)] = _drum
LIMBS = ("kick", "snare", "cymbal", "hi-hat pedal", "tom")
_LIMB_OF_DRUM = np.array([0, 1, 2, 2, 3, 2, 4, 2])


def note_name(key: float) -> str:
    octave, step = divmod(round(key), 12)
    return f"{PITCH_CLASSES[step]}{octave - 1}"


def is_on_the_kit(keys: np.ndarray) -> np.ndarray:
    return _DRUM_OF_KEY[keys] < len(DRUMS) - 1


def limbs_of(keys: np.ndarray) -> np.ndarray:
    return _LIMB_OF_DRUM[_DRUM_OF_KEY[keys]]


class Playing:
    """Some windows of playing, as columns over their notes, chords, steps, pairs and triples.

    A step leads from one chord to the next in its window; `step` holds the row of the first. A
    pair is two steps in a row and a triple three, each held as the row of its first step.
    """

    def __init__(self, windows: Windows) -> None:
        self.windows = windows
        self.size = len(windows.start)
        self.paper = paper_features(windows)
        self._describe_notes()
        self._describe_chords()
        self._describe_steps()
        strength = np.add.reduceat(self.velocity, self.first_note) ** 0.75
        self.pulse: Pulse = find_pulse(self.chord_window, self.chord_time, strength, self.size)
        self.beats = self.time / self.pulse.beat_seconds[self.window]

    def _describe_notes(self) -> None:
        windows, performance = self.windows, self.windows.performance
        self.window = windows.window
        self.key = performance.pitch[windows.note].astype(np.intp)
        self.velocity = performance.velocity[windows.note].astype(float)
        self.time = windows.onset / MICROSECONDS
        self.duration = windows.duration / MICROSECONDS
        sounding = (performance.duration_seconds + performance.pedalled_seconds)[windows.note]
        sounding = np.minimum(np.rint(sounding * MICROSECONDS), windows.length - windows.onset)
        self.sounding = sounding / MICROSECONDS
        self.accent = self.velocity - self.note_mean(self.velocity)[self.window]
        self.height = self.key - self.note_mean(self.key)[self.window]
        self.drum = _DRUM_OF_KEY[self.key]
        self.limb = limbs_of(self.key)
        self.earlier, self.later = later_rows(self.window, 6)

    def _describe_chords(self) -> None:
        onset, window = self.windows.onset, self.window
        begins = np.ones(len(onset), bool)
        begins[1:] = (onset[1:] - onset[:-1] > CHORD_MICROSECONDS) | (window[1:] > window[:-1])
        self.first_note = first = begins.nonzero()[0]
        self.chord = begins.cumsum() - 1
        self.chord_window = window[first]
        self.chord_time = self.time[first]
        self.chord_size = np.bincount(self.chord)
        self.top = np.maximum.reduceat(self.key, first)
        self.bottom = np.minimum.reduceat(self.key, first)
        self.chord_accent = np.maximum.reduceat(self.accent, first)

    def _describe_steps(self) -> None:
        self.step = step = (self.chord_window[1:] == self.chord_window[:-1]).nonzero()[0]
        after = step + 1
        self.step_window = self.chord_window[step]
        self.gap = self.chord_time[after] - self.chord_time[step]
        self.log_gap = np.log2(self.gap)
        self.held = np.maximum.reduceat(self.duration, self.first_note)[step]
        self.interval = self.top[after] - self.top[step]
        self.swell = self.chord_accent[after] - self.chord_accent[step]
        self.pace = _PACE_EDGES.searchsorted(self.log_gap)
        self.move = _MOVE_EDGES.searchsorted(self.interval)
        self.contour = CONTOUR_OF_MOVE[self.move]

        self.pair = pair = (step[1:] == after[:-1]).nonzero()[0]
        self.pair_window = self.step_window[pair]
        self.gap_ratio = self.log_gap[pair + 1] - self.log_gap[pair]
        self.change = _CHANGE_EDGES.searchsorted(self.gap_ratio)
        self.triple = pair[:-1][pair[1:] == pair[:-1] + 1]
        self.triple_window = self.step_window[self.triple]

    def note_mean(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.windows.offset) / self.windows.note_count

    def sums(
        self, window: np.ndarray, code: np.ndarray, size: int, weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Windows × codes: the number of cases, or their total weight."""
        cell = code if self.size == 1 else window * size + code
        return np.bincount(cell, weight, self.size * size).reshape(-1, size)
