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
from stilema.formats.notation.texts import Texts, one_line
from stilema.music.key import LETTERS_BY_FIFTHS, Key
from stilema.music.score import TOLERANCE_QUARTERS, Score

TIE_START, TIE_STOP, FERMATA = 1, 2, 4
MAX_PITCH = 143
TIE_MARKS = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START | TIE_STOP}
# A reader extends one flat list by these numbers for each note, which NumPy converts fastest.
# Voices and staves are any numbers that sort from the top of the page down.
FIELDS = ONSET, VOICE, STAFF, DURATION, PITCH, SPELLING, MARKS = range(7)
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


def key_of_signature(fifths: int, mode: str) -> Key | None:
    """None for any mode but major and minor."""
    minor = mode == "minor"
    return Key(fifths + 3 * minor, minor) if minor or mode == "major" else None


def interval_fifths(semitones: int, steps: int | None = None) -> int:
    """A transposition on the line of fifths: as its steps spell it, or else to the nearest key."""
    if steps is not None and abs(fifths := 7 * semitones - 12 * steps) <= 7:
        return fifths
    return (7 * semitones + 5) % 12 - 5


def transposed(pitch: int, semitones: int) -> int:
    if not 0 <= pitch + semitones <= MAX_PITCH:
        raise InputError("the transposition takes a note out of range; correct it")
    return pitch + semitones


def dotted(quarters: float, dots: float) -> float:
    return quarters * (2 - 0.5**dots)


def checked_quarters(quarters: float) -> float:
    if not 0 <= quarters <= MAX_NOTE_QUARTERS or 0 < quarters < 2 * TOLERANCE_QUARTERS:
        raise InputError(f"a duration of {quarters:g} quarter notes is impossible; correct it")
    return quarters


def build_score(
    notes: list[float] | np.ndarray,
    marks: BarMarks,
    texts: Texts,
    *,
    end_quarters: float = 0.0,
    declared_key: Key | None = None,
) -> Score:
    """Merge ties, number the voices and staves that have notes, and lay out the bars."""
    table = np.asarray(notes, np.float64).reshape(-1, len(FIELDS))
    check_limit(len(table), MAX_NOTES, "notes")
    onset, voice, staff, duration, pitch, spelling, signs = _merge_ties(table).T
    end_quarters = float((onset + duration).max(initial=end_quarters))
    check_limit(end_quarters, MAX_PIECE_QUARTERS, "quarter notes")
    staves = _ranks(staff)
    return Score(
        onset_quarters=onset,
        duration_quarters=duration.round(9),
        pitch=pitch,
        spelling=spelling,
        voice=np.searchsorted(list(_ranks(voice)), voice),
        staff=np.searchsorted(list(staves), staff),
        fermata=signs >= FERMATA,
        bars=marks.build(end_quarters),
        title=texts.full_title,
        encoder=one_line(texts.encoder),
        part_names=tuple(one_line(texts.part_names.get(each, "")) for each in staves),
        lyrics={(at, staves[n]): text for (at, n), text in texts.lyrics.items() if n in staves},
        declared_key=declared_key,
    )


def _ranks(values: np.ndarray) -> dict[float, int]:
    in_order = np.sort(values)
    distinct = in_order[np.diff(in_order, prepend=-np.inf) > 0].tolist()
    check_limit(len(distinct), MAX_VOICES, "voices")
    return {value: rank for rank, value in enumerate(distinct)}


def _merge_ties(table: np.ndarray) -> np.ndarray:
    """Join each tied note to the note of its pitch that begins where it ends.

    A tie that is never closed still holds within its voice, and a closed one may change voice.
    """
    signs = table[:, MARKS].astype(np.int8)
    starts = signs & TIE_START > 0
    if not starts.any():
        return table
    # One number for a pitch at a time; a tick divides all common tuplets, so rounding is safe.
    begins = np.rint(table[:, ONSET] * 20160) * 256 + table[:, PITCH]
    ends = np.rint((table[:, ONSET] + table[:, DURATION]) * 20160) * 256 + table[:, PITCH]
    targets = np.sort(ends[starts])
    reached = targets.take(np.searchsorted(targets, begins), mode="clip") == begins
    rows = np.flatnonzero(starts | reached)
    rows = rows[np.argsort(table[rows, ONSET], kind="stable")]

    heads = np.arange(len(table))
    waiting: dict[float, dict[float, list[int]]] = {}
    columns = (rows, table[rows, VOICE], signs[rows], begins[rows], ends[rows])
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
    table[:, DURATION] = np.bincount(heads, table[:, DURATION], len(table))
    table[heads[signs >= FERMATA], MARKS] = FERMATA
    return table[heads == np.arange(len(table))]
