"""A score as one row per beat: its chord, its melody note and its place in the phrase."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stilema.music.key import Key
from stilema.music.records import as_records
from stilema.music.score import TOLERANCE_QUARTERS, Score, row_at
from stilema.theory import functions
from stilema.theory.beats import Beats, find_beats
from stilema.theory.chord_names import NamedChord, named_chords
from stilema.theory.chords import QUALITIES, name_chords
from stilema.theory.keys import find_key, key_inputs
from stilema.theory.phrases import find_phrase_ends, melody_on_beats
from stilema.theory.slices import SILENT, Slices
from stilema.theory.weights import trained_network

INVERSIONS = ("root", "third", "fifth", "seventh", "other")
DISSONANCES = ("none", "seventh", "suspension")
_WITH_SEVENTHS = np.c_[functions.CLASS_TRIADS, functions.CLASS_TRIADS[:, 0] + 10]


@dataclass(frozen=True, eq=False)
class Harmony:
    """A score with its beats, its key and the chord on each beat.

    `root` is a pitch class (0 is C) and `quality` a row of `QUALITIES`.
    """

    score: Score
    slices: Slices
    beats: Beats
    key: Key
    root: np.ndarray
    quality: np.ndarray

    @cached_property
    def note_beat(self) -> np.ndarray:
        """The beat in which each note begins."""
        return self.beats.index_at(self.score.onset_quarters)

    @cached_property
    def beat_slice(self) -> np.ndarray:
        """The slice in which each beat begins."""
        return self.slices.index_at(self.beats.onset_quarters)

    @cached_property
    def classes(self) -> np.ndarray:
        """Each beat's harmonic function, as one of the experts' 36 classes."""
        return functions.harmony_classes((self.root - self.key.tonic) % 12, self.quality)

    @cached_property
    def melody(self) -> tuple[np.ndarray, np.ndarray]:
        """Each beat's highest key, or `SILENT`, and whether it is struck on the beat."""
        return melody_on_beats(self.slices, self.beats)

    @cached_property
    def phrase_ends(self) -> np.ndarray:
        """The beat on which the last note of each phrase begins."""
        return find_phrase_ends(self.slices, self.beats, trained_network("phrases"))

    @cached_property
    def inversion(self) -> np.ndarray:
        """Which note of the function is in the bass, as a row of `INVERSIONS`."""
        bass = self.slices.bass[self.beat_slice]
        matches = (bass % 12)[:, None] == self._members
        matches[:, 3] |= self._is_seventh(bass % 12)
        return np.where(bass == SILENT, 0, np.where(matches.any(axis=1), matches.argmax(axis=1), 4))

    @cached_property
    def dissonance(self) -> np.ndarray:
        """What sounds on the beat beside the function's triad, as a row of `DISSONANCES`."""
        foreign = self.slices.sounding[self.beat_slice] > 0
        np.put_along_axis(foreign, self._members[:, :3], False, axis=1)
        seventh = (foreign & self._is_seventh(np.arange(12)[:, None]).T).any(axis=1)
        return np.where(seventh, 1, 2 * foreign.any(axis=1))

    def places(self) -> dict[str, np.ndarray]:
        return self.score.bars.places(self.beats.onset_quarters)

    def notes_in(self, first: int, last: int) -> np.ndarray:
        """The rows of the notes that sound during these beats."""
        score, beats = self.score, self.beats
        start = beats.onset_quarters[first] + TOLERANCE_QUARTERS
        stop = beats.onset_quarters[last] + beats.length_quarters[last] - TOLERANCE_QUARTERS
        return np.flatnonzero((score.onset_quarters < stop) & (score.release_quarters > start))

    @cached_property
    def named(self) -> list[NamedChord]:
        """Each beat's chord as a reader, who sees its spelling, would name it."""
        return named_chords(self.score, self.beats, self.key, self.root, self.quality)

    def function_names(self) -> list[str]:
        return [chord.function for chord in self.named]

    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary per beat, as ``stilema chords --json`` prints them."""
        columns: dict[str, Any] = {
            **self.places(),
            "root": [chord.root for chord in self.named],
            "quality": [QUALITIES[chord.quality] for chord in self.named],
            "function": self.function_names(),
            "numeral": [chord.numeral for chord in self.named],
            "stressed": self.beats.stressed,
            "phrase_end": np.isin(np.arange(len(self.beats)), self.phrase_ends),
            "key": [str(self.key)] * len(self.beats),
        }
        return as_records(columns)

    @cached_property
    def _members(self) -> np.ndarray:
        """Beats × 4: the function's root, third, fifth and minor seventh, as pitch classes."""
        return (_WITH_SEVENTHS[self.classes] + self.key.tonic) % 12

    def _is_seventh(self, pitch_class: np.ndarray) -> np.ndarray:
        return (pitch_class - self._members[:, 0]) % 12 >= 10


def analyse(score: Score) -> Harmony:
    """Beats, chords and home key of a score with notes. What the user gave stands in for ours."""
    slices, beats = Slices.of(score), find_beats(score)
    root, quality = name_chords(slices, beats, trained_network("chords"))
    if given := score.given_chords:
        row = row_at(given.onset_quarters, beats.onset_quarters)
        root = np.where(row < 0, root, given.root[row])
        quality = np.where(row < 0, quality, given.quality[row])
    key = score.given_key or find_key(
        score, key_inputs(slices, root, quality), trained_network("keys")
    )
    return Harmony(score, slices, beats, key, root, quality)
