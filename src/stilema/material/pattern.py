"""What is looked for: a melody or a module of two voices, and how freely it may recur."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stilema.errors import InputError
from stilema.material.melodies import Melodies
from stilema.music.excerpt import voice_words
from stilema.music.key import note_name
from stilema.music.score import TOLERANCE_QUARTERS, Score

LEAST_NOTES, MOST_NOTES, MOST_DISTANCE = 3, 200, 30
NOTES_PER_CHANGE = 8
# Of a distance. A note that is changed, added or left out counts 1, as does a tonal answer's turn.
INFLECTION, REPEAT, OTHER_LENGTH = 0.25, 0.25, 0.5


@dataclass(frozen=True, eq=False)
class Pattern:
    """Notes to look for, in one voice or two.

    With `rhythm` their lengths count, in any note values. A hit is at most `distance` from them.
    `inversion` and `retrograde` admit those forms too.
    """

    score: Score
    rhythm: bool = True
    distance: float | None = None
    inversion: bool = False
    retrograde: bool = False

    def __post_init__(self) -> None:
        count = len(self.notes) if len(self.score) else 0
        if count and self.notes.opens.sum() > 2:
            raise InputError(
                f"has more than two voices or notes at once; take one or two of "
                f"{voice_words(self.score)}, with --pattern-voices"
            )
        if not LEAST_NOTES <= count <= MOST_NOTES:
            raise InputError(
                f"has {count:,} notes; give {LEAST_NOTES} to {MOST_NOTES}, or for a whole work "
                "use 'stilema borrowings'"
            )
        if self.notes.line[-1] and not len(meeting_notes(self.notes)):
            raise InputError("its two voices never sound together; search for one at a time")
        if not 0 <= self.most_distance <= MOST_DISTANCE:
            raise InputError(f"a distance of {self.distance} is not from 0 to {MOST_DISTANCE}")

    @cached_property
    def notes(self) -> Melodies:
        """Where only some notes of a voice are chords, its melody is their top."""
        notes = Melodies.of([self.score])
        voice, size = self.score.voice[notes.row], np.bincount(notes.line)[notes.line]
        longest = np.zeros(voice.max() + 1, int)
        np.maximum.at(longest, voice, size)
        return notes.select(size == longest[voice])

    @property
    def most_distance(self) -> float:
        """By default about one note in eight may differ, and any accidentals."""
        if self.distance is not None:
            return self.distance
        changes = len(self.notes) / NOTES_PER_CHANGE
        # Rhythm keeps chance hits so rare that there is room to round up.
        changes += 0.5 if self.rhythm and changes >= 1 else 0
        return int(changes) + INFLECTION

    @property
    def words(self) -> str:
        """How it was read, so that a slip in typing it shows."""
        notes, spellings = self.notes, self.score.spelling[self.notes.row].tolist()
        names = [f"{note_name(s)}{n // 7 - 1}" for s, n in zip(spellings, notes.step, strict=True)]
        for second_voice in np.flatnonzero(notes.opens)[1:]:
            names.insert(second_voice, "against")
        rhythm = "with its rhythm" if self.rhythm else "in any rhythm"
        forms = ", ".join(list(self.forms())[1:])
        forms = forms and f", also in {forms}"
        within = f"at a distance of up to {self.most_distance:g}"
        return f"Sought: {' '.join(names)}, {rhythm}{forms}, {within}."

    def forms(self) -> dict[str, Melodies]:
        forms = {"original": self.notes}
        if self.inversion:
            forms["inversion"] = _inverted(self.notes)
        if self.retrograde:
            forms["retrograde"] = _backwards(self.notes)
        if self.inversion and self.retrograde:
            forms["retrograde inversion"] = _backwards(forms["inversion"])
        return forms


def meeting_notes(notes: Melodies) -> np.ndarray:
    """Each pair of a note that sounds and one of another voice that is struck meanwhile."""
    struck = notes.onset_quarters + TOLERANCE_QUARTERS
    meet = (struck >= notes.onset_quarters[:, None]) & (struck < notes.release_quarters[:, None])
    return np.argwhere(meet & (notes.line != notes.line[:, None]))


def _inverted(notes: Melodies) -> Melodies:
    """Mirrored about the first note."""
    return replace(
        notes, pitch=2 * notes.pitch[0] - notes.pitch, step=2 * notes.step[0] - notes.step
    )


def _backwards(notes: Melodies) -> Melodies:
    turned = notes.select(np.lexsort((-notes.onset_quarters, notes.line)))
    onset = turned.release_quarters.max() - turned.release_quarters
    return replace(turned, onset_quarters=onset, opens=notes.opens)
