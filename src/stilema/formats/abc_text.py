"""An ABC tune book to plain single voices, in the part of ABC that music21 reads rightly.

Left to itself music21 drops notes under a fermata, and misreads inline fields, invisible rests and
voices that take turns. What it has no token for is passed on as a quoted mark before the note.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from stilema.errors import InputError

FERMATA_MARK, OVERLAY_MARK, BARS_REST_MARK = '"H"', '"&"', '"Z"'

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_INLINE_FIELD = re.compile(r'\[([A-Za-z]:[^\[\]"]*(?:"[^"]*"[^\[\]"]*){0,9})\]')
_LENGTH = r"[0-9]*/*[0-9]*"
_NOTE = rf"[_^=]{{0,2}}[A-Ga-g][,']*{_LENGTH}"
_SYMBOL = re.compile(
    rf"""(?P<fermata>H|[!+](?:inverted)?fermata[!+])
    |(?P<ignored>"[^"]*"|![^!|\s]*!|\+[^+|\s]*\+|\{{[^{{}}|]*\}}|\[[0-9][0-9,-]*)
    |(?P<bar>\[?[:|]*(?:\||::)[:|\]]*(?:[0-9][0-9,-]*)?)
    |(?P<chord>\[[^\[\]|]*\]{_LENGTH})
    |(?P<note>{_NOTE}|[zx]{_LENGTH})
    |(?P<bars_rest>[ZX][0-9]*)
    |(?P<overlay>&)
    |(?P<kept>\([2-9](?::[0-9]?){{0,2}}|[<>]+|-)""",
    re.VERBOSE,
)
_GERMAN_KEYS = {"H": "B", "Es": "Eb", "As": "Ab", "Des": "Db", "Fis": "F#"}
_CHORD_NOTE = re.compile(rf"{_NOTE}-?")


class Tune(NamedTuple):
    number: str
    lines: list[str]

    @property
    def title(self) -> str:
        return next((line[2:].strip() for line in self.lines if line.startswith("T:")), "")


def split_tunes(text: str) -> list[Tune]:
    """Each tune, after the metre and note length that the head of the book sets for all."""
    shared: list[str] = []
    tunes: list[Tune] = []
    lines = shared
    in_body = False
    for whole_line in text.splitlines():
        line = whole_line.partition("%")[0].strip()
        if line.startswith("X:"):
            lines, in_body = [field for field in shared if field.startswith(("M:", "L:"))], False
            tunes.append(Tune(line[2:].strip(), lines))
        elif line:
            lines.append(line)
            in_body = in_body or (tunes != [] and not _FIELD.match(line) and "|" in line)
        elif in_body and not whole_line.strip() and not lines[-1].startswith(("V:", "P:", "K:")):
            lines.append("")
    if not tunes and any(line.startswith("K:") for line in shared):
        return [Tune("1", shared)]
    return tunes


def plain_voices(tune: Tune) -> list[tuple[str, int]]:
    """The text of each voice, with the octaves by which it sounds above what is written."""
    header: list[str] = []
    voices: dict[str, list[str]] = {}
    octaves: dict[str, int] = {}
    voice, in_body = "", False
    for name, text in _fields_and_music(tune.lines):
        if name == "V":
            named = (text.split() or [""])[0]
            voices.setdefault(named, [])
            voice = named if in_body or not voice else voice
        if name in ("V", "K") and (shift := _octave_shift(text)) is not None:
            octaves[named if name == "V" else voice if in_body else ""] = shift
        if name in ("K", "L", "M"):
            (voices.setdefault(voice, []) if in_body else header).append(_plain_field(name, text))
            in_body = in_body or name == "K"
        elif not name and in_body:
            voices.setdefault(voice, []).append(_plain_music(text))
    if not any(field.startswith(("L:", "M:")) for field in header):
        header.append("L:1/8")
    return [
        ("\n".join([*header, *lines, " "]), octaves.get(name, octaves.get("", 0)))
        for name, lines in voices.items()
    ]


def _fields_and_music(lines: list[str]) -> Iterator[tuple[str, str]]:
    """(Field name, text) in order; music has no name. Prose after an empty line is passed over."""
    after_gap = False
    for line in lines:
        after_gap = after_gap or not line
        if field := _FIELD.match(line):
            yield field[1], field[2].strip()
        elif not after_gap or "|" in line:
            for place, piece in enumerate(_INLINE_FIELD.split(line)):
                yield (piece[0], piece[2:].strip()) if place % 2 else ("", piece)


def _octave_shift(text: str) -> int | None:
    clef = re.search(r"(?:treble|bass|alto|tenor| )[1-5]?([+-])8", text)
    octave = re.search(r"octave=([+-]?[0-4])", text)
    if not clef and not octave:
        return None
    return (int(clef[1] + "1") if clef else 0) + (int(octave[1]) if octave else 0)


def _plain_field(name: str, text: str) -> str:
    if name == "K":
        text = _GERMAN_KEYS.get(text, text)
        if not text or text.startswith("none"):
            return "K:HP"  # To music21 this is no signature and no key.
        if re.match(r"\w+=|treble|bass|alto|tenor", text):
            return ""
        if not re.match(r"[A-Ga-g]|H[Pp]", text):
            raise InputError(f"K:{text[:20]} is not a key; write it like K:G or K:F#m")
    if name == "M" and (fraction := re.match(r"\(?([0-9+]+)\)?\s*/\s*([0-9]+)", text)):
        return f"M:{sum(int(count or 0) for count in fraction[1].split('+'))}/{fraction[2]}"
    if name == "M" and text not in ("C", "C|"):
        return "M:none"
    return f"{name}:{text}"


def _plain_music(line: str) -> str:
    pieces = []
    for symbol in _SYMBOL.finditer(line):
        kind, text = symbol.lastgroup, symbol[0]
        if kind == "note":
            pieces.append(text.replace("x", "z"))
        elif kind == "bar":
            pieces.append("|")
        elif kind == "chord" and (notes := _CHORD_NOTE.findall(text)):
            # A tie inside a chord becomes a mark that names the note's place in it.
            pieces += [f'"-{place}"' for place, note in enumerate(notes) if note.endswith("-")]
            pieces.append(f"[{''.join(notes).replace('-', '')}]{text.rpartition(']')[2]}")
        elif kind == "bars_rest":
            pieces.append(f"{BARS_REST_MARK}z{text[1:]}")
        elif kind in ("fermata", "overlay"):
            pieces.append(FERMATA_MARK if kind == "fermata" else OVERLAY_MARK)
        elif kind == "kept":
            pieces.append(text)
    return " ".join(pieces)
