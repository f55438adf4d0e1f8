"""ABC 2.1 tune books, with 2.2's transpositions, to scores."""

from __future__ import annotations

import logging
import re
from bisect import bisect
from collections.abc import Iterable
from functools import lru_cache
from math import prod

from stilema.errors import InputError
from stilema.formats.abc.fields import (
    ACCIDENTAL,
    PitchSettings,
    Signature,
    parse_metre,
    parse_octave,
    parse_sharps,
    parse_signature,
    parse_unit,
)
from stilema.formats.abc.tunes import Token, WrittenTune, split_tunes, split_voices, symbols
from stilema.formats.limits import MAX_BARS, MAX_NOTES, MAX_VOICES, check_limit
from stilema.formats.notation.bars import COMMON_TIME, BarMarks
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import (
    DURATION,
    FERMATA,
    FIELDS,
    MARKS,
    ONSET,
    TIE_START,
    build_score,
    checked_quarters,
    pitch_and_spelling,
    sharps_in_key,
    transposed,
)
from stilema.formats.text import decode
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS, Score

_NOTE = re.compile(rf"({ACCIDENTAL}?)([A-Za-z]?[,']*)([0-9]*)(/*)([0-9]*)")
_PROPAGATION = re.compile(r"propagate-accidentals\s+(not|octave|pitch)")
# In the time of how many notes a tuplet goes. For other numbers it depends on the metre.
_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}
_NAME = re.compile(r'\b(?:name|nm)\s*=\s*(?:"([^"]*)"|(\S+))')
# A syllable with its hyphen, or a sign that passes over a note or goes to the next bar.
_SYLLABLE = re.compile(r"((?:\\.|[^\s_*|\\-])+-?)|[_*|-]")
Place = tuple[str, int]  # Letter and octave.


def read_abc(content: bytes, *, source: object = "ABC file") -> list[Score]:
    """Each tune of a book. One that cannot be read is named in a warning, and the rest go on."""
    scores, failures = [], []
    tunes = split_tunes(text := decode(content))
    for tune in tunes:
        ends_abruptly = tune is tunes[-1] and text[-1] not in "\r\n"
        try:
            scores.append(_read_tune(tune, ends_abruptly=ends_abruptly))
        except InputError as error:
            failures.append(f"tune X:{tune.number[:20]} {tune.title[:60]!r}: {error}")
    if not scores:
        raise InputError(failures[0] if failures else "there is no tune; begin each with X:1")
    for failure in failures:
        logging.getLogger("stilema").warning("%s: left out %s", source, failure)
    return scores


def _read_tune(tune: WrittenTune, *, ends_abruptly: bool) -> Score:
    written, texts = split_voices(tune), Texts(tune.title)
    texts.part_names = {staff: name for staff, name in enumerate(written) if not name.isdecimal()}
    voices = [_Voice(tokens, staff, texts) for staff, tokens in enumerate(written.values())]
    notes = [number for voice in voices for number in voice.notes]
    if not notes:
        raise InputError("it has no pitched notes after a K: line; complete it")
    if ends_abruptly and any(voice.stops_in_mid_bar for voice in voices):
        raise InputError("the file stops in mid-bar; if it is not cut off, end the tune with |]")
    longest = max(voices, key=lambda voice: voice.now)
    return build_score(
        notes, longest.marks, texts, end_quarters=longest.now, declared_key=longest.key
    )


@lru_cache(maxsize=1 << 12)
def _parse_note(text: str) -> tuple[Place | None, int | None, float]:
    """The place (none for a rest), the sharps of its own accidental, and the length in units."""
    signs, name, times, slashes, divisor = _NOTE.findall(text)[0]
    if divisor and not float(divisor):
        raise InputError(f"{text[:20]!r} divides its length by 0; correct it")
    units = float(times or 1) * 0.5 ** len(slashes) * 2 / float(divisor or 2)
    place = None if name in "zx" else (name[0].upper(), parse_octave(name))
    return place, parse_sharps(signs) if signs else None, units


class _Voice:
    """One voice read to its end. Its overlays are further layers on its staff."""

    def __init__(self, tokens: Iterable[Token], staff: int, texts: Texts) -> None:
        self.staff, self.texts = staff, texts
        self.unsung = 0  # Where the notes begin that no line of lyrics has covered.
        self.notes: list[float] = []
        self.marks = BarMarks()
        self.key: Key | None = None
        self.metre, self.unit, self.propagation = COMMON_TIME, 0.5, "pitch"
        self.signature, self.transposition = Signature(0, sharps_in_key(0)), PitchSettings()
        self.now = self.reached = 0.0  # An overlay goes back from what the voice has reached.
        self.bar_starts, self.bar, self.layer = [0.0], 0, 0
        self.accidentals: dict[str | Place, int] = {}
        self.tied: dict[int, dict[Place, int]] = {}  # By layer.
        self.tuplets: list[tuple[float, int]] = []  # The scale, and the notes still to come.
        self.heads: list[tuple[int, Place, int]] = []  # The latest notes: index, place and sharps.
        self.latest_quarters, self.broken, self.fermata = 0.0, "", False
        for kind, text in tokens:
            self._read(kind, text)
        self.now = max(self.now, self.reached)

    @property
    def stops_in_mid_bar(self) -> bool:
        """Whether the last bar is open, and neither full nor the complement of the pickup."""
        starts = self.bar_starts
        lacking = starts[-1] + self.metre.quarters - self.now
        if len(starts) == 1 or self.now == starts[-1] or lacking < TOLERANCE_QUARTERS:
            return False
        return abs(lacking - starts[1]) > TOLERANCE_QUARTERS

    def _read(self, kind: str, text: str) -> None:
        if kind == "note":
            self._read_event([(kind, text)], _parse_note(text)[2])
        elif kind == "bar":
            self._read_barline()
        elif kind == "chord":
            self._read_chord(text)
        elif kind == "tie":
            self._tie(self.heads)
        elif kind == "broken":
            self.broken = text
        elif kind == "fermata":
            self.fermata = True
        elif kind == "tuplet":
            self._start_tuplet(*(int(number or 0) for number in text.split(":")))
        elif kind == "overlay":
            self._start_overlay(text)
        elif kind == "bars_rest":
            self._rest_for(int(text[1:] or 1))
        else:
            self._read_field(kind, text)

    def _read_field(self, name: str, text: str) -> None:
        if name == "M" and (metre := parse_metre(text)):
            self.metre = self.marks.metres[self.now] = metre
        elif name == "w":
            self._read_lyrics(text)
        elif name == "L":
            self.unit = parse_unit(text)
        elif name == "I" and (directive := _PROPAGATION.match(text)):
            self.propagation = directive[1]
        elif name in ("K", "V", "I"):
            if name == "V" and (named := _NAME.search(text)):
                self.texts.part_names[self.staff] = (named[1] or named[2] or "").replace("\\n", " ")
            before = self.transposition
            self.transposition = before.instructed(text) if name == "I" else before.after(text)
            if name == "K":
                self.signature = parse_signature(text, self.signature)
            fifths, _, key = self.signature
            moved = self.transposition.fifths_from(fifths)
            self.marks.key_fifths[self.now] = fifths + moved
            if key and not self.notes:
                self.key = Key(key.tonic_fifths + moved, key.minor)

    def _read_lyrics(self, line: str) -> None:
        """A line goes with the notes since the last one, so a further verse finds none."""
        onsets = sorted(set(self.notes[self.unsung + ONSET :: len(FIELDS)]), reverse=True)
        self.unsung, sung = len(self.notes), -1.0
        for sign in _SYLLABLE.finditer(line):
            if sign[0] == "|":
                bar = bisect(self.bar_starts, sung)
                while onsets and bisect(self.bar_starts, onsets[-1]) == bar:
                    onsets.pop()
            elif not onsets:
                break
            else:
                sung = onsets.pop()
                if sign[1]:
                    syllable = sign[1].replace("~", " ").replace("\\-", "-")
                    self.texts.lyrics[sung, self.staff] = syllable

    def _read_barline(self) -> None:
        starts = self.bar_starts
        self.accidentals, self.latest_quarters = {}, 0.0
        if self.bar < len(starts) - 1:  # An overlay of several bars passes one of their lines.
            self.bar += self.now > starts[self.bar]
            self.now = starts[self.bar]
            if self.now < self.reached:
                return
        self.now, self.layer = max(self.now, self.reached), 0
        self.marks.barlines[self.now] = None
        if self.now > starts[-1]:
            starts.append(self.now)
            self.bar += 1

    def _start_overlay(self, signs: str) -> None:
        """Each ``&`` goes back by one barline, to a voice with accidentals of its own."""
        if signs.startswith("("):
            raise InputError("(& is not standard ABC; overlay whole bars, with & in each")
        in_bar = self.layer > 0 or self.now > self.bar_starts[self.bar]
        self.reached = max(self.now, self.reached)
        self.bar = max(self.bar + in_bar - len(signs), 0)
        self.now, self.layer = self.bar_starts[self.bar], self.layer + 1
        self.accidentals, self.latest_quarters = {}, 0.0
        check_limit(self.layer + 1, MAX_VOICES, "voices")

    def _rest_for(self, bars: int) -> None:
        check_limit(len(self.bar_starts) + bars, MAX_BARS, "bars")
        self.heads, self.fermata = [], False
        for _ in range(bars):
            self.now += self.metre.quarters
            self._read_barline()

    def _start_tuplet(self, notes: int, time: int = 0, count: int = 0) -> None:
        compound = self.metre.beats % 3 == 0 and self.metre.beats > 3
        time = time or _TUPLET_TIMES.get(notes, 3 if compound else 2)
        inner = (time / notes, count or notes)
        # One that outlasts the tuplet before it is not nested: that one lacked a note.
        outer = [one for one in self.tuplets[-3:] if one[1] >= inner[1]]
        self.tuplets = [*outer, inner]

    def _read_chord(self, text: str) -> None:
        """A chord is as long as its first note."""
        inside, _, length = text.rpartition("]")
        tokens = list(symbols(inside))
        self.fermata |= any(kind == "fermata" for kind, _ in tokens)
        notes = [_parse_note(note) for kind, note in tokens if kind == "note"]
        if units := next((units for place, _, units in notes if place and units), 0.0):
            self._read_event(tokens, units * _parse_note(length)[2])

    def _read_event(self, tokens: list[Token], units: float) -> None:
        quarters = units * self.unit
        if self.tuplets:
            quarters *= prod(scale for scale, _ in self.tuplets)
            self.tuplets = [(scale, left - 1) for scale, left in self.tuplets if left > 1]
        if self.broken and self.latest_quarters:
            given = (1 - 0.5 ** len(self.broken)) * (1 if ">" in self.broken else -1)
            for index, _, _ in self.heads:
                self.notes[index + DURATION] = checked_quarters(self.latest_quarters * (1 + given))
            self.now += self.latest_quarters * given
            quarters *= 1 - given
        self.latest_quarters, self.broken, self.heads = checked_quarters(quarters), "", []
        tied = self.tied.pop(self.layer, {})
        for kind, text in tokens:
            if kind == "note" and quarters and not self.transposition.drums:
                self._add_note(text, quarters, tied)
            elif kind == "tie":
                self._tie(self.heads[-1:])
        self.now += quarters
        self.fermata = False

    def _add_note(self, text: str, quarters: float, tied: dict[Place, int]) -> None:
        """An accidental holds to the barline as far as it propagates, and over it under a tie."""
        place, sharps, _ = _parse_note(text)
        if not place:
            return
        letter, octave = place
        reach = place if self.propagation == "octave" else letter
        if sharps is None:
            sharps = tied.get(place, self.accidentals.get(reach, self.signature.sharps[letter]))
        elif self.propagation != "not":
            self.accidentals[reach] = sharps
        shift = self.transposition
        octave += shift.clef_octaves + shift.octaves
        pitch, spelling = pitch_and_spelling(letter, sharps, octave)
        if shift.semitones:
            pitch = transposed(pitch, shift.semitones)
            spelling += shift.fifths_from(self.signature.fifths)
        self.heads.append((len(self.notes), place, sharps))
        self.notes += (self.now, self.staff * MAX_VOICES + self.layer, self.staff, quarters)
        self.notes += (pitch, spelling, FERMATA * self.fermata)
        check_limit(len(self.notes) / len(FIELDS), MAX_NOTES, "notes")

    def _tie(self, heads: list[tuple[int, Place, int]]) -> None:
        for index, place, sharps in heads:
            self.notes[index + MARKS] = int(self.notes[index + MARKS]) | TIE_START
            self.tied.setdefault(self.layer, {})[place] = sharps
