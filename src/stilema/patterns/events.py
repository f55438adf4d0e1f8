"""A score as three streams of events: notes along lines, chords, and pairs of voices.

Every attribute is a column of small whole numbers that stays the same when the piece is transposed
or its note values are doubled. None tells where a note stands in the bar: that says more about a
piece's metre, and its editor, than about its composer.
`viewpoints.py` combines them, and `words.py` says them.
"""

from __future__ import annotations

from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS
from stilema.theory.harmony import Harmony
from stilema.theory.lines import Lines, steps_since
from stilema.theory.part_writing import cells

WIDEST_STEP = 13
NO_STEP, HELD = 2 * WIDEST_STEP + 1, 2 * WIDEST_STEP + 2
# Lengths are compared in thirds of a doubling, which keeps dotted notes and triplets apart.
RATIO_STEPS, WIDEST_RATIO = 3, 10
PAIRED_LINES = 6
ECHO_NOTES = 4
CHORD_NOTES = 8

_BITS = 1 << np.arange(12)
_MASKS = np.arange(4096)
_TURNED = np.array([(_MASKS >> by | _MASKS << 12 - by) & 4095 for by in range(12)])
_SIZES = np.r_[np.digitize(np.arange(-13, 14), [-7, -4, -2, 0, 1, 3, 5, 8]), 9, 10]
_SECONDS_AND_SEVENTHS = _BITS[[1, 2, 10, 11]].sum()
_MAJOR_SCALES = np.array([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], by) for by in range(12)])


class EventStream(NamedTuple):
    """Events in chains. `run` counts the events before each one in its chain.

    `notes` is events × any width: the rows of the notes that make each event, or -1. The first is
    the note on which the event's evidence lands.
    """

    attributes: dict[str, np.ndarray]
    run: np.ndarray
    notes: np.ndarray


def streams_of(harmony: Harmony) -> dict[str, EventStream]:
    piece = _Piece(harmony)
    return {
        "line": piece.line_stream(),
        "chord": piece.chord_stream(),
        "pair": piece.pair_stream(),
    }


class _Piece:
    """The columns by note from which the three streams are made."""

    def __init__(self, harmony: Harmony) -> None:
        self.harmony, self.score, self.slices = harmony, harmony.score, harmony.slices
        self.pitch = self.score.pitch.astype(np.intp)
        self.lines = Lines.of(self.score)
        self.first, self.last = self.slices.note_first, self.slices.note_stop
        self.mask = (self.slices.sounding > 0) @ _BITS
        self.parts = self.slices.sounding.sum(axis=1)
        self.step = np.where(
            self.lines.previous < 0, NO_STEP, _step(self.pitch - self.pitch[self.lines.previous])
        )
        self.pulse = harmony.beats.length_quarters[harmony.note_beat]

    @cached_property
    def scale_origin(self) -> int:
        """The first degree of the major scale that holds most notes, which needs no tonic."""
        from_tonic = np.bincount((self.pitch - self.harmony.key.tonic) % 12, minlength=12)
        return (self.harmony.key.tonic + int((_MAJOR_SCALES @ from_tonic).argmax())) % 12

    def line_stream(self) -> EventStream:
        score, slices, pitch, first = self.score, self.slices, self.pitch, self.first
        previous, following = self.lines.previous, self.lines.following
        duration = score.duration_quarters
        next_onset = np.where(following < 0, np.inf, score.onset_quarters[following])
        at_top, at_bass = slices.top[first] == pitch, slices.bass[first] == pitch

        def clashes(slice_rows: np.ndarray) -> np.ndarray:
            above_bass = (pitch - slices.bass[slice_rows]) % 12
            harsh = _TURNED[pitch % 12, self.mask[slice_rows]] & _SECONDS_AND_SEVENTHS > 0
            return harsh | (above_bass == 5) | (above_bass == 6)

        attributes = {
            "step": self.step,
            "size": _SIZES[self.step],
            "exit": np.where(following < 0, 9, _SIZES[self.step[following]]),
            "ratio": np.where(previous < 0, WIDEST_RATIO, _ratio(duration / duration[previous])),
            "rest": next_onset > score.release_quarters + TOLERANCE_QUARTERS,
            "syllable": (pitch - self.scale_origin) % 12,
            "part": np.where(self.lines.line == 0, 0, 1 + (score.staff == score.staff.max())),
            "role": at_top + 2 * at_bass,
            "height": ((pitch - int(median(pitch.tolist())) + 25) // 3).clip(0, 16),
            "over_bass": (pitch - slices.bass[first]) % 12,
            "clash": clashes(first) + 2 * clashes(np.maximum(self.last - 1, first)),
            **self._echoes(),
        }
        order = self.lines.order
        ordered = {name: column[order] for name, column in attributes.items()}
        return EventStream(ordered, steps_since(previous[order] < 0), order[:, None])

    def _echoes(self) -> dict[str, np.ndarray]:
        """Where each note's last few steps were last heard: imitation, sequence and repetition."""
        previous, rows = self.lines.previous, np.arange(len(self.pitch))
        figure, whole, note = np.zeros(len(rows), np.int64), np.ones(len(rows), bool), rows
        for _ in range(ECHO_NOTES):
            length = _ratio(self.score.duration_quarters[previous[note]] / self.pulse)
            figure = (figure * 11 + _SIZES[self.step[note]]) * (2 * WIDEST_RATIO + 1) + length
            whole &= previous[note] >= 0
            note = previous[note]
        order = rows[whole][np.argsort(figure[whole], kind="stable")]
        source = rows.copy()
        repeats = figure[order[1:]] == figure[order[:-1]]
        source[order[1:][repeats]] = order[:-1][repeats]
        same_line = self.lines.line[source] == self.lines.line
        lag = self.harmony.note_beat - self.harmony.note_beat[source]
        return {
            "echo": np.where(source == rows, 0, 2 - same_line),
            "echo_lag": np.digitize(lag, [1, 2, 3, 5, 9, 17, 65]),
            "echo_shift": (self.pitch - self.pitch[source]) % 12,
        }

    def chord_stream(self) -> EventStream:
        slices = self.slices
        at, note = np.unique(self.first, return_index=True)
        bass, top, mask = slices.bass[at], slices.top[at], self.mask[at]
        lowest_struck = np.minimum.reduceat(self.pitch, note)
        gaps = np.diff(slices.start_quarters[np.append(at, -1)])

        def motion(pitch: np.ndarray, struck: np.ndarray) -> np.ndarray:
            steps = np.append(NO_STEP, _step(pitch[1:] - pitch[:-1]))
            return np.where(~struck & (steps == WIDEST_STEP), HELD, steps)

        bass_step = motion(bass, lowest_struck == bass)
        top_step = motion(top, slices.top_struck[at])
        attributes = {
            "sonority": _TURNED[bass % 12, mask] >> 1,
            "degrees": _TURNED[self.scale_origin, mask],
            "doubled": _TURNED[bass % 12, (slices.sounding[at] > 1) @ _BITS],
            "bass_step": bass_step,
            "top_step": top_step,
            "bass_size": _SIZES[bass_step],
            "top_size": _SIZES[top_step],
            "outer": (top - bass) % 12,
            "span": np.minimum(top - bass, 60),
            "parts": np.minimum(self.parts[at] - 1, 6),
            "company": np.minimum(slices.struck[at].sum(axis=1) - 1, 4),
            "pace": _pace(gaps),
        }
        rows, stop = note[:, None] + np.arange(CHORD_NOTES), np.append(note[1:], len(self.pitch))
        return EventStream(attributes, np.arange(len(at)), np.where(rows < stop[:, None], rows, -1))

    def pair_stream(self) -> EventStream:
        """For each two of the busiest lines, the moments when both sound and one of them moves."""
        latest = self.lines.sounding(self.slices, PAIRED_LINES)
        sounds, struck = latest >= 0, self.first[latest] == np.arange(len(self.mask))
        one, other = np.nonzero(~np.tri(len(latest), dtype=bool))
        both = sounds[one] & sounds[other]
        pair, at = np.nonzero(both & (struck[one] | struck[other]))
        a, b = latest[one[pair], at], latest[other[pair], at]
        upper, lower = np.where(self.pitch[a] >= self.pitch[b], [a, b], [b, a])
        distance = self.pitch[upper] - self.pitch[lower]
        times = self.slices.start_quarters
        gaps = times[np.minimum(self.last[a], self.last[b])] - times[at]
        silences = np.cumsum(~both, axis=1)[pair, at]
        breaks = np.ones(len(pair), bool)
        breaks[1:] = (pair[1:] != pair[:-1]) | (silences[1:] != silences[:-1])
        upper_step, lower_step = (
            np.where(self.first[note] == at, self.step[note], HELD) for note in (upper, lower)
        )
        attributes = {
            "interval": np.where(distance > 12, (distance - 1) % 12 + 1, distance),
            "distance": np.minimum(distance, 36),
            "upper_step": upper_step,
            "lower_step": lower_step,
            "upper_size": _SIZES[upper_step],
            "lower_size": _SIZES[lower_step],
            "pace": np.where(breaks, WIDEST_RATIO, _pace(gaps)),
            "lower_syllable": (self.pitch[lower] - self.scale_origin) % 12,
            "on_bass": self.slices.bass[at] == self.pitch[lower],
        }
        notes = np.array([np.maximum(a, b), np.minimum(a, b)]).T
        return EventStream(attributes, steps_since(breaks), notes)


def _step(semitones: np.ndarray) -> np.ndarray:
    return cells(semitones, WIDEST_STEP)


def _ratio(ratio: np.ndarray) -> np.ndarray:
    return cells(np.rint(RATIO_STEPS * np.log2(ratio)).astype(int), WIDEST_RATIO)


def _pace(lengths: np.ndarray) -> np.ndarray:
    """Each length against the one before it."""
    lengths = np.maximum(lengths, TOLERANCE_QUARTERS)
    return _ratio(lengths / np.concatenate([lengths[:1], lengths[:-1]]))
