"""Tablature that shows a staff's music again, in the staff's own part or in another."""

from __future__ import annotations

import numpy as np

from stilema.formats.limits import MAX_VOICES
from stilema.formats.musicxml.part import Part
from stilema.formats.notation.written import MARKS, ONSET, PITCH, STAFF, TIE_STOP
from stilema.music.score import row_at

# Twins differ a little: tablature leaves out what cannot be fretted, and spells out bends.
_SHARED_BY_TWINS = 2 / 3


def without_twins(
    tables: list[np.ndarray], parts: list[Part], starts: list[list[float]]
) -> list[np.ndarray]:
    """Each part's notes, less the bars of tablature that repeat notation."""
    fretted = [
        np.isin(table[:, STAFF] % MAX_VOICES, list(part.tablature))
        for table, part in zip(tables, parts, strict=True)
    ]
    kept = []
    for rank, (table, part) in enumerate(zip(tables, parts, strict=True)):
        repeats = np.zeros(len(table), bool)
        bar_starts = np.array(starts[rank])
        for staff in np.unique(table[fretted[rank], STAFF]):
            rows = table[:, STAFF] == staff
            for other, its_part in enumerate(parts):
                # A bass may double a guitar at the octave; one instrument's staves only seem to.
                short, long = sorted((part.name.casefold(), its_part.name.casefold()), key=len)
                same = short in long
                notation = tables[other][~fretted[other]]
                repeats[rows] |= _repeats(table[rows], notation, bar_starts, any_octave=same)
        kept.append(table[~repeats])
    return kept


def _repeats(
    tablature: np.ndarray, notation: np.ndarray, bar_starts: np.ndarray, *, any_octave: bool
) -> np.ndarray:
    """The tablature's notes in bars where both play, if there they play the same."""

    def struck(notes: np.ndarray) -> set[tuple[float, float]]:
        notes = notes[notes[:, MARKS].astype(int) & TIE_STOP == 0]
        pitch = notes[:, PITCH] % 12 if any_octave else notes[:, PITCH]
        return set(zip(notes[:, ONSET].round(3).tolist(), pitch.tolist(), strict=True))

    bars, its_bars = row_at(bar_starts, tablature[:, ONSET]), row_at(bar_starts, notation[:, ONSET])
    shared = np.isin(bars, its_bars)
    ours, theirs = struck(tablature[shared]), struck(notation[np.isin(its_bars, bars)])
    # A few bars in unison do not make two parts one.
    most = max(len(ours), len(theirs), min(len(struck(tablature)), len(struck(notation))))
    return shared & (len(ours & theirs) >= _SHARED_BY_TWINS * most)
