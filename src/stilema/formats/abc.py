"""ABC tune books to scores, from music21's tokens: building its Streams takes ten times as long."""

from __future__ import annotations

import logging
import re
from typing import Any

from music21 import abcFormat

from stilema.errors import InputError
from stilema.formats.abc_text import (
    BARS_REST_MARK,
    FERMATA_MARK,
    OVERLAY_MARK,
    Tune,
    plain_voices,
    split_tunes,
)
from stilema.formats.bars import COMMON_TIME, BarMarks, checked_metre
from stilema.formats.limits import MAX_BARS, MAX_VOICES, check_limit
from stilema.formats.streams import blaming_music21
from stilema.formats.text import decode
from stilema.formats.written import (
    FERMATA,
    TIE_START,
    build_score,
    checked_quarters,
    pitch_and_spelling,
    sharps_in_key,
)
from stilema.music.key import Key
from stilema.music.score import TOLERANCE_QUARTERS, Score

_PITCH = re.compile(r"([_^=]*)([A-Ga-g])([,']*)[0-9/]*$")
# How far a mode's tonic lies above its signature on the line of fifths; from 2 on, it is minor.
_TONICS = {"lydian": -1, "major": 0, "mixolydian": 1, "dorian": 2}
_TONICS |= {"ionian": 0, "minor": 3, "aeolian": 3, "phrygian": 4}


def read_abc(content: bytes, *, source: object = "ABC file") -> list[Score]:
    """Each tune of a book. One that cannot be read is named in a warning, and the rest go on."""
    scores, failures = [], []
    tunes = split_tunes(text := decode(content))
    for tune in tunes:
        try:
            with blaming_music21():
                scores.append(
                    _read_tune(tune, ends_abruptly=tune is tunes[-1] and text[-1] not in "\r\n")
                )
        except InputError as error:
            failures.append(f"tune X:{tune.number[:20]} {tune.title[:60]!r}: {error}")
    if not scores:
        raise InputError(failures[0] if failures else "there is no tune; begin each with X:1")
    for failure in failures:
        logging.getLogger("stilema").warning("%s: left out %s", source, failure)
    return scores


def _read_tune(tune: Tune, *, ends_abruptly: bool) -> Score:
    texts = plain_voices(tune)
    check_limit(len(texts), MAX_VOICES, "voices")
    voices = [_Voice(text, staff, octaves) for staff, (text, octaves) in enumerate(texts)]
    notes = [number for voice in voices for number in voice.notes]
    if not notes:
        raise InputError("it has no notes after a K: line; complete it")
    if ends_abruptly and any(voice.stops_in_mid_bar for voice in voices):
        raise InputError("the file stops in mid-bar; if it is not cut off, end the tune with |]")
    longest = max(voices, key=lambda voice: voice.now)
    return build_score(
        notes, longest.marks, end_quarters=longest.now, title=tune.title, declared_key=longest.key
    )


class _Voice:
    """Accidentals hold to the barline in every octave, as in ABC 2.1, and over it under a tie."""

    def __init__(self, text: str, staff: int, octaves: int) -> None:
        self.staff, self.octaves = staff, octaves
        self.notes: list[float] = []
        self.marks = BarMarks()
        self.key: Key | None = None
        self.now = self.bar_start = 0.0
        self.layer = 0
        self.metre = COMMON_TIME
        self.signature = sharps_in_key(0)
        self.accidentals: dict[str, int] = {}
        self.tied: dict[tuple[str, int], int] = {}
        handler = abcFormat.ABCHandler()
        handler.process(text)
        for token in handler.tokens:
            if isinstance(token, abcFormat.ABCNote):
                self._read_event(token)
            elif isinstance(token, abcFormat.ABCBar):
                self._start_bar()
            elif isinstance(token, abcFormat.ABCMetadata):
                self._read_field(token)

    @property
    def stops_in_mid_bar(self) -> bool:
        """Whether the last bar is open, and neither full nor the complement of the pickup."""
        barlines = [time for time in self.marks.barlines if time]
        lacking = self.bar_start + self.metre.quarters - self.now
        if not barlines or self.now == self.bar_start or lacking < TOLERANCE_QUARTERS:
            return False
        return abs(lacking - barlines[0]) > TOLERANCE_QUARTERS

    def _start_bar(self) -> None:
        self.marks.barlines[self.now] = None
        self.bar_start, self.layer, self.accidentals = self.now, 0, {}

    def _read_field(self, field: Any) -> None:
        if field.isMeter() and (metre := field.getTimeSignatureParameters()):
            self.metre = self.marks.metres[self.now] = checked_metre(*metre[:2])
        elif field.isKey():
            fifths, mode = field.getKeySignatureParameters()
            self.marks.key_fifths[self.now] = fifths
            self.signature = sharps_in_key(0 if " exp" in field.data else fifths)
            for signs, letter in re.findall(r"(?<!\w)([_^=]{1,2})([A-Ga-g])", field.data):
                self.signature[letter.upper()] = signs.count("^") - signs.count("_")
            if mode in _TONICS and not self.notes:
                self.key = Key(fifths + _TONICS[mode], minor=_TONICS[mode] >= 2)

    def _read_event(self, event: Any) -> None:
        if OVERLAY_MARK in event.chordSymbols:
            self.now, self.layer = self.bar_start, self.layer + 1
        if BARS_REST_MARK in event.chordSymbols:
            count = int(event.src.rpartition("z")[2] or 1)
            check_limit(len(self.marks.barlines) + count, MAX_BARS, "bars")
            for _ in range(count):
                self.now += self.metre.quarters
                self._start_bar()
            return
        scale = float(event.activeTuplet.tupletMultiplier()) if event.activeTuplet else 1.0
        quarters = checked_quarters(float(event.quarterLength) * scale)
        tied, self.tied = self.tied, {}
        for place, head in enumerate(getattr(event, "subTokens", [event])):
            if not quarters or not (written := _PITCH.search(head.src)):
                continue
            signs, name, shifts = written.groups()
            letter = name.upper()
            octave = 4 + name.islower() + shifts.count("'") - shifts.count(",") + self.octaves
            if signs:
                sharps = self.accidentals[letter] = signs.count("^") - signs.count("_")
            else:
                in_bar = self.accidentals.get(letter, self.signature[letter])
                sharps = tied.get((letter, octave), in_bar)
            marks = FERMATA * (FERMATA_MARK in event.chordSymbols)
            if event.tie in ("start", "continue") or f'"-{place}"' in event.chordSymbols:
                marks |= TIE_START
                self.tied[letter, octave] = sharps
            self.notes += (self.now, self.staff * MAX_VOICES + self.layer, self.staff, quarters)
            self.notes += (*pitch_and_spelling(letter, sharps, octave), marks)
        self.now += quarters
