"""The meaning of single MusicXML notes.

Walking a note's elements is most of the cost of reading. Without their layout and lyrics a corpus
has few distinct notes, so each is parsed once and then known by its text.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

from stilema.errors import InputError
from stilema.formats.note_values import QUARTERS_BY_TYPE
from stilema.formats.written import FERMATA, TIE_MARKS, pitch_and_spelling
from stilema.formats.xml_document import Element

_UNHEARD = (
    *("stem", "beam", "lyric", "accidental", "notehead", "notehead-text", "slur", "tuplet"),
    *("articulations", "ornaments", "technical", "dynamics", "arpeggiate", "instrument"),
    *("direction", "print", "harmony", "figured-bass", "barline"),
)
# The whole document has been checked; a note alone may lack a namespace declared above it.
_NOTE_PARSER = etree.XMLParser(recover=True, resolve_entities=False)
_PITCH = re.compile(r"<pitch\b(?:[^>]*/>|.*</pitch>)", re.DOTALL)
_COUNT_NOTES = etree.XPath("count(measure/note)")


class Note(NamedTuple):
    """All but the pitch. A cue note takes its time, but is not played."""

    divisions: float
    tuplet_quarters: float
    in_chord: bool
    voice: str
    staff: float
    marks: int
    fills_bar: bool
    sounds: bool


def note_texts(part: Element) -> list[str]:
    """What each note of a part holds, in order. The part loses all that cannot be heard."""
    etree.strip_elements(part, *_UNHEARD)
    pieces = etree.tostring(part, encoding="unicode").split("</note>")[:-1]
    if len(pieces) != _COUNT_NOTES(part):
        raise InputError(
            f"line {part.sourceline}: a <note> of this part is empty or misplaced; correct it"
        )
    return [piece.rpartition("<note")[2].partition(">")[2] for piece in pieces]


@lru_cache(maxsize=1 << 15)
def parse_note(text: str) -> tuple[Any, ...] | None:
    """The fields of a `Note`, ending in its written pitch and spelling if it sounds.

    A grace note gives None. Pitches recur with many rhythms, so the two are remembered apart.
    """
    pitch = _PITCH.search(text)
    note = _unpitched(text.replace(pitch[0], "") if pitch else text)
    return note and (*note[:-1], _key(pitch[0]) if pitch and note.sounds else None)


@lru_cache(maxsize=1 << 12)
def _unpitched(text: str) -> Note | None:
    note = etree.fromstring(f"<note>{text}</note>", _NOTE_PARSER)
    fields = {child.tag: child for child in note}
    if "grace" in fields:
        return None
    if "duration" not in fields:
        raise InputError("a note has no <duration>; export the score again")
    divisions = parse_number(fields["duration"].text)
    marks = 0
    for sign in note.iter("tie", "tied", "fermata"):
        marks |= FERMATA if sign.tag == "fermata" else TIE_MARKS.get(sign.get("type"), 0)
    return Note(
        divisions,
        _tuplet_quarters(note) if "time-modification" in fields else 0.0,
        "chord" in fields,
        (fields["voice"].text or "1").strip() if "voice" in fields else "1",
        parse_number(fields["staff"].text) if "staff" in fields else 1.0,
        marks,
        "rest" in fields and fields["rest"].get("measure") == "yes",
        "cue" not in fields and divisions != 0,
    )


@lru_cache(maxsize=1 << 12)
def parse_number(text: str | None) -> float:
    try:
        if abs(number := float(text or "")) < 1e12:
            return number
    except ValueError:
        pass
    raise InputError(f"{(text or '')[:20]!r} stands where a number belongs; correct it")


def _tuplet_quarters(note: Element) -> float:
    plain = QUARTERS_BY_TYPE.get(note.findtext("type"), 0) * (2 - 0.5 ** len(note.findall("dot")))
    actual = parse_number(note.findtext("time-modification/actual-notes", "1")) or 1
    return plain * parse_number(note.findtext("time-modification/normal-notes", "1")) / actual


@lru_cache(maxsize=1 << 10)
def _key(pitch: str) -> tuple[int, int]:
    """Microtones go to the nearest key."""
    texts = {child.tag: child.text or "" for child in etree.fromstring(pitch, _NOTE_PARSER)}
    step = texts.get("step", "").strip().upper()
    if len(step) != 1 or step not in "ABCDEFG":
        raise InputError("a <pitch> needs a step from A to G; correct it")
    alter, octave = parse_number(texts.get("alter") or "0"), parse_number(texts.get("octave"))
    return pitch_and_spelling(step, round(alter), round(octave))
