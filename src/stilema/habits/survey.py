"""All the habits of one piece, and the idiom whose words suit it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from stilema.habits.cadences import TYPES, Cadences, cadence_types
from stilema.habits.dissonance import Dissonances, struck_dissonances, suspensions
from stilema.habits.melody import figures, restatements
from stilema.habits.progressions import progressions
from stilema.habits.texture import imitation, parallels, scoring
from stilema.habits.voicing import MODAL, NO_MOTION, TONAL, Habit, Voicing
from stilema.music.key import note_name
from stilema.theory.harmony import Harmony

# Either share alone makes a piece tonal: of chords that hold a dominant seventh, and of melodic
# intervals that Renaissance voices avoid. So does half an octave more than a choir's compass.
MOST_SEVENTHS, MOST_UNVOCAL = 0.08, 0.07
VOCAL_SEMITONES = 36


class Survey:
    """Models keep the rates of habits by name, so one whose definition changes needs a new name."""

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

    def cadence_labels(self) -> list[tuple[int, str]]:
        """Each cadence's goal note, and words such as "Phrygian on E"."""
        names, spelling = list(TYPES), self.voicing.score.spelling
        return [
            (goal, f"{names[kind]} on {note_name(int(spelling[goal]))}")
            for goal, kind in zip(self.cadences.goal.tolist(), self.cadences.type, strict=True)
        ]
