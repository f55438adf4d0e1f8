"""All the habits of one piece, and the idiom whose words suit it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.habits.cadences import TYPES, Cadences, cadence_types
from stilema.habits.dissonance import Dissonances, struck_dissonances, suspensions
from stilema.habits.melody import figures, restatements, rhythms
from stilema.habits.progressions import progressions
from stilema.habits.texture import imitation, parallels, scoring
from stilema.habits.voicing import MODAL, NO_MOTION, TONAL, Habit, Voicing
from stilema.music.key import note_name
from stilema.music.score import Score
from stilema.parallel.spreading import map_files
from stilema.theory.harmony import Harmony, analyse

# Either share alone makes a piece tonal: of chords that hold a dominant seventh, and of melodic
# intervals that Renaissance voices avoid. So does half an octave more than a choir's compass.
MOST_SEVENTHS, MOST_UNVOCAL = 0.08, 0.07
VOCAL_SEMITONES = 36


class Survey:
    """The `habits` and `cadences` that are found in one piece's `voicing`.

    Models keep the rates of habits by name, so one whose counts change goes on the list in
    ``models/upgrade/scores.py``.
    """

    def __init__(self, harmony: Harmony) -> None:
        self.voicing = v = Voicing(harmony)
        dissonances = Dissonances(v)
        self.cadences = Cadences(dissonances)
        self.habits: list[Habit] = [
            *cadence_types(self.cadences),
            *suspensions(dissonances),
            *struck_dissonances(dissonances),
            *progressions(v),
            *imitation(v),
            *scoring(v),
            *parallels(v),
            *figures(v),
            *rhythms(v),
            *restatements(v),
        ]

    @cached_property
    def idiom(self) -> str:
        """Modal, if it is polyphony that keeps to the intervals and the compass of the Renaissance.

        Whoever gives a key or an analysis has asked for tonal words.
        """
        v = self.voicing
        if v.score.given_key or v.score.given_chords:
            return TONAL
        classes = v.slices.sounding[v.attacks] > 0
        sevenths = (classes & np.roll(classes, 6, axis=1) & np.roll(classes, 4, axis=1)).any(axis=1)
        moves = v.rows[v.into[:-1] != NO_MOTION]
        fifths = np.abs(v.score.spelling[moves] - v.score.spelling[v.before[moves]])
        semitones = np.abs(v.pitch[moves] - v.pitch[v.before[moves]])
        unvocal = (fifths >= 6) | (semitones > 12) | np.isin(semitones, (9, 10, 11))
        signs = sevenths.mean() / MOST_SEVENTHS + unvocal.sum() / max(len(moves), 1) / MOST_UNVOCAL
        signs += max(np.ptp(v.score.pitch) - VOCAL_SEMITONES, 0) / 6
        is_polyphony = ((v.sounding >= 0).sum(axis=0) > 1).mean() > 0.5
        return MODAL if is_polyphony and signs < 1 else TONAL

    def spoken_of(self) -> list[Habit]:
        return [habit for habit in self.habits if habit.idiom in (None, self.idiom)]

    def occurrences(self, habit: Habit) -> tuple[list[np.ndarray], int]:
        """The rows of each, in the order of the piece, and which of them to show.

        Beats that follow each other make one, and the longest is shown. Otherwise it is one from
        the middle of the piece.
        """
        v, is_texture = self.voicing, habit.among == "beats"
        notes = habit.notes[np.argsort(v.onset[habit.notes[:, 0]], kind="stable")]
        groups = list(notes)
        if is_texture:
            end = (v.onset + v.length + v.pulse)[notes[:-1, 0]]
            groups = np.split(notes, np.flatnonzero(v.onset[notes[1:, 0]] > end) + 1)
        rows = [np.array(list(dict.fromkeys(group[group >= 0].tolist()))) for group in groups]
        return rows, int(np.argmax(list(map(len, rows)))) if is_texture else len(rows) // 2

    def cadence_labels(self) -> list[tuple[int, str]]:
        """Each cadence's goal note, and words such as "Phrygian on E"."""
        names, spelling = list(TYPES), self.voicing.score.spelling
        return [
            (goal, f"{names[kind]} on {note_name(int(spelling[goal]))}")
            for goal, kind in zip(self.cadences.goal.tolist(), self.cadences.type, strict=True)
        ]


class HabitCounts(NamedTuple):
    """The habits of many pieces. `kinds` are the first piece's, for their names and meanings.

    `counts` and `chances` are pieces × habits: how often each is done, and how often it could be.
    """

    kinds: list[Habit]
    counts: np.ndarray
    chances: np.ndarray
    idioms: np.ndarray

    @classmethod
    def of(cls, scores: Sequence[Score]) -> HabitCounts:
        counted = map_files(_counted, scores, "Counting habits", local=True)
        return cls(Survey(analyse(scores[0])).habits, *map(np.array, zip(*counted, strict=True)))


def _counted(score: Score) -> tuple[list[int], list[int], str]:
    survey = Survey(analyse(score))
    return [len(h.notes) for h in survey.habits], [h.chances for h in survey.habits], survey.idiom
