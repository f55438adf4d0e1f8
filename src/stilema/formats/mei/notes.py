"""The notes of timed MEI bars as they sound, with their ties and fermatas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from stilema.errors import InputError
from stilema.formats.mei.layers import (
    SIGNS,
    Event,
    Voice,
    own_quarters,
    printed_quarters,
    quarters_in_chord,
)
from stilema.formats.mei.markup import fault, number
from stilema.formats.mei.staves import Staff, redefined, sharps_of
from stilema.formats.mei.timing import STAMP_QUARTERS, Timeline, concerns
from stilema.formats.notation.written import (
    FERMATA,
    MAX_PITCH,
    TIE_START,
    TIE_STOP,
    checked_quarters,
    pitch_and_spelling,
    transposed,
)
from stilema.formats.notation.xml_document import Element
from stilema.music.score import TOLERANCE_QUARTERS

_TIES = {"i": TIE_START, "t": TIE_STOP}
_OCTAVES = {"8": 1, "15": 2, "22": 3}
_LETTERS = set("ABCDEFG")


@dataclass(slots=True)
class Note:
    """One note head, as it is written and as it sounds.

    `staff` is the one that it is printed on, which need not be its voice's. A note that is known
    only by its MIDI key has no `letter`.
    """

    element: Element
    event: Event
    staff: str
    letter: str
    octave: int
    accidental: int | None
    marks: int
    onset: float
    quarters: float
    pitch: int = 0
    spelling: int = 0


class SoundingNotes:
    """The sounding notes of a timeline, in order of time, since accidentals and ties look back."""

    def __init__(self, timeline: Timeline, starts: list[float]) -> None:
        self._timeline, self._starts = timeline, starts
        self._marks: dict[tuple[Event, Element], int] = defaultdict(int)
        self._lines: dict[int, list[tuple[float, float, Element, Event | None]]] = defaultdict(list)
        self._last_octave: dict[Voice, str] = {}
        self._tied: dict[tuple[Voice | None, str, int], tuple[float, int]] = {}
        self._read_marks()
        self._tie_remainders()
        self._read_octave_lines()

    def __iter__(self) -> Iterator[Note]:
        for index, bar in enumerate(self._timeline.bars):
            staves = dict(bar.staves)
            carried: dict[str, dict[tuple[str, int], int]] = defaultdict(dict)
            events = [event for layer in bar.layers.values() for event in layer]
            signs = [event for event in events if event.element.tag in (*SIGNS, "barLine")]
            signs.sort(key=lambda sign: sign.offset, reverse=True)
            notes = [note for event in events for note in self._written(event, staves)]
            notes.sort(key=lambda note: (note.onset, note.quarters > 0, note.accidental is None))
            for note in notes:
                while signs and signs[-1].offset < note.event.offset + TOLERANCE_QUARTERS:
                    sign = signs.pop()
                    staves[sign.voice[0]] = redefined(staves[sign.voice[0]], sign.element)
                    if sign.element.tag in ("keySig", "barLine"):
                        carried.pop(sign.voice[0], None)
                staff = staves[note.staff]
                sharps = self._sharps(note, staff, carried[note.staff])
                cue = note.event.cue or note.element.get("cue") == "true"
                cue = cue and not _is_remainder(note.element)
                if note.quarters and not (cue or staff.percussion or staff.tablature):
                    try:
                        checked_quarters(note.quarters)
                        if note.letter:
                            self._sound(note, sharps, staff, self._line_octaves(index, note))
                        else:
                            _sound_number(note, staff)
                    except InputError as error:
                        raise fault(note.element, str(error)) from None
                    yield note

    def _read_marks(self) -> None:
        timeline = self._timeline
        ends = (("tie", timeline.start, TIE_START), ("tie", timeline.end, TIE_STOP))
        for tag, find, mark in (*ends, ("fermata", timeline.start, FERMATA)):
            for index, sign in timeline.signs(tag):
                place = find(index, sign)
                # A tie that comes from nowhere starts at the barline, which is time stamp 0.
                from_barline = mark == TIE_START and sign.get("tstamp") == "0"
                if not place or (from_barline and not place.event):
                    continue
                for event in timeline.events_at(place, sign):
                    whole = mark == FERMATA or place.element is None
                    self._marks[event, event.element if whole else place.element] |= mark

    def _tie_remainders(self) -> None:
        """A note that is printed across a barline may go on as a hidden note, with no tie."""
        for before, bar in pairwise(self._timeline.bars):
            for voice, events in bar.layers.items():
                first = next((event for event in events if event.quarters), None)
                if first and _is_remainder(first.element):
                    for event in [e for e in before.layers.get(voice, []) if e.quarters][-1:]:
                        self._marks[event, event.element] |= TIE_START

    def _read_octave_lines(self) -> None:
        for index, line in self._timeline.signs("octave"):
            start, end = self._timeline.start(index, line), self._timeline.end(index, line)
            if not start or line.get("coll"):
                continue
            first = self._starts[start.bar] + start.offset
            if end:
                last = self._starts[end.bar] + end.offset
            else:
                last = first + max(own_quarters(line) - 2 * STAMP_QUARTERS, 0)
            for bar in range(start.bar, len(self._starts)):
                if self._starts[bar] > last or (end and bar > end.bar):
                    break
                self._lines[bar].append((first, last, line, start.event))

    def _line_octaves(self, index: int, note: Note) -> int:
        for first, last, line, start in self._lines.get(index, ()):
            under = first - STAMP_QUARTERS < note.onset < last + STAMP_QUARTERS
            if under and _is_moved(note, line, start):
                return displaced_octaves(line, 1)
        return 0

    def _written(self, event: Event, staves: dict[str, Staff]) -> Iterator[Note]:
        """The pitched notes of an event."""
        holder, voice, notes = event.element, event.voice, event.notes
        shared = self._marks.get((event, holder), 0) | _tie_marks(holder)
        if any(element.get("fermata") for element in (holder, *notes)):
            shared |= FERMATA
        onset = round(self._starts[event.bar] + event.offset, 9)
        for note in notes:
            letter = (note.get("pname") or note.get("pname.ges", "")).upper()
            letter = letter.replace("NONE", "")
            if not (letter or note.get("pnum")) or note.get("head.shape") == "slash":
                continue
            if letter and letter not in _LETTERS:
                raise fault(note, f"{letter[:20]!r} is not a note name; correct it")
            octave = (
                note.get("oct")
                or note.get("oct.ges")
                or staves[voice[0]].default(voice[1], "oct")
                or self._last_octave.get(voice, "4")
            )
            self._last_octave[voice] = octave
            staff = note.get("staff") or holder.get("staff") or holder.getparent().get("staff")
            quarters, marks = event.quarters, shared
            if "straddle" in holder.get("type", "") and (in_bar := own_quarters(holder)):
                # Verovio's @dur.ges is then only the part before the barline.
                quarters *= printed_quarters(holder) / in_bar
            if note is not holder:
                marks |= self._marks.get((event, note), 0) | _tie_marks(note)
                if own := quarters and quarters_in_chord(note, holder):
                    quarters *= own / event.written_quarters
            yield Note(
                note,
                event,
                staff if staff in staves else voice[0],
                letter,
                round(number(note, "oct", text=octave)),
                _accidental(note, "accid"),
                marks,
                onset,
                quarters,
            )

    def _sharps(self, note: Note, staff: Staff, carried: dict[tuple[str, int], int]) -> int:
        """By what is sounded, written, tied over, written earlier in the bar, or in the key."""
        place = (note.letter, note.octave)
        # An editor's accidental above the staff is for its own note only.
        if note.accidental is not None and note.element.find("accid[@func='edit']") is None:
            carried[place] = note.accidental
        sharps = _accidental(note.element, "accid.ges")
        if sharps is None:
            sharps = note.accidental
        if sharps is None:
            sharps = self._tied_sharps(note)
        if sharps is None:
            sharps = carried.get(place, staff.key_sharps.get(note.letter, 0))
        if note.marks & TIE_START:
            for voice in (note.event.voice, None):
                self._tied[voice, *place] = (note.onset + note.quarters, sharps)
        return sharps

    def _tied_sharps(self, note: Note) -> int | None:
        closes = note.marks & TIE_STOP
        voices = (note.event.voice, None) if closes else (note.event.voice,)
        ties = [tie for v in voices if (tie := self._tied.get((v, note.letter, note.octave)))]
        met = [tie for tie in ties if abs(tie[0] - note.onset) < TOLERANCE_QUARTERS]
        # A tie into a second ending does not meet its first note.
        return met[0][1] if met else ties[0][1] if ties and closes else None

    @staticmethod
    def _sound(note: Note, sharps: int, staff: Staff, line_octaves: int) -> None:
        """A gestural pitch has the octave line in it already, and may have the transposition."""
        element = note.element
        letter = element.get("pname.ges", "").upper()
        octave = round(number(element, "oct.ges", note.octave + line_octaves))
        semitones, fifths = staff.shift_semitones, staff.shift_fifths
        if letter in _LETTERS and letter != note.letter:
            sharps, semitones, fifths = _accidental(element, "accid.ges") or 0, 0, 0
        else:
            letter = note.letter
            if 12 * (octave - note.octave - line_octaves) == semitones:
                semitones = 0
        pitch, spelling = pitch_and_spelling(letter, sharps, octave)
        note.pitch, note.spelling = transposed(pitch, semitones), spelling + fifths


def displaced_octaves(sign: Element, default: int) -> int:
    octaves = _OCTAVES.get(sign.get("dis"), default)
    return -octaves if sign.get("dis.place") == "below" else octaves


def _sound_number(note: Note, staff: Staff) -> None:
    """@pnum is the sounding MIDI key. It is spelled as near to the key signature as it can be."""
    note.pitch = round(number(note.element, "pnum"))
    if not 0 <= note.pitch <= MAX_PITCH:
        raise InputError(f"@pnum {note.pitch} is no MIDI key; correct it")
    flattest = staff.key_fifths + staff.shift_fifths - 3
    note.spelling = flattest + (7 * note.pitch - flattest) % 12


def _is_moved(note: Note, line: Element, start: Event | None) -> bool:
    """If an octave line's own voice gives @oct.ges, other voices that give none are clear of it."""
    voice = note.event.voice
    if start and start.voice != voice and any(first.get("oct.ges") for first in start.notes):
        return bool(note.element.get("oct.ges"))
    if start and not line.get("staff") and start.voice[0] != note.staff:
        return False
    return concerns(line, (note.staff, voice[1]))


def _is_remainder(event: Element) -> bool:
    return event.get("visible") == "false" or "no-attack" in event.get("type", "")


def _tie_marks(element: Element) -> int:
    ties = element.get("tie")
    return sum({_TIES.get(tie, 0) for tie in ties.replace("m", "i t").split()}) if ties else 0


def _accidental(note: Element, name: str) -> int | None:
    for holder in (note, *note.iterchildren("accid")) if len(note) else (note,):
        if accidental := holder.get(name):
            return sharps_of(accidental)
    return None
