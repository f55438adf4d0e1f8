"""The measures of one MusicXML part to notes, timed within their bars."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from stilema.errors import InputError
from stilema.formats.bars import COMMON_TIME, Metre, checked_metre
from stilema.formats.limits import MAX_VOICES, check_limit
from stilema.formats.note_values import QUARTERS_BY_TYPE
from stilema.formats.written import (
    FERMATA,
    FIELDS,
    TIE_MARKS,
    checked_quarters,
    pitch_and_spelling,
)
from stilema.formats.xml_document import Element
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS


class Part:
    """Signatures are kept by bar row. A bar that only rests has no say in how long bars are, which
    `lengths` shows by a minus sign."""

    def __init__(self, measures: list[Element]) -> None:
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
        self._voices: dict[tuple[str, int], tuple[int, float]] = {}  # To its index and first staff.
        for measure in measures:
            before = len(self.notes)
            try:
                self._read_measure(measure)
            except InputError as error:
                place = f"bar {measure.get('number', '')[:20]!r}, line {measure.sourceline}"
                raise InputError(f"{place}: {error}") from None
            self._notes_in_bar.append((len(self.notes) - before) // len(FIELDS))

    def table(self, bar_starts: list[float], *, rank: int) -> np.ndarray:
        """The notes, with voices and staves that sort after those of the parts above."""
        table = np.array(self.notes, dtype=np.float64).reshape(-1, len(FIELDS))
        table[:, 0] += np.repeat(bar_starts[: len(self.lengths)], self._notes_in_bar)
        order = [(staff, len(name), name, n) for (name, n), (_, staff) in self._voices.items()]
        places = np.argsort(sorted(range(len(order)), key=order.__getitem__))
        table[:, 1] = places[table[:, 1].astype(int)]
        if self._tablature:
            # Tablature under a staff repeats its notes.
            notated = ~np.isin(table[:, 2], list(self._tablature))
            table = table[notated] if notated.any() else table
        table[:, 1:3] += rank * MAX_VOICES
        return table

    def _read_measure(self, measure: Element) -> None:
        notes = self.notes
        now = onset = end = drift = 0.0
        drifts: dict[float, float] = {}
        reached: dict[tuple[str, int], float] = {}
        voice, chord_start, only_rests = ("1", 0), len(notes), True
        for element in measure:
            tag = element.tag
            if tag == "note":
                fields = {child.tag: child for child in element}
                if "grace" in fields:
                    continue
                stated, quarters = self._durations(element, fields)
                if "chord" not in fields:
                    onset, chord_start = now + drift, len(notes)
                    now += stated
                    if drift or quarters != stated:
                        drifts[round(now, 6)] = drift = drift + quarters - stated
                    # Some programs number each staff's voices from 1, or give no number at all.
                    voice = (fields["voice"].text or "1" if "voice" in fields else "1", 0)
                    while reached.get(voice, 0) > onset + TOLERANCE_QUARTERS:
                        voice = (voice[0], voice[1] + 1)
                        check_limit(voice[1], MAX_VOICES, "voices")
                    reached[voice] = onset + quarters
                    end = max(end, onset + quarters)
                if "rest" in fields:
                    only_rests = only_rests and fields["rest"].get("measure") == "yes"
                    continue
                only_rests = False
                if "pitch" in fields and "cue" not in fields and quarters:
                    self._add_note(element, fields, onset, quarters, voice, chord_start)
            elif tag in ("backup", "forward"):
                step = checked_quarters(_number(element.findtext("duration")) / self._divisions)
                now = now + step if tag == "forward" else max(now - step, 0.0)
                drift = drifts.get(round(now, 6), 0.0)
                end = max(end, now + drift)
            elif tag == "attributes":
                self._read_attributes(element, len(self.lengths) + (end > 0 and now > 0))
        self.lengths.append(-(end or self._metre.quarters) if only_rests else end)

    def _durations(self, note: Element, fields: dict[str, Element]) -> tuple[float, float]:
        """The stated duration and the true one: programs round tuplets to whole divisions."""
        if "duration" not in fields:
            raise InputError("a note has no <duration>; export the score again")
        stated = checked_quarters(_number(fields["duration"].text) / self._divisions)
        if "time-modification" in fields and "type" in fields:
            tuplet = fields["time-modification"]
            actual = _number(tuplet.findtext("actual-notes", "1")) or 1
            dots = len(note.findall("dot")) if "dot" in fields else 0
            plain = QUARTERS_BY_TYPE.get(fields["type"].text, 0) * (2 - 0.5**dots)
            exact = plain * _number(tuplet.findtext("normal-notes", "1")) / actual
            if exact and 1e-9 < abs(exact - stated) < min(1.5 / self._divisions, stated / 8):
                return stated, exact
        return stated, stated

    def _add_note(
        self,
        note: Element,
        fields: dict[str, Element],
        onset: float,
        quarters: float,
        voice: tuple[str, int],
        chord_start: int,
    ) -> None:
        notes = self.notes
        pitch, spelling = _pitch(*[child.text for child in fields["pitch"]])
        staff = _number(fields["staff"].text) if "staff" in fields else 1.0
        if self.transposes:
            semitones, fifths = self._shifts.get(staff) or self._shifts[None]
            pitch, spelling = pitch + semitones, spelling + fifths
            if not 0 <= pitch <= 143:
                raise InputError("the transposition takes a note out of range; correct it")
        marks = int(notes[-1]) & FERMATA if len(notes) > chord_start else 0
        if "notations" in fields or "tie" in fields:
            for sign in note.iter("tie", "tied", "fermata"):
                marks |= FERMATA if sign.tag == "fermata" else TIE_MARKS.get(sign.get("type"), 0)
            if marks & FERMATA:  # One sign holds the whole chord.
                for place in range(chord_start + len(FIELDS) - 1, len(notes), len(FIELDS))[-32:]:
                    notes[place] = int(notes[place]) | FERMATA
        if voice not in self._voices:
            self._voices[voice] = (len(self._voices), staff)
            check_limit(len(self._voices), MAX_VOICES, "voices")
        notes += (onset, self._voices[voice][0], staff, quarters, pitch, spelling, marks)

    def _read_attributes(self, attributes: Element, bar: int) -> None:
        if divisions := attributes.findtext("divisions"):
            self._divisions = _number(divisions)
            if self._divisions <= 0:
                raise InputError("<divisions> must be above 0; export the score again")
        if (time := attributes.find("time")) is not None and (metre := _metre(time)):
            self._metre = self.metres[bar] = metre
        for clef in attributes.iterchildren("clef"):
            if clef.findtext("sign") == "TAB":
                self._tablature.add(_number(clef.get("number", "1")))
        for transpose in attributes.iterchildren("transpose"):
            staff = transpose.get("number")
            self._shifts[_number(staff) if staff else None] = shift = _shift(transpose)
            self.transposes = self.transposes or shift != (0, 0)
        shift_fifths = (self._shifts.get(1) or self._shifts[None])[1]
        if fifths := attributes.findtext("key/fifths"):
            self._written_fifths = max(-14, min(14, round(_number(fifths))))
        sounding = self.key_fifths[bar] = self._written_fifths + shift_fifths
        mode = attributes.findtext("key/mode", "").strip()
        if fifths and not self.notes and mode in ("major", "minor"):
            self.declared_key = Key(sounding + 3 * (mode == "minor"), mode == "minor")


@lru_cache(maxsize=1 << 12)
def _number(text: str | None) -> float:
    try:
        if abs(number := float(text or "")) < 1e12:
            return number
    except ValueError:
        pass
    raise InputError(f"{(text or '')[:20]!r} stands where a number belongs; correct it")


@lru_cache(maxsize=1 << 12)
def _pitch(*texts: str | None) -> tuple[int, int]:
    """From the texts of step, alter (if given) and octave. Microtones go to the nearest key."""
    step = (texts[0] or "").strip().upper() if len(texts) in (2, 3) else ""
    if len(step) != 1 or step not in "ABCDEFG":
        raise InputError("a <pitch> needs a step from A to G and an octave; correct it")
    alter = _number(texts[1] or "0") if len(texts) == 3 else 0
    return pitch_and_spelling(step, round(alter), round(_number(texts[-1])))


def _metre(time: Element) -> Metre | None:
    """Sums such as 3+2/8 and 3/8+2/4 are counted in their smallest unit."""
    counts = [sum(map(_number, (e.text or "").split("+"))) for e in time.iterchildren("beats")]
    units = [_number(element.text) for element in time.iterchildren("beat-type")]
    if not counts or len(counts) != len(units) or min(units + counts) <= 0:
        return None
    whole_notes = sum(count / unit for count, unit in zip(counts, units, strict=True))
    return checked_metre(round(min(whole_notes * max(units), 1e6)), max(units))


def _shift(transpose: Element) -> tuple[int, int]:
    """Semitones and fifths from written to sounding pitch."""
    semitones = round(_number(transpose.findtext("chromatic", "0")))
    fifths = 7 * semitones - 12 * round(_number(transpose.findtext("diatonic", "0")))
    if abs(fifths) > 7:
        fifths = (7 * semitones + 5) % 12 - 5
    return semitones + 12 * round(_number(transpose.findtext("octave-change", "0"))), fifths
