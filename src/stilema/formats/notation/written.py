"""Notes as a file writes them, to a `Score`: the step that all readers share."""

from __future__ import annotations

import numpy as np

from stilema.errors import InputError
from stilema.formats.limits import (
    MAX_NOTE_QUARTERS,
    MAX_NOTES,
    MAX_PIECE_QUARTERS,
    MAX_VOICES,
    check_limit,
)
from stilema.formats.notation.bars import BarMarks
from stilema.music.key import LETTERS_BY_FIFTHS, Key
from stilema.music.score import TOLERANCE_QUARTERS, Score

TIE_START, TIE_STOP, FERMATA = 1, 2, 4
MAX_PITCH = 143
TIE_MARKS = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START | TIE_STOP}
# A reader extends one flat list by these numbers for each note, which NumPy converts fastest.
# Voices and staves are any numbers that sort from the top of the page down.
FIELDS = ("onset", "voice", "staff", "duration", "pitch", "spelling", "marks")
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def pitch_and_spelling(letter: str, sharps: int, octave: int) -> tuple[int, int]:
    """The MIDI key and the place on the line of fifths of a note such as ("C", 1, 4)."""
    pitch = 12 * (octave + 1) + _SEMITONES[letter] + sharps
    if not 0 <= pitch <= MAX_PITCH or abs(sharps) > 4:
        raise InputError(f"{letter} in octave {octave} with {sharps} sharps is no note; correct it")
    return pitch, LETTERS_BY_FIFTHS.index(letter) - 1 + 7 * sharps


def sharps_in_key(fifths: int) -> dict[str, int]:
    """What a key signature does to each letter."""
    return {letter: (fifths - place + 6) // 7 for place, letter in enumerate(LETTERS_BY_FIFTHS)}


def checked_quarters(quarters: float) -> float:
    if not 0 <= quarters <= MAX_NOTE_QUARTERS or 0 < quarters < 2 * TOLERANCE_QUARTERS:
        raise InputError(f"a duration of {quarters:g} quarter notes is impossible; correct it")
    return quarters


def build_score(
    notes: list[float] | np.ndarray,
    marks: BarMarks,
    *,
    end_quarters: float = 0.0,
    title: str = "",
    encoder: str = "",
    declared_key: Key | None = None,
) -> Score:
    """Merge ties, number the voices and staves that have notes, and lay out the bars."""
    table = np.array(notes, dtype=np.float64).reshape(-1, len(FIELDS))
    check_limit(len(table), MAX_NOTES, "notes")
    onset, voice, staff, duration, pitch, spelling, signs = _merge_ties(table).T
    end_quarters = float((onset + duration).max(initial=end_quarters))
    check_limit(end_quarters, MAX_PIECE_QUARTERS, "quarter notes")
    return Score(
        onset_quarters=onset,
        duration_quarters=duration.round(9),
        pitch=pitch,
        spelling=spelling,
        voice=_ranks(voice),
        staff=_ranks(staff),
        fermata=signs >= FERMATA,
        bars=marks.build(end_quarters),
        title=" ".join(title.split()),
        encoder=" ".join(encoder.split()),
        declared_key=declared_key,
    )


def _ranks(values: np.ndarray) -> np.ndarray:
    distinct = sorted(set(values.tolist()))
    check_limit(len(distinct), MAX_VOICES, "voices")
    return np.searchsorted(distinct, values)


def _merge_ties(table: np.ndarray) -> np.ndarray:
    """Join each tied note to the note of its pitch that begins where it ends.

    A tie that is never closed still holds within its voice, and a closed one may change voice.
    """
    signs = table[:, 6].astype(np.int8)
    starts = signs & TIE_START > 0
    if not starts.any():
        return table
    # One number for a pitch at a time; a tick divides all common tuplets, so rounding is safe.
    begins = np.rint(table[:, 0] * 20160) * 256 + table[:, 4]
    ends = np.rint((table[:, 0] + table[:, 3]) * 20160) * 256 + table[:, 4]
    targets = np.sort(ends[starts])
    reached = targets.take(np.searchsorted(targets, begins), mode="clip") == begins
    rows = np.flatnonzero(starts | reached)
    rows = rows[np.argsort(table[rows, 0], kind="stable")]

    heads = np.arange(len(table))
    waiting: dict[float, dict[float, list[int]]] = {}
    columns = (rows, table[rows, 1], signs[rows], begins[rows], ends[rows])
    for row, voice, sign, begin, end in zip(*(c.tolist() for c in columns), strict=True):
        head = row
        if by_voice := waiting.get(begin):
            source = voice if voice in by_voice or not sign & TIE_STOP else next(iter(by_voice))
            if source in by_voice:
                heads[row] = head = by_voice[source].pop()
                if not by_voice[source]:
                    del by_voice[source]
        if sign & TIE_START:
            waiting.setdefault(end, {}).setdefault(voice, []).append(head)
    table[:, 3] = np.bincount(heads, table[:, 3], len(table))
    table[heads[signs >= FERMATA], 6] = FERMATA
    return table[heads == np.arange(len(table))]
