"""Counts of how a piece is set in four parts, which add up over a style and guide harmonization.

Voices are told apart by height, soprano first, so that it does not matter how an edition deals
them out over staves. An interval is in semitones, and a table's outermost cells take all beyond.
"""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS
from stilema.theory.functions import CLASS_TRIADS
from stilema.theory.harmony import Harmony

VOICES = 4
WIDEST_MOVE = 13
WIDEST_GAP = 24
WIDEST_FIGURE = 8
_MOVES, _FIGURES = 2 * WIDEST_MOVE + 1, 2 * WIDEST_FIGURE + 1
_SHAPES = (
    (VOICES + 2,),
    (VOICES, _MOVES),
    (2, 2, _MOVES),
    (VOICES - 1, WIDEST_GAP + 1),
    (2, VOICES + 1, VOICES + 1),
    (VOICES, _FIGURES, _FIGURES),
    (VOICES, 2),
)
_EDGES = np.cumsum([0, *map(prod, _SHAPES)]).tolist()


class PartWriting(NamedTuple):
    """Counts of part-writing. Model files store them end to end, so their shapes must stay.

    `parts`: beats, by the number of notes that sound.
    `moves`: voice × interval from one chord to the next.
    `bass_moves`: whether the one chord is inverted × whether the next is × interval.
    `gaps`: voice × interval down to the next voice.
    `doublings`: whether a plain triad is inverted × voices on its root × voices on its third.
    `figures`: voice × interval to the next beat × interval to the note halfway there.
    `suspensions`: voice × whether it resolves after half a beat (0) or a whole one (1).
    """

    parts: np.ndarray
    moves: np.ndarray
    bass_moves: np.ndarray
    gaps: np.ndarray
    doublings: np.ndarray
    figures: np.ndarray
    suspensions: np.ndarray

    @classmethod
    def of(cls, counts: np.ndarray) -> PartWriting:
        """The tables as views of what `part_writing_counts` gives, or of a sum of such."""
        return cls(*(counts[_EDGES[n] : _EDGES[n + 1]].reshape(s) for n, s in enumerate(_SHAPES)))

    @property
    def four_part_share(self) -> float:
        return float(self.parts[VOICES] / max(self.parts[1:].sum(), 1))


class Skeleton(NamedTuple):
    """As much of a `Harmony` as the counts need, which is small enough to keep for every piece."""

    parts: np.ndarray
    pitches: np.ndarray
    tonic: int
    classes: np.ndarray
    inversion: np.ndarray

    @classmethod
    def of(cls, harmony: Harmony) -> Skeleton:
        classes, inversion = harmony.classes.astype(np.int8), harmony.inversion.astype(np.int8)
        return cls(*_half_beats(harmony), harmony.key.tonic, classes, inversion)


def part_writing_counts(piece: Skeleton) -> np.ndarray:
    counts = np.zeros(_EDGES[-1], np.int64)
    tables = PartWriting.of(counts)
    parts, pitches = piece.parts, piece.pitches
    tables.parts[:] = np.bincount(parts[::2], minlength=VOICES + 2)
    full = parts == VOICES
    beat = np.flatnonzero(full[:-2:2] & full[1:-2:2] & full[2::2])
    now, halfway, then = pitches[2 * beat], pitches[2 * beat + 1], pitches[2 * beat + 2]
    voice, move = np.arange(VOICES), then - now

    triad = (CLASS_TRIADS[piece.classes] + piece.tonic) % 12
    member = (now % 12)[:, :, None] == triad[beat, None]
    members, inverted = member.sum(axis=1), np.minimum(piece.inversion, 1)
    changes, plain = move.any(axis=1), members.sum(axis=1) == VOICES

    moves = cells(move[changes], WIDEST_MOVE)
    np.add.at(tables.moves, (voice, moves), 1)
    leaving = beat[changes]
    np.add.at(tables.bass_moves, (inverted[leaving], inverted[leaving + 1], moves[:, -1]), 1)
    np.add.at(tables.gaps, (voice[:-1], np.minimum(now[:, :-1] - now[:, 1:], WIDEST_GAP)), 1)
    np.add.at(tables.doublings, (inverted[beat[plain]], members[plain, 0], members[plain, 1]), 1)

    foreign_and_held = ~member.any(axis=2) & (pitches[2 * beat - 1] == now)
    figure = halfway - now
    quick = foreign_and_held & (figure < 0) & (figure >= -2)
    slow = foreign_and_held & (figure == 0) & (move < 0) & (move >= -2)
    tables.suspensions[:, 0], tables.suspensions[:, 1] = quick.sum(axis=0), slow.sum(axis=0)
    places = voice, cells(move, WIDEST_FIGURE), cells(figure, WIDEST_FIGURE)
    np.add.at(tables.figures, places, ~quick)
    return counts


def cells(interval: np.ndarray, widest: int) -> np.ndarray:
    """Where intervals lie along a table's axis."""
    return np.minimum(np.maximum(interval, -widest), widest) + widest


def _half_beats(harmony: Harmony) -> tuple[np.ndarray, np.ndarray]:
    """On and halfway through each beat: how many notes sound, up to five; if four, their keys."""
    score, beats = harmony.score, harmony.beats
    times = np.repeat(beats.onset_quarters + TOLERANCE_QUARTERS, 2)
    times[1::2] += beats.length_quarters / 2
    # A beat that a barline cuts short must not reach past the next.
    times = np.maximum.accumulate(times)
    first = times.searchsorted(score.onset_quarters)
    spans = times.searchsorted(score.release_quarters) - first
    row = np.arange(spans.sum()) - np.repeat(np.cumsum(spans) - spans - first, spans)
    parts = np.bincount(row, minlength=len(times))
    full = parts == VOICES
    falling = np.sort((row * 1024 + 512 - np.repeat(score.pitch, spans))[full[row]])
    pitches = np.zeros((len(times), VOICES), np.int16)
    pitches[full] = (512 - falling % 1024).reshape(-1, VOICES)
    return np.minimum(parts, VOICES + 1).astype(np.int8), pitches
