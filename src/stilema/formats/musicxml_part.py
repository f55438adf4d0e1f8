"""The measures of one MusicXML part to notes, timed within their bars."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from stilema.errors import InputError
from stilema.formats.bars import COMMON_TIME, Metre, checked_metre
from stilema.formats.limits import MAX_BARS, MAX_VOICES, check_limit
from stilema.formats.musicxml_notes import parse_note, parse_number
from stilema.formats.written import FERMATA, FIELDS, checked_quarters
from stilema.formats.xml_document import Element, child_texts
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS

# Added to a voice's name for each further voice of that name. XML cannot hold it.
_AGAIN = "\0"


class Part:
    """Signatures are kept by bar row. A bar that only rests has no say in how long bars are, which
    `lengths` shows by a minus sign."""

    def __init__(self, measures: list[Element], note_texts: Iterable[str], *, number: int) -> None:
        self.measures = measures
        check_limit(len(self.measures), MAX_BARS, "bars")
        self.notes: list[float] = []
        self.lengths: list[float] = []
        self.metres: dict[int, Metre] = {}
        self.key_fifths: dict[int, int] = {}
        self.declared_key: Key | None = None
        self.transposes = False
        self._notes_in_bar: list[int] = []
        self._divisions = 1.0
        self._metre = COMMON_TIME
        self._written_fifths = 0
        self._shifts: dict[float | None, tuple[int, int]] = {None: (0, 0)}
        self._tablature: set[float] = set()
        self._voices: dict[str, tuple[int, float]] = {}  # To its index and first staff.
        written = map(parse_note, note_texts)
        for measure in self.measures:
            before = len(self.notes)
            try:
                self._read_measure(measure, written)
            except InputError as error:
                place = f"part {number}, bar {measure.get('number', '')[:20]!r}"
                raise InputError(f"{place}: {error}") from None
            self._notes_in_bar.append((len(self.notes) - before) // len(FIELDS))

    def table(self, bar_starts: list[float], *, rank: int) -> np.ndarray:
        """The notes, with voices and staves that sort after those of the parts above."""
        table = np.array(self.notes, dtype=np.float64).reshape(-1, len(FIELDS))
        table[:, 0] += np.array(bar_starts[: len(self.lengths)]).repeat(self._notes_in_bar)
        if len(self._voices) > 1:
            order = [(staff, len(v.rstrip(_AGAIN)), v) for v, (_, staff) in self._voices.items()]
            places = np.argsort(sorted(range(len(order)), key=order.__getitem__))
            table[:, 1] = places[table[:, 1].astype(int)]
        if self._tablature:
            # Tablature under a staff repeats its notes.
            notated = ~np.isin(table[:, 2], list(self._tablature))
            table = table[notated] if notated.any() else table
        table[:, 1:3] += rank * MAX_VOICES
        return table

    def _read_measure(self, measure: Element, written: Iterator[tuple[Any, ...] | None]) -> None:
        notes = self.notes
        now = onset = end = drift = 0.0
        drifts: dict[float, float] = {}
        reached: dict[str, float] = {}
        voice, chord_start, only_rests = "1", len(notes), True
        for element in measure:
            tag = element.tag
            if tag == "note":
                if (note := next(written)) is None:
                    continue
                divisions, exact, in_chord, named_voice, staff, marks, fills_bar, key = note
                stated = quarters = divisions / self._divisions
                if not 0.001 < stated < 64:
                    checked_quarters(stated)
                # Programs round tuplets to whole divisions.
                if exact and 1e-9 < abs(exact - stated) < min(1.5 / self._divisions, stated / 8):
                    quarters = exact
                if not in_chord:
                    onset, chord_start, voice = now + drift, len(notes), named_voice
                    now += stated
                    if drift or quarters != stated:
                        drifts[round(now, 6)] = drift = drift + quarters - stated
                    # Some programs number each staff's voices from 1, or give no number at all.
                    while reached.get(voice, 0) > onset + TOLERANCE_QUARTERS:
                        voice += _AGAIN
                        check_limit(voice.count(_AGAIN), MAX_VOICES, "voices")
                    reached[voice] = release = onset + quarters
                    end = release if release > end else end
                only_rests = only_rests and fills_bar
                if key:
                    pitch, spelling = self._sounding(key, staff) if self.transposes else key
                    if in_chord and len(notes) > chord_start:
                        marks |= _share_fermata(notes, chord_start, marks)
                    index, _ = self._voices.get(voice) or self._add_voice(voice, staff)
                    notes += (onset, index, staff, quarters, pitch, spelling, marks)
            elif tag in ("backup", "forward"):
                duration = next(element.iterchildren("duration"), element).text
                step = checked_quarters(parse_number(duration) / self._divisions)
                now = now + step if tag == "forward" else max(now - step, 0.0)
                drift = drifts.get(round(now, 6), 0.0) if drifts else 0.0
                end = max(end, now + drift)
            elif tag == "attributes":
                self._read_attributes(element, len(self.lengths) + (now > 0))
        self.lengths.append(-(end or self._metre.quarters) if only_rests else end)

    def _sounding(self, key: tuple[int, int], staff: float) -> tuple[int, int]:
        semitones, fifths = self._shifts.get(staff) or self._shifts[None]
        if not 0 <= key[0] + semitones <= 143:
            raise InputError("the transposition takes a note out of range; correct it")
        return key[0] + semitones, key[1] + fifths

    def _add_voice(self, voice: str, staff: float) -> tuple[int, float]:
        check_limit(len(self._voices) + 1, MAX_VOICES, "voices")
        return self._voices.setdefault(voice, (len(self._voices), staff))

    def _read_attributes(self, attributes: Element, bar: int) -> None:
        key: dict[str, str] = {}
        metre = None
        for sign in attributes:
            tag = sign.tag
            if tag == "divisions" and sign.text:
                self._divisions = parse_number(sign.text)
                if self._divisions < 1e-6:
                    raise InputError("<divisions> must be above 0; export the score again")
            elif tag == "key":
                key = child_texts(sign) | key
            elif tag == "time" and not metre and (metre := _metre(sign)):
                self._metre = self.metres[bar] = metre
            elif tag == "clef" and child_texts(sign).get("sign") == "TAB":
                self._tablature.add(parse_number(sign.get("number", "1")))
            elif tag == "transpose":
                staff = sign.get("number")
                self._shifts[parse_number(staff) if staff else None] = shift = _shift(sign)
                self.transposes = self.transposes or shift != (0, 0)
        if fifths := key.get("fifths"):
            self._written_fifths = max(-14, min(14, round(parse_number(fifths))))
        shift_fifths = (self._shifts.get(1) or self._shifts[None])[1]
        sounding = self.key_fifths[bar] = self._written_fifths + shift_fifths
        mode = key.get("mode", "").strip()
        if fifths and not self.notes and mode in ("major", "minor"):
            self.declared_key = Key(sounding + 3 * (mode == "minor"), mode == "minor")


def _share_fermata(notes: list[float], chord_start: int, marks: int) -> int:
    """One sign holds a whole chord. Pass a new note's sign back, or the chord's on to it."""
    held = int(notes[-1]) & FERMATA
    if marks & FERMATA and not held:
        for place in range(chord_start + len(FIELDS) - 1, len(notes), len(FIELDS)):
            notes[place] += FERMATA
    return held


def _metre(time: Element) -> Metre | None:
    """Sums such as 3+2/8 and 3/8+2/4 are counted in their smallest unit."""
    counts = [sum(map(parse_number, (e.text or "").split("+"))) for e in time.iterchildren("beats")]
    units = [parse_number(element.text) for element in time.iterchildren("beat-type")]
    if not counts or len(counts) != len(units) or min(units + counts) <= 0:
        return None
    whole_notes = sum(count / unit for count, unit in zip(counts, units, strict=True))
    return checked_metre(round(min(whole_notes * max(units), 1e6)), max(units))


def _shift(transpose: Element) -> tuple[int, int]:
    """Semitones and fifths from written to sounding pitch."""
    semitones = round(parse_number(transpose.findtext("chromatic", "0")))
    fifths = 7 * semitones - 12 * round(parse_number(transpose.findtext("diatonic", "0")))
    if abs(fifths) > 7:
        fifths = (7 * semitones + 5) % 12 - 5
    return semitones + 12 * round(parse_number(transpose.findtext("octave-change", "0"))), fifths
