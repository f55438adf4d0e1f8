"""A melody cut into steps, each of which gets one chord.

A step is a beat, with three exceptions: the last note of a phrase is one step however long it is,
an upbeat within a beat begins its own, and the melody's rests have none.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.experts.contexts import LONGEST_PAUSE_BEATS, melody_features
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS, Score, row_at
from stilema.theory.beats import Beats
from stilema.theory.harmony import Harmony, analyse
from stilema.theory.keys import spelled_as

MAX_STEPS = 2000


class Step(NamedTuple):
    """The stretch of a melody that gets one chord.

    `notes` are the melody's rows that sound in it, and `struck` says that the first begins here.
    `closing` marks the end of a phrase, and `pause_beats` counts the further beats for which the
    experts hear its chord. `features` are those of the experts' inputs that the melody decides.
    """

    onset_quarters: float
    release_quarters: float
    beat_quarters: float
    notes: slice
    struck: bool
    stressed: bool
    closing: bool
    pause_beats: int
    features: np.ndarray


@dataclass(frozen=True, eq=False)
class Tune:
    """A melody with its key, cut into steps. `fifths` spells its notes from the tonic."""

    melody: Score
    key: Key
    beats: Beats
    steps: list[Step]
    fifths: np.ndarray

    @classmethod
    def of(cls, melody: Score) -> Tune:
        harmony = analyse(melody)
        harmony = replace(harmony, beats=_chord_beats(melody, harmony.beats))
        key = spelled_as(melody, harmony.key)
        fifths = melody.spelling.astype(int) - key.tonic_fifths
        return cls(melody, key, harmony.beats, _steps(harmony), fifths)


def _chord_beats(melody: Score, beats: Beats) -> Beats:
    """The beats, but never quicker than the counted crotchet: quavers are figuration."""
    bars = melody.bars
    row = bars.index_at(beats.onset_quarters)
    counted = bars.beat_quarters[row]
    too_quick = (beats.length_quarters < 1) & (counted >= 1)
    position = (beats.onset_quarters - bars.downbeat_quarters[row]) / counted
    kept = ~too_quick | np.isclose(position, np.round(position))
    kept[0] = True
    per_bar = np.round(4 * bars.metre_count[row] / bars.metre_unit[row] / counted)
    stressed = np.round(position) % np.where(per_bar == 3, 3, 2) == 0
    return Beats(
        beats.onset_quarters[kept],
        np.where(too_quick, counted, beats.length_quarters)[kept],
        np.where(too_quick, stressed, beats.stressed)[kept],
        beats.downbeat[kept],
    )


def _phrase_ends(harmony: Harmony) -> np.ndarray:
    """For each note, whether it ends a phrase: by its fermata or, where there are none, by ear."""
    melody, beats = harmony.score, harmony.beats
    beat_quarters = beats.length_quarters[beats.index_at(melody.onset_quarters)]
    ends = melody.fermata.copy()
    if not ends[:-1].any():
        ends[row_at(melody.onset_quarters, beats.onset_quarters[harmony.phrase_ends])] = True
        ends &= melody.duration_quarters > beat_quarters / 2
    rest_quarters = np.r_[melody.onset_quarters[1:], np.inf] - melody.release_quarters
    return ends | (rest_quarters > beat_quarters - TOLERANCE_QUARTERS)


def _steps(harmony: Harmony) -> list[Step]:
    melody, beats, ends = harmony.score, harmony.beats, _phrase_ends(harmony)
    note = row_at(melody.onset_quarters, beats.onset_quarters)
    sung = (note >= 0) & (melody.release_quarters[note] > beats.onset_quarters + TOLERANCE_QUARTERS)
    note_beat = beats.index_at(melody.onset_quarters)
    # A last note that only repeats the stressed one before it is sung over the same chord.
    stress = beats.stressed[note_beat[-2:]].tolist()
    echoes = np.zeros(len(melody), bool)
    echoes[-1] = melody.pitch[-1] == melody.pitch[-2] and stress == [True, False]
    ends[-2] |= echoes[-1]
    enters = np.r_[True, ends[:-1]] | (~sung[note_beat] & (np.diff(note_beat, prepend=-1) > 0))
    onset = np.sort(np.r_[beats.onset_quarters[sung], melody.onset_quarters[ends | enters]])
    onset = onset[np.diff(onset, prepend=-np.inf) > TOLERANCE_QUARTERS]

    note = row_at(melody.onset_quarters, onset)
    struck = onset - melody.onset_quarters[note] < TOLERANCE_QUARTERS
    since_struck = np.arange(len(onset)) - np.searchsorted(note, note)
    heard = since_struck <= LONGEST_PAUSE_BEATS
    onset, note, struck = onset[heard], note[heard], struck[heard]
    if len(onset) > MAX_STEPS:
        raise InputError(f"the melody has over {MAX_STEPS:,} beats; harmonize it in parts")

    beat = beats.index_at(onset)
    on_beat = onset - beats.onset_quarters[beat] < TOLERANCE_QUARTERS
    stressed, length = beats.stressed[beat] & on_beat, beats.length_quarters[beat]
    as_heard = replace(harmony, beats=Beats(onset, length, stressed, beats.downbeat[beat]))
    closing = ends[note] & struck & ~echoes[note]
    features = melody_features(as_heard, np.arange(len(onset)), np.flatnonzero(closing))

    rows = np.flatnonzero(closing | ~ends[note])
    following = np.r_[onset[rows[1:]], np.inf]
    last = row_at(melody.onset_quarters, following - 2 * TOLERANCE_QUARTERS)
    columns = (
        onset[rows].tolist(),
        np.minimum(following, melody.release_quarters[last]).tolist(),
        length[rows].tolist(),
        map(slice, note[rows], last + 1),
        struck[rows].tolist(),
        stressed[rows].tolist(),
        closing[rows].tolist(),
        (np.diff(rows, append=len(onset)) - 1).tolist(),
        features[rows],
    )
    return [Step(*values) for values in zip(*columns, strict=True)]
