"""The measures of one MusicXML part to notes, timed within their bars."""

from __future__ import annotations

from array import array

import numpy as np

from stilema.errors import InputError
from stilema.formats.limits import MAX_BARS, MAX_VOICES, check_limit
from stilema.formats.musicxml.notes import (
    LOOSE_TIE,
    Fields,
    drawn_quarters,
    first_verse,
    parse_number,
    tuplet_quarters,
    written_key,
)
from stilema.formats.musicxml.pitch import Transposition
from stilema.formats.notation.bars import COMMON_TIME, Metre, summed_metre
from stilema.formats.notation.written import (
    DURATION,
    FERMATA,
    FIELDS,
    MARKS,
    ONSET,
    PITCH,
    STAFF,
    TIE_START,
    TIE_STOP,
    VOICE,
    checked_quarters,
    key_of_signature,
)
from stilema.formats.notation.xml_document import Element, child_texts
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS

# Added to a voice's name for each further voice of that name. XML cannot hold it.
_AGAIN = "\0"


class Part:
    """One ``<part>``, read to its end.

    Signatures are kept by bar row, and `lyrics` as bar row, onset in it, staff and syllable. A bar
    that only rests has no say in how long bars are, which `lengths` shows by a minus sign.
    """

    def __init__(
        self,
        measures: list[Element],
        contents: dict[Element, list[Fields]],
        declaration: Element | None,
        *,
        number: int,
        from_sibelius: bool,
    ) -> None:
        self.measures = measures
        self.name = "" if declaration is None else declaration.findtext("part-name", "")
        check_limit(len(self.measures), MAX_BARS, "bars")
        self.notes: list[float] = []
        self.lyrics: list[tuple[int, float, float, str]] = []
        self.lengths: list[float] = []
        self.metres: dict[int, Metre] = {}
        self.key_fifths: dict[int, int] = {}
        self.declared_key: Key | None = None
        self.transposition = Transposition(declaration, from_sibelius=from_sibelius)
        self.tablature: set[float] = set()
        self._notes_in_bar: list[int] = []
        self._divisions = 1.0
        self._metre = COMMON_TIME
        self._written_fifths = 0
        # Bar row, time in it, staff (None for all), and the voices spared; None ends the slashes.
        self._slashes: list[tuple[int, float, float | None, set[str] | None]] = []
        self._voices: dict[str, tuple[int, float]] = {}  # To its index and first staff.
        for measure in self.measures:
            before = len(self.notes)
            try:
                self._read_measure(measure, contents[measure])
            except InputError as error:
                place = f"part {number}, bar {measure.get('number', '')[:20]!r}"
                raise InputError(f"{place}: {error}") from None
            self._notes_in_bar.append((len(self.notes) - before) // len(FIELDS))

    def table(self, bar_starts: list[float], *, rank: int) -> np.ndarray:
        """The notes, with voices and staves that sort after those of the parts above."""
        table = np.frombuffer(array("d", self.notes)).reshape(-1, len(FIELDS))
        table[:, ONSET] += np.array(bar_starts[: len(self.lengths)]).repeat(self._notes_in_bar)
        self.transposition.restore_octaves(table[:, PITCH])
        if self._slashes:
            table = table[~self._under_slashes(table, bar_starts)]
        if max(self.notes[MARKS :: len(FIELDS)], default=0) >= LOOSE_TIE:
            _cut_loose_ties(table)
        if len(self._voices) > 1:
            order = [(staff, len(v.rstrip(_AGAIN)), v) for v, (_, staff) in self._voices.items()]
            places = np.argsort(sorted(range(len(order)), key=order.__getitem__))
            table[:, VOICE] = places[table[:, VOICE].astype(int)]
        table[:, VOICE : STAFF + 1] += rank * MAX_VOICES
        return table

    def _under_slashes(self, table: np.ndarray, bar_starts: list[float]) -> np.ndarray:
        hidden = np.zeros(len(table), bool)
        names = [voice.rstrip(_AGAIN) for voice in self._voices]
        for bar, time, staff, spared in sorted(self._slashes, key=lambda sign: sign[:2]):
            rows = table[:, ONSET] > bar_starts[bar] + time - TOLERANCE_QUARTERS
            if staff is not None:
                rows &= table[:, STAFF] == staff
            slashed = [spared is not None and name not in spared for name in names]
            hidden[rows] = np.array(slashed, bool)[table[rows, VOICE].astype(int)]
        return hidden

    def _read_measure(self, measure: Element, contents: list[Fields]) -> None:
        notes, transposition = self.notes, self.transposition
        now = onset = end = drift = rest = 0.0
        drifts: dict[float, float] = {}
        reached: dict[str, float] = {}
        voice, chord_start, declared, resting = "1", len(notes), False, False
        for fields in contents:
            tag = fields["tag"]
            if tag == "note":
                if "grace" in fields:
                    continue
                if "duration" not in fields:
                    raise InputError("a note has no <duration>; export the score again")
                divisions = parse_number(fields["duration"])
                stated = quarters = divisions / self._divisions
                if not 0.001 < stated < 64:
                    checked_quarters(stated)
                # Programs round tuplets to whole divisions.
                if "time-modification" in fields:
                    exact = tuplet_quarters(fields["time-modification"])
                    slack = min(1.5 / self._divisions, stated / 8)
                    quarters = exact if 1e-9 < abs(exact - stated) < slack else stated
                in_chord = "chord" in fields
                if not in_chord:
                    onset, chord_start = now + drift, len(notes)
                    voice = (fields["voice"] or "1").strip() if "voice" in fields else "1"
                    now += stated
                    if drift or quarters != stated:
                        drifts[round(now, 6)] = drift = drift + quarters - stated
                    # Some programs number each staff's voices from 1, or give no number at all.
                    while reached.get(voice, 0) > onset + TOLERANCE_QUARTERS:
                        voice += _AGAIN
                        check_limit(voice.count(_AGAIN), MAX_VOICES, "voices")
                    reached[voice] = release = onset + quarters
                    is_rest = "rest" in fields
                    resting = is_rest and not onset and self._fills_bar(fields["rest"], stated)
                    if resting:
                        rest = max(rest, release)
                        declared = fields["rest"].get("measure") == "yes"
                    elif release > end:
                        # Some programs pad a bar with hidden rests, to the longest voice's.
                        if is_rest and fields["rest"].getparent().get("print-object") == "no":
                            end = max(end, min(release, self._metre.quarters))
                        else:
                            end = release
                if ("step" in fields or "octave" in fields) and divisions and "cue" not in fields:
                    key = written_key(fields.get("step"), fields.get("alter"), fields.get("octave"))
                    staff = parse_number(fields["staff"]) if "staff" in fields else 1.0
                    marks = fields.get("marks", 0)
                    if transposition.transposes:
                        key = transposition.sounding(key, staff, len(notes) // len(FIELDS))
                    if in_chord and len(notes) > chord_start:
                        marks |= _share_fermata(notes, chord_start, marks)
                    index, _ = self._voices.get(voice) or self._add_voice(voice, staff)
                    notes += (onset, index, staff, quarters, key[0], key[1], marks)
                    if "lyric" in fields and (syllable := first_verse(fields["lyric"])):
                        self.lyrics.append((len(self.lengths), onset, staff, syllable))
            elif tag in ("backup", "forward"):
                step = checked_quarters(parse_number(fields.get("duration")) / self._divisions)
                if tag == "forward":
                    now += step
                else:
                    whole_bar = resting and abs(step - self._metre.quarters) < TOLERANCE_QUARTERS
                    now = 0.0 if whole_bar else max(now - step, 0.0)
                drift = drifts.get(round(now, 6), 0.0) if drifts else 0.0
                end, resting = max(end, now + drift), False
            elif tag == "attributes":
                self._read_attributes(fields[tag], now)
        if rest:
            end = self._resting_length(measure, end, rest, declared=declared)
        self.lengths.append(end or -self._metre.quarters)

    def _fills_bar(self, rest: Element, quarters: float) -> bool:
        """Whether a rest at the start of a bar is the sign for a bar's rest, if nothing follows."""
        if rest.get("measure") == "yes":
            return True
        drawn = drawn_quarters(rest)
        return drawn in (4, 8) if drawn else quarters in (4, self._metre.quarters)

    def _resting_length(
        self, measure: Element, others: float, rest: float, *, declared: bool
    ) -> float:
        """The length of a bar in which one voice has a bar's rest and the `others` reach so far."""
        full = self._metre.quarters if self.metres else rest
        implicit = measure.get("implicit") == "yes"
        # Some programs give the rest the length of its sign, whatever the metre.
        if rest != full and (rest == 4 or rest == 8 < full) and not (implicit and rest < full):
            return others or -full
        outer = len(self.lengths) in (0, len(self.measures) - 1)
        may_be_short = implicit or outer or measure.find("barline") is not None
        if may_be_short or rest > full or (declared and not others):
            return others or -rest
        return max(others, rest)

    def _add_voice(self, voice: str, staff: float) -> tuple[int, float]:
        check_limit(len(self._voices) + 1, MAX_VOICES, "voices")
        return self._voices.setdefault(voice, (len(self._voices), staff))

    def _read_attributes(self, attributes: Element, now: float) -> None:
        bar = len(self.lengths) + (now > 0)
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
            elif tag == "clef":
                clef, staff = child_texts(sign), parse_number(sign.get("number") or "1")
                octaves = round(parse_number(clef.get("clef-octave-change") or "0"))
                self.transposition.set_clef(staff, shape := clef.get("sign", "").strip(), octaves)
                if shape == "TAB":
                    self.tablature.add(staff)
            elif tag == "transpose":
                self.transposition.set_interval(sign)
            elif tag == "measure-style" and (slash := sign.find("slash")) is not None:
                spared = {(voice.text or "").strip() for voice in slash.iter("except-voice")}
                only = parse_number(sign.get("number")) if sign.get("number") else None
                starts = slash.get("type") != "stop"
                self._slashes.append((len(self.lengths), now, only, spared if starts else None))
        if fifths := key.get("fifths"):
            self._written_fifths = max(-14, min(14, round(parse_number(fifths))))
        sounding = self.key_fifths[bar] = self._written_fifths + self.transposition.fifths
        if fifths and not self.notes:
            declared = key_of_signature(sounding, key.get("mode", "").strip())
            self.declared_key = declared or self.declared_key


def _cut_loose_ties(table: np.ndarray) -> None:
    """A tie that lets a note ring, or leads to a coda, is written as a start and then a stop.

    Some programs write the middle of a chain so too. That tie holds, since the next note stops it.
    """
    marks = table[:, MARKS].astype(int)
    rows = np.flatnonzero(marks & (TIE_START | TIE_STOP))
    tied = sorted(
        zip(*table[rows][:, [ONSET, DURATION, PITCH]].T.tolist(), rows.tolist(), strict=True)
    )
    stops = {(round(at, 4), pitch): row for at, _, pitch, row in tied if marks[row] & TIE_STOP}
    reached = set()
    for onset, quarters, pitch, row in tied:
        end = (round(onset + quarters, 4), pitch)
        in_chain = (round(onset, 4), pitch) in reached
        holds = end in stops and (in_chain or marks[stops[end]] < LOOSE_TIE)
        if marks[row] & LOOSE_TIE and not holds:
            marks[row] &= ~TIE_START
        if marks[row] & TIE_START:
            reached.add(end)
    table[:, MARKS] = marks & ~LOOSE_TIE


def _share_fermata(notes: list[float], chord_start: int, marks: int) -> int:
    """One sign holds a whole chord. Pass a new note's sign back, or the chord's on to it."""
    held = int(notes[-1]) & FERMATA
    if marks & FERMATA and not held:
        for place in range(chord_start + MARKS, len(notes), len(FIELDS)):
            notes[place] += FERMATA
    return held


def _metre(time: Element) -> Metre | None:
    signs = [(sign.tag, sign.text or "") for sign in time]
    counts = [sum(map(parse_number, text.split("+"))) for tag, text in signs if tag == "beats"]
    units = [parse_number(text) for tag, text in signs if tag == "beat-type"]
    if not counts or len(counts) != len(units) or min(units + counts) <= 0:
        return None
    return summed_metre(list(zip(counts, units, strict=True)))
