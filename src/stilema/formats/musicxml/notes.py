"""What each MusicXML measure holds, and the meaning of single notes."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from stilema.errors import InputError
from stilema.formats.musicxml.note_values import QUARTERS_BY_TYPE
from stilema.formats.notation.written import FERMATA, TIE_MARKS, dotted, pitch_and_spelling
from stilema.formats.notation.xml_document import Element, child_texts

# Beside the marks of `written`: a tie that may hang from its note and lead to no other.
LOOSE_TIE = 8

# The texts of an element's descendants by their tags, with its own "tag" and its "marks". What is
# seldom looked into is kept as an element: "attributes", "rest", "time-modification", "lyric".
Fields = dict[str, Any]

_TEXTS = {"alter", "octave", "duration", "voice", "staff", "chord", "grace", "cue"}
_KEPT = {"rest", "time-modification"}
_TIMED = {"note", "backup", "forward"}
# These have a duration, voice, staff or fermata of their own, which is not the last note's.
_UNREAD = {"direction", "harmony", "figured-bass", "barline"}
_MARKS = {"tie", "tied", "fermata"}
_LATER_VERSES = tuple("23456789")
_OTHERS = {"step", "notehead", "lyric", "attributes", "measure", "part"}
_TAGS = (*_TEXTS, *_KEPT, *_TIMED, *_UNREAD, *_MARKS, *_OTHERS)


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
        elif tag in _KEPT:
            fields[tag] = element
        elif tag == "lyric":
            fields.setdefault(tag, element)
        elif tag == "notehead":
            if (element.text or "").strip() == "slash":
                fields["cue"] = None  # Like a cue, it takes its time and is not played.
        elif tag == "attributes":
            contents.append(fields := {"tag": tag, tag: element})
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


def drawn_quarters(child: Element) -> float:
    """The length that the type and dots of this child's note give it; 0 without a type."""
    plain, dots = 0.0, 0
    for sign in child.getparent():
        if (tag := sign.tag) == "type":
            plain = QUARTERS_BY_TYPE.get(sign.text, 0)
        dots += tag == "dot"
    return dotted(plain, dots)


def tuplet_quarters(modification: Element) -> float:
    ratio = child_texts(modification)
    actual = parse_number(ratio.get("actual-notes", "1")) or 1
    return drawn_quarters(modification) * parse_number(ratio.get("normal-notes", "1")) / actual


def first_verse(lyric: Element) -> str:
    """The syllable, unless it is of a later verse."""
    text = hyphen = ""
    for child in lyric:
        if (tag := child.tag) == "text":
            text = f"{text} {child.text or ''}".strip()
        elif tag == "syllabic":
            hyphen = "-" if child.text in ("begin", "middle") else ""
    return text + hyphen if text and not lyric.get("number", "").endswith(_LATER_VERSES) else ""


@lru_cache(maxsize=1 << 12)
def parse_number(text: str | None) -> float:
    try:
        if abs(number := float(text or "")) < 1e12:
            return number
    except ValueError:
        pass
    raise InputError(f"{(text or '')[:20]!r} stands where a number belongs; correct it")


@lru_cache(maxsize=1 << 10)
def written_key(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """Pitch and spelling. Microtones go to the nearest key."""
    step = (step or "").strip().upper()
    if len(step) != 1 or step not in "ABCDEFG":
        raise InputError("a <pitch> needs a step from A to G; correct it")
    return pitch_and_spelling(step, round(parse_number(alter or "0")), round(parse_number(octave)))
