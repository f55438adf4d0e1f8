"""What a wind or string player does to the pitch of a note: vibrato, slides and intonation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stilema.playing.features.columns import (
    CONTOUR_OF_MOVE,
    CONTOURS,
    MOVES,
    PITCH_CLASSES,
    Playing,
    note_name,
)
from stilema.playing.features.histograms import BinLayout, Binned, Means, Part, Scale, bounded
from stilema.playing.windows import MICROSECONDS, Windows, one_note_window
from stilema.windows.families import Families, phrases

FAMILIES = Families(is_histogram=True)

# The bend is sampled, so that it does not matter how often an instrument sends it.
_TICK_SECONDS = 0.01
_HERTZ = Scale(3, 10, 8)
_LEAST_VIBRATO_SEMITONES = 0.08
_LOG_WIDTH, _LOG_TICKS, _LOG_SPEED = Scale(-6, 0.5, 14), Scale(0, 5, 11), Scale(-2, 5, 12)
_TUNING = Scale(-0.5, 0.5, 17)
# Edges lie between ticks, so that rounding cannot move a tick across one.
_AGE_EDGES = np.array([0.02, 0.04, 0.07, 0.11, 0.17, 0.26, 0.4, 0.7]) + 5e-7
_AGES = (*phrases("up to {:.2f} s", _AGE_EDGES), f"over {_AGE_EDGES[-1]:.2f} s")
_SLIDE_AGES = (*_AGES[:5], f"over {_AGE_EDGES[4]:.2f} s")
_REGISTERS = [note_name(key) for key in range(54, 94, 5)]
_PLACES = (
    *phrases("{} into a note", _AGES),
    *phrases("in notes of {}", _AGES),
    *phrases("around {}", _REGISTERS),
)
_WORDS = (
    *phrases("vibrato at about {:.0f} Hz", _HERTZ.centres),
    *phrases("vibrato about {:.0f} cents wide", 100 * 2**_LOG_WIDTH.centres),
    *phrases("wavering by about {:.0f} cents", 100 * 2**_LOG_WIDTH.centres),
    *phrases("wavering that turns after {:.2f} s", _TICK_SECONDS * 2**_LOG_TICKS.centres),
    *phrases("gliding by {:.1f} semitones a second", 2**_LOG_SPEED.centres),
    *phrases("wider|narrower vibrato {}", _PLACES),
    *phrases("more|less restless pitch {}", _PLACES),
    *phrases("time at {:+.0f} cents from a note's own pitch", 100 * _TUNING.centres),
    *phrases("sharper|flatter pitch after {}, {} into the note", CONTOURS, _SLIDE_AGES),
    *phrases("sharper|flatter pitch before {}, {} from the note's end", CONTOURS, _SLIDE_AGES),
    *phrases("more|fewer notes tuned {:+.0f} cents", 100 * _TUNING.centres),
    *phrases("sharper|flatter intonation of {}", PITCH_CLASSES),
    *phrases("sharper|flatter intonation around {}", _REGISTERS),
    *phrases("sharper|flatter intonation {} {}", ("after", "before"), MOVES),
)


class _Ticks(NamedTuple):
    """The sampled bend, at each tick at which the latest note is held. `age` is in seconds."""

    window: np.ndarray
    note: np.ndarray
    age: np.ndarray
    bend: np.ndarray


@FAMILIES.add(_WORDS, is_histogram=False)
def inflection(playing: Playing) -> Sequence[Part]:
    """All columns are 0 for a window in which no note is bent."""
    if len(playing.windows.performance.bends.value):
        ticks = _ticks(playing.windows)
        is_bent = np.bincount(ticks.window, ticks.bend != 0, playing.size) > 0
        if is_bent.any():
            return [
                np.where(is_bent[:, None], _layout().fill(_parts(playing, ticks), playing.size), 0)
            ]
    return [np.zeros((playing.size, len(_WORDS)), np.float32)]


@cache
def _layout() -> BinLayout:
    windows = one_note_window()
    return BinLayout(_parts(Playing(windows), _ticks(windows)), range(len(_WORDS)))


def _ticks(windows: Windows) -> _Ticks:
    """A live listener forgets what came before its window, so a note starts from its own bend."""
    performance, size = windows.performance, len(windows.start)
    times = np.arange(0, windows.length, round(_TICK_SECONDS * MICROSECONDS))
    window, time = np.arange(size).repeat(len(times)), np.tile(times, size)
    onsets = windows.onset + windows.window * windows.length
    note = onsets.searchsorted(time + window * windows.length, side="right") - 1
    age = time - windows.onset[note]
    held = (
        (windows.window[note] == window) & (age >= 0) & (age < windows.duration[note])
    ).nonzero()
    window, note, age = window[held], note[held], age[held]
    now = (windows.start[window] + time[held] + 0.5) / MICROSECONDS
    sent = performance.bends.time_seconds.searchsorted(now)
    before = performance.bends.time_seconds.searchsorted(now - age / MICROSECONDS)
    bend = (np.zeros(len(performance)) + performance.bend_semitones)[windows.note[note]]
    moved = (sent > before).nonzero()
    bend[moved] = performance.bends.value[sent[moved] - 1]
    return _Ticks(window, note, age / MICROSECONDS, bend)


def _parts(playing: Playing, ticks: _Ticks) -> list[Part]:
    notes = len(playing.key)
    held = np.maximum(np.bincount(ticks.note, None, notes), 1)
    tuning = np.bincount(ticks.note, ticks.bend, notes) / held
    register = bounded((playing.key - 52) // 5, 0, len(_REGISTERS) - 1)
    # The move into each note and the move out of it.
    moves = np.full((2, len(playing.top)), MOVES.index("a repeated note"))
    moves[0, playing.step + 1] = moves[1, playing.step] = playing.move
    moves = moves[:, playing.chord]
    return [
        *_vibrato(playing, ticks, register),
        *_slides(playing, ticks, tuning, moves),
        *_intonation(playing, bounded(tuning, _TUNING.low, _TUNING.high), register, moves),
    ]


def _vibrato(playing: Playing, ticks: _Ticks, register: np.ndarray) -> list[Part]:
    """A swing runs from one turn of the pitch to the next, and is half a cycle of a vibrato."""
    window, note, age, bend = ticks
    goes_on, slope = np.zeros(len(note) + 1, bool), np.zeros(len(note) + 2)
    goes_on[1:-1] = note[1:] == note[:-1]
    slope[2:-1] = (bend[1:] - bend[:-1]) * goes_on[1:-1]
    smooth = (slope[:-2] + slope[2:]) / 4 + slope[1:-1] / 2
    smooth, slope = smooth * goes_on[:-1], np.abs(slope[1:-1])
    turns = ~goes_on
    turns[1:-1] |= (smooth[1:] > 0) != (smooth[:-1] > 0)
    turn = turns.nonzero()[0]
    first, length = turn[:-1], turn[1:] - turn[:-1]
    width, hertz = np.abs(np.add.reduceat(smooth, first)), 0.5 / _TICK_SECONDS / length
    is_vibrato = goes_on[first] & goes_on[turn[1:]] & (width > _LEAST_VIBRATO_SEMITONES)
    is_vibrato &= (hertz >= _HERTZ.low) & (hertz <= _HERTZ.high)
    places = (
        (_AGE_EDGES.searchsorted(age), len(_AGES)),
        (_AGE_EDGES.searchsorted(playing.duration)[note], len(_AGES)),
        (register[note], len(_REGISTERS)),
    )
    return [
        Binned(window[first[is_vibrato]], hertz[is_vibrato], _HERTZ),
        Binned(window[first[is_vibrato]], np.log2(width[is_vibrato]), _LOG_WIDTH),
        Binned(window[first], np.log2(width + 0.01), _LOG_WIDTH),
        Binned(window[first], np.log2(length), _LOG_TICKS),
        Binned(window, np.log2(slope / _TICK_SECONDS + 0.1), _LOG_SPEED),
        *(
            Means(window, place, size, values)
            for values in ((width * is_vibrato).repeat(length), np.sqrt(slope))
            for place, size in places
        ),
    ]


def _slides(playing: Playing, ticks: _Ticks, tuning: np.ndarray, moves: np.ndarray) -> list[Part]:
    window, note, age, bend = ticks
    departure, size = bounded(bend - tuning[note], -0.6, 0.6), len(_SLIDE_AGES)
    codes = (
        CONTOUR_OF_MOVE[move][note] * size + _AGE_EDGES[: size - 1].searchsorted(seconds)
        for move, seconds in zip(moves, (age, playing.duration[note] - age), strict=True)
    )
    return [
        Binned(window, departure, _TUNING),
        *(Means(window, code, len(CONTOURS) * size, departure) for code in codes),
    ]


def _intonation(
    playing: Playing, tuning: np.ndarray, register: np.ndarray, moves: np.ndarray
) -> list[Part]:
    window = playing.window
    relative = tuning - playing.note_mean(tuning)[window]
    return [
        Binned(window, tuning, _TUNING),
        Means(window, playing.key % 12, 12, tuning),
        Means(window, register, len(_REGISTERS), tuning),
        *(Means(window, move, len(MOVES), relative) for move in moves),
    ]
