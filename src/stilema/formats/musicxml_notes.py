"""The meaning of single MusicXML notes.

Building and walking the notes' elements would be most of the cost of reading. But a corpus has few
distinct notes, so they are lifted out of the text, and each is parsed once.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from stilema.errors import InputError
from stilema.formats.note_values import QUARTERS_BY_TYPE
from stilema.formats.written import FERMATA, TIE_MARKS, pitch_and_spelling
from stilema.formats.xml_document import Element, child_texts, parse_fragment


def _elements(names: str) -> re.Pattern[str]:
    """Matches one of these whole, in linear time. None of them can hold another of its name."""
    # The group is atomic since Python before 3.11.5 mismatches one that repeats possessively.
    # Its bound, far above any real element, limits the matcher's memory.
    content = r"(?>(?:[^<]*+<(?!/?\1[\s>])){0,500})[^<]*+"
    return re.compile(rf"<({names})(?=[\s/>])[^<>]*+(?:(?<=/)>|>{content}</\1\s*>)\s*")


_NOTE_START = re.compile(r"<note(?:\s[^<>]*+)?(?<!/)>")
_PITCH = _elements("pitch")
_UNHEARD = _elements(
    "stem|beam|lyric|accidental|notehead|notehead-text|slur|tuplet|articulations|ornaments|"
    "technical|dynamics|arpeggiate|instrument"
)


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


def lift_notes(document: str) -> tuple[str, list[str]]:
    """The document with every note emptied, and what each held."""
    opening, *commented = document.split("<!--")
    comments = [piece.partition("-->") for piece in commented]
    if not all(end for _, end, _ in comments):
        raise InputError("an XML comment is not closed, or the file is cut off; correct it")
    opening, *pieces = _NOTE_START.split("".join([opening, *[after for _, _, after in comments]]))
    cuts = [piece.rpartition("</note") for piece in pieces]
    frame = "<note></note".join([opening, *[after for _, _, after in cuts]])
    return frame, [held for held, _, _ in cuts]


@lru_cache(maxsize=1 << 13)
def parse_note(text: str) -> tuple[Any, ...] | None:
    """The fields of a `Note`, ending in its written pitch and spelling if it sounds.

    A grace note gives None. Pitches, rhythms and layout combine freely, so they are taken apart.
    """
    pitch = _PITCH.search(text)
    note = _unpitched(_UNHEARD.sub("", text.replace(pitch[0], "", 1) if pitch else text))
    return note and (*note[:-1], _key(pitch[0]) if pitch and note.sounds else None)


@lru_cache(maxsize=1 << 12)
def _unpitched(text: str) -> Note | None:
    note = parse_fragment(f"<note>{text}</note>")
    fields = {child.tag: child for child in note}
    if next(note.iterdescendants("note", "pitch"), None) is not None:
        raise InputError("a <note> holds another note or a second pitch; correct it")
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
    texts = child_texts(parse_fragment(pitch))
    step = texts.get("step", "").strip().upper()
    if len(step) != 1 or step not in "ABCDEFG":
        raise InputError("a <pitch> needs a step from A to G; correct it")
    alter, octave = parse_number(texts.get("alter") or "0"), parse_number(texts.get("octave"))
    return pitch_and_spelling(step, round(alter), round(octave))
