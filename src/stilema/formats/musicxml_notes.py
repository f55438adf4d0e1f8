"""What each MusicXML measure holds, and the meaning of single notes."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from stilema.errors import InputError
from stilema.formats.note_values import QUARTERS_BY_TYPE
from stilema.formats.written import FERMATA, TIE_MARKS, pitch_and_spelling
from stilema.formats.xml_document import Element

# Beside the marks of `written`: a tie that may hang from its note and lead to no other.
LOOSE_TIE = 8

# The texts of an element's descendants by their tags, with its own "tag", its "marks" and its
# number of "dots". Attributes are few, and are kept whole as the "element".
Fields = dict[str, Any]

_TEXTS = {
    *("alter", "octave", "duration", "voice", "staff", "type", "notehead"),
    *("chord", "grace", "cue", "actual-notes", "normal-notes"),
}
_TIMED = {"note", "backup", "forward"}
# These have a duration, voice or staff of their own, which is not the last note's.
_UNREAD = {"direction", "harmony", "figured-bass"}
_MARKS = {"tie", "tied", "fermata"}
_TAGS = (
    *_TEXTS,
    *_TIMED,
    *_UNREAD,
    *_MARKS,
    "step",
    "rest",
    "dot",
    "attributes",
    "measure",
    "part",
)


def contents_by_parent(root: Element) -> dict[Element, list[Fields]]:
    """The notes, moves and attributes that follow the start of each measure and each part.

    One filtered pass over the tree is faster than visiting each note's children.
    """
    contents: list[Fields] = []
    found = {root: contents}
    fields: Fields = {}
    for element in root.iter(*_TAGS):
        tag = element.tag
        if tag in _TEXTS:
            fields[tag] = element.text
        elif tag in _TIMED:
            contents.append(fields := {"tag": tag})
        elif tag == "step":
            if tag in fields:
                raise InputError(f"line {element.sourceline}: a note has a second pitch; remove it")
            fields[tag] = element.text
        elif tag in _MARKS:
            _add_mark(fields, tag, element.get("type"))
        elif tag == "rest":
            fields[tag] = element.get("measure")
        elif tag == "dot":
            fields["dots"] = fields.get("dots", 0) + 1
        elif tag == "attributes":
            contents.append(fields := {"tag": tag, "element": element})
        else:
            fields = {}
            if tag not in _UNREAD:
                contents = found[element] = []
    return found


def _add_mark(fields: Fields, tag: str, kind: str) -> None:
    mark = FERMATA if tag == "fermata" else TIE_MARKS.get(kind, 0)
    if kind in ("let-ring", "continue") or (kind == "stop" and fields.get(tag) == "start"):
        mark |= LOOSE_TIE
    fields[tag], fields["marks"] = kind, fields.get("marks", 0) | mark


def sounding_key(note: Fields) -> tuple[int, int] | None:
    """Written pitch and spelling. Rests, drums, cues and slashes only take time."""
    if "cue" in note or ("step" not in note and "octave" not in note):
        return None
    if "notehead" in note and (note["notehead"] or "").strip() == "slash":
        return None
    return _key(note.get("step"), note.get("alter"), note.get("octave"))


def tuplet_quarters(note: Fields) -> float:
    """The length that a tuplet note's type, dots and ratio give it; 0 without a type."""
    plain = QUARTERS_BY_TYPE.get(note.get("type", ""), 0) * (2 - 0.5 ** note.get("dots", 0))
    actual = parse_number(note["actual-notes"]) or 1
    return plain * parse_number(note.get("normal-notes", "1")) / actual


@lru_cache(maxsize=1 << 12)
def parse_number(text: str | None) -> float:
    try:
        if abs(number := float(text or "")) < 1e12:
            return number
    except ValueError:
        pass
    raise InputError(f"{(text or '')[:20]!r} stands where a number belongs; correct it")


@lru_cache(maxsize=1 << 10)
def _key(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """Microtones go to the nearest key."""
    step = (step or "").strip().upper()
    if len(step) != 1 or step not in "ABCDEFG":
        raise InputError("a <pitch> needs a step from A to G; correct it")
    return pitch_and_spelling(step, round(parse_number(alter or "0")), round(parse_number(octave)))
