"""The notes of a solo line, with the bends and the breath that a pitch-to-MIDI box would send.

The line is cut wherever its pitch steps or its tone dips. Then scraps are dropped, and neighbours
of one pitch are joined again unless a dip lies between them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.music.performance import Curve, Performance
from stilema.music.recording import Recording
from stilema.sound.contours import FRAME_RATE, decibels, extended, highest, peaks, runs, smoothed
from stilema.sound.frames import FRAME, frames_of

LEAST_HARMONICITY = 0.7
# What is this far below the playing around it is the room's echo.
ECHO_DB, ECHO_FRAMES = 27, 150
# A repeated note is a dip in loudness and in harmonicity, of which all counts as 10 dB.
DIP_DB, DIP_FRAMES, HARMONICITY_DB = 6, 10, 10
STEP_SEMITONES, LEAP_SEMITONES, SAME_SEMITONES = 0.4, 3, 0.6
SHORTEST_FRAMES, LONGEST_BREAK_FRAMES = 5, 12
# Half a cycle of vibrato, at about 4 to 8 cycles a second.
SWING_FRAMES, SWING_SEMITONES = (6, 13), (0.25, 3)
LINE_SHARE = 0.5
BEND_STEP_SEMITONES, WIDEST_BEND_SEMITONES = 0.05, 2


class Line(NamedTuple):
    """The little of each frame that notes are made from, which is 5 MB for an hour."""

    pitch: np.ndarray
    level_db: np.ndarray
    harmonicity: np.ndarray
    sounding: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray) -> Line:
        level = decibels(frames["bands"].sum(axis=1))
        columns = frames["pitch"], level, frames["harmonicity"][:, 0], frames["sounding"]
        return cls(*map(np.copy, columns))

    @classmethod
    def joined(cls, parts: Iterable[Line]) -> Line:
        """With a last frame of silence, so that no line is empty."""
        return cls(*map(np.concatenate, zip(*parts, cls.of(np.zeros(1, FRAME)), strict=True)))


class LineNotes:
    """The notes found in a `line`.

    `start`, `end` (in frames), `pitch` and `peak_db` have a row per note. `frame`, `note` and
    `bend` (semitones from the note's pitch) have one per frame inside a note.
    """

    def __init__(self, line: Line) -> None:
        self.line = line
        found = np.array(_segments(line)).reshape(-1, 3)
        self.start, self.end = found[:, :2].astype(int).T
        self.pitch = found[:, 2]
        self.length = self.end - self.start
        first = self.length.cumsum() - self.length
        self.note = np.arange(len(found)).repeat(self.length)
        self.frame = np.arange(len(self.note)) + (self.start - first)[self.note]
        bend = line.pitch[self.frame] - self.pitch[self.note]
        # Farther off, it is the tracker that has slipped.
        self.bend = np.where(np.abs(bend) < WIDEST_BEND_SEMITONES, bend, 0)
        self.peak_db = np.maximum.reduceat(line.level_db[self.frame], first)

    @cached_property
    def are_a_line(self) -> bool:
        """Whether they hold most of the sound, as they do not for drums, chords or noise."""
        level = self.line.level_db - self.line.level_db.max()
        weight = 10 ** (level / 20) * (level > -ECHO_DB)
        return bool(weight[self.frame].sum() > LINE_SHARE * weight.sum())

    def struck(self, *, loudest_db: float = 0) -> Performance:
        """The notes as a keyboard would send them. A level of `loudest_db` is a velocity of 127."""
        return Performance(
            self.start / FRAME_RATE,
            self.length / FRAME_RATE,
            np.rint(self.pitch).astype(np.int64),
            _controller(self.peak_db - loudest_db).astype(np.int64),
            _checked=True,
        )

    def performance(self) -> Performance:
        """The notes with a bend or a breath message for each change of pitch or loudness."""
        key = np.rint(self.pitch)
        bend = self.bend + (self.pitch - key)[self.note]
        bend = np.rint(bend / BEND_STEP_SEMITONES) * BEND_STEP_SEMITONES
        breath = _controller(self.line.level_db[self.frame])
        bent, blown = (np.diff(values, prepend=0) != 0 for values in (bend, breath))
        time = self.frame / FRAME_RATE
        return replace(
            self.struck(),
            bend_semitones=bend[self.frame.searchsorted(self.start)],
            bends=Curve(time[bent], bend[bent]),
            bent_pitches=Curve(time[bent], (key[self.note] + bend)[bent]),
            volumes=Curve(time[blown], breath[blown]),
            _checked=True,
        )


def transcribe(recording: Recording) -> Performance:
    """The notes of a whole recording of one voice or instrument."""
    return LineNotes(Line.joined(map(Line.of, frames_of(recording)))).performance()


def _controller(level_db: np.ndarray) -> np.ndarray:
    """127 at 0 dB, and half of that every 12 dB down, as in General MIDI."""
    return np.clip(np.rint(127 * 10 ** (level_db.astype(float) / 40)), 1, 127)


def _segments(line: Line) -> list[tuple[int, int, float]]:
    """The start, the end and the median pitch of each note."""
    level = line.level_db
    voiced = line.harmonicity > LEAST_HARMONICITY
    voiced &= level > highest(level, ECHO_FRAMES, ECHO_FRAMES) - ECHO_DB
    pitch = _without_vibrato(line.pitch, voiced)
    tone = level + HARMONICITY_DB * line.harmonicity
    depth = np.minimum(highest(tone, DIP_FRAMES, 0), highest(tone, 0, DIP_FRAMES)) - tone
    dips = peaks(depth, least=DIP_DB, reach=4)
    around = extended(pitch, 2, 1)
    step = np.abs(around[3:] + around[2:-1] - around[1:-2] - around[:-3]) / 2
    leaps = np.flatnonzero(np.abs(np.diff(pitch)) > LEAP_SEMITONES) + 1
    steps = peaks(step, least=STEP_SEMITONES, reach=2)
    cuts = np.unique(np.concatenate((dips, leaps, steps, *runs(voiced))))
    kept = (np.diff(cuts) >= SHORTEST_FRAMES) & voiced[cuts[:-1]]
    starts, ends = cuts[:-1][kept], cuts[1:][kept]
    before = np.append(-LONGEST_BREAK_FRAMES, ends[:-1])
    unbroken = dips.searchsorted(before) == dips.searchsorted(starts, "right")
    unbroken &= starts - before < LONGEST_BREAK_FRAMES

    def median(start: int, end: int) -> float:
        return float(np.sort(pitch[start:end])[(end - start) // 2])

    notes: list[tuple[int, int, float]] = []
    for start, end, follows in zip(starts.tolist(), ends.tolist(), unbroken.tolist(), strict=False):
        height = median(start, end)
        if follows and abs(height - notes[-1][2]) < SAME_SEMITONES:
            start = notes.pop()[0]
            height = median(start, end)
        notes.append((start, end, height))
    return [note for note in notes if line.sounding[note[0] : note[1]].any()]


def _without_vibrato(pitch: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """The pitch, with its middle line in place of any three or more even swings."""
    smooth = smoothed(pitch, 1)
    slope = np.diff(smooth)
    turn = np.flatnonzero(np.diff(slope > 0)) + 1
    length, width = np.diff(turn), np.abs(np.diff(smooth[turn]))
    swings = (SWING_FRAMES[0] <= length) & (length <= SWING_FRAMES[1])
    swings &= (SWING_SEMITONES[0] < width) & (width < SWING_SEMITONES[1])
    swings &= voiced[turn[1:]] & voiced[turn[:-1]]
    when, middle = (turn[1:] + turn[:-1]) / 2, (smooth[turn[1:]] + smooth[turn[:-1]]) / 2
    level = np.abs(np.diff(middle)) < 0.2 * np.maximum(width[1:], width[:-1])
    pitch = pitch.copy()
    for first, last in zip(*runs(swings[1:] & swings[:-1] & level), strict=True):
        if last - first >= 2:
            frames = np.arange(max(turn[first] - 3, 0), min(turn[last + 1] + 3, len(pitch)))
            pitch[frames] = np.interp(frames, when[first : last + 1], middle[first : last + 1])
    return pitch
