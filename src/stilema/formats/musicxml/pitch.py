"""From a MusicXML part's written pitch to the sounding one."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from stilema.formats.musicxml.notes import parse_number
from stilema.formats.notation.written import interval_fifths, transposed
from stilema.formats.notation.xml_document import Element

_MALE_VOICE = re.compile(
    r"\W*(solo )?((contra|counter)?t[eé]nor(e|es|i|s)?|t|bar[iy]ton[eo]?)( solo)?[\W\di]*", re.I
)
# Written an octave up, a man's part centres above this key; written as it sounds, below.
_HIGHEST_SUNG_MEDIAN = 65
# No guitar goes lower under a G clef, and no bass under an F clef.
_LOWEST_KEYS = {"G": 35, "F": 21}


class Transposition:
    """The transpositions and clefs in force, by staff.

    The standard has <transpose> apply whatever the clef. But Sibelius, and files that passed
    through it, give the sounding pitch under an octave clef and state the octave there as well.
    """

    def __init__(self, declaration: Element | None, *, from_sibelius: bool) -> None:
        self.transposes = False
        self._declaration = declaration
        self._from_sibelius = from_sibelius
        self._shifts: dict[float | None, tuple[int, int]] = {None: (0, 0)}
        self._clefs: dict[float, tuple[str, int]] = {}
        self._rows: dict[tuple[float, str, int, int], list[int]] = defaultdict(list)

    @property
    def fifths(self) -> int:
        """How far the top staff's key signature lies from the sounding one."""
        return (self._shifts.get(1) or self._shifts[None])[1]

    def set_clef(self, staff: float, sign: str, octaves: int) -> None:
        self._clefs[staff] = (sign, octaves)

    def set_interval(self, transpose: Element) -> None:
        semitones = round(parse_number(transpose.findtext("chromatic", "0")))
        steps = round(parse_number(transpose.findtext("diatonic", "0")))
        fifths = interval_fifths(semitones, steps)
        semitones += 12 * round(parse_number(transpose.findtext("octave-change", "0")))
        if staff := transpose.get("number"):
            self._shifts[parse_number(staff)] = (semitones, fifths)
        else:
            self._shifts = {None: (semitones, fifths)}
        self.transposes = self.transposes or (semitones, fifths) != (0, 0)

    def sounding(self, key: tuple[int, int], staff: float, row: int) -> tuple[int, int]:
        """Pitch and spelling by the standard. The note's row is kept for `restore_octaves`."""
        semitones, fifths = self._shifts.get(staff) or self._shifts[None]
        if abs(semitones) >= 12:
            self._rows[(staff, *self._clefs.get(staff, ("G", 0)), semitones)].append(row)
        return transposed(key[0], semitones), key[1] + fifths

    def restore_octaves(self, pitch: np.ndarray) -> None:
        """Take back, in place, each octave that the written pitches already held."""
        for (_, sign, clef_octaves, semitones), rows in self._rows.items():
            octaves = int(semitones / 12)
            shared = min(octaves, clef_octaves, key=abs) if octaves * clef_octaves > 0 else 0
            too_low = shared < 0 and pitch[rows].min() < _LOWEST_KEYS.get(sign, 0)
            if shared and (self._from_sibelius or too_low):
                pitch[rows] -= 12 * shared
            elif semitones == -12 and (shared or self._from_sibelius) and self._is_sung():
                # Sibelius keeps a tenor's octave when he is given another clef.
                pitch[rows] += 12 * (np.median(pitch[rows]) + 12 < _HIGHEST_SUNG_MEDIAN)

    def _is_sung(self) -> bool:
        if self._declaration is None:
            return False
        names = self._declaration.iter("part-name", "instrument-name", "instrument-sound")
        texts = [name.text or "" for name in names]
        return any(text.startswith("voice.") or _MALE_VOICE.fullmatch(text) for text in texts)
