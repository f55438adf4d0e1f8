"""An ABC tune book to its tunes, and a tune to the fields and symbols of each voice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from stilema.errors import InputError
from stilema.formats.abc.fields import ACCIDENTAL, QUOTED, TYPED_SIGNS, parse_metre
from stilema.formats.limits import MAX_VOICES, check_limit

# A field's letter, or the name of a group in `_SYMBOL`; and its text.
Token = tuple[str, str]

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|\\.|[^%])*+")
_DIRECTIVE = re.compile(r"^\s*%%(?=propagate-accidentals|sound\b|shift\b)")
# Prose, PostScript and the like.
_BLOCK = re.compile(r"\s*(?:%%|I:)\s*(begin|end)(text|ps|svg|ml|js)\b")
# What a word processor makes of quotation marks and octave marks.
_PLAIN_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_LENGTH = r"[0-9]*/*[0-9]*"
_TEXT = rf"{QUOTED}|![^!|\s]*!"
_SYMBOL = re.compile(
    rf"""(?P<note>(?:{ACCIDENTAL}?[A-Ga-g][,']*|[zx]){_LENGTH})
    |(?P<typed_sign>[{"".join(TYPED_SIGNS)}])
    |(?P<fermata>H|[!+](?:inverted)?fermata[!+])
    |{_TEXT}|\+[^+|\s]*\+|\{{[^{{}}|]*\}}|\[[0-9][0-9,-]*
    |(?P<bar>\[?[:|]*(?:\||::)[:|\]]*(?:[0-9][0-9,-]*)?)
    |\[(?P<field>[A-Za-z]:(?:{QUOTED}|[^\[\]"])*+)\]
    |\[(?P<chord>(?:{_TEXT}|[^\[\]|])*+\]{_LENGTH})
    |(?P<bars_rest>[ZX][0-9]{{0,9}})
    |(?P<overlay>\(?&+)
    # A tuplet mark that is typed twice counts once.
    |\((?P<tuplet>[1-9][0-9]{{0,3}}(?::[0-9]{{0,4}}){{0,2}})(?:\((?P=tuplet)(?![0-9:]))?
    |(?P<broken>>+|<+)
    |(?P<tie>-)""",
    re.VERBOSE,
)


class WrittenTune(NamedTuple):
    """One tune of a book: the text of its ``X:`` field, and its lines without comments."""

    number: str
    lines: list[str]

    @property
    def title(self) -> str:
        return next((line[2:].strip() for line in self.lines if line.startswith("T:")), "")


def split_tunes(text: str) -> list[WrittenTune]:
    """Each tune, after what the head of the book sets for all."""
    shared: list[str] = []
    tunes: list[WrittenTune] = []
    lines = shared
    in_body = False
    for whole_line in _outside_blocks(text.splitlines()):
        line = _DIRECTIVE.sub("I:", whole_line)
        line = (_BEFORE_COMMENT.findall(line)[0] if "%" in line else line).strip()
        if line.startswith("X:"):
            lines = [field for field in shared if field.startswith(("M:", "L:", "I:"))]
            in_body = False
            tunes.append(WrittenTune(line[2:].strip(), lines))
        elif line:
            lines.append(line)
            in_body = in_body or (tunes != [] and not _FIELD.match(line) and "|" in line)
        elif in_body and not whole_line.strip() and not lines[-1].startswith(("V:", "P:", "K:")):
            lines.append("")
    if not tunes and any(line.startswith("K:") for line in shared):
        return [WrittenTune("1", shared)]
    return tunes


def _outside_blocks(lines: list[str]) -> Iterator[str]:
    """A block that is never closed ends with its tune."""
    limits = [_BLOCK.match(line) for line in lines]
    last_end = max((row for row, m in enumerate(limits) if m and m[1] == "end"), default=0)
    inside = False
    for row, (line, limit) in enumerate(zip(lines, limits, strict=True)):
        if limit:
            inside = limit[1] == "begin"
        elif not inside or (row > last_end and line.startswith("X:")):
            inside = False
            yield line


def split_voices(tune: WrittenTune) -> dict[str, Iterator[Token]]:
    """What each voice reads, by its id: from the fields that hold for all to its own last note."""
    tokens = _tokens(tune.lines)
    header: list[Token] = []
    voices: dict[str, list[Token]] = {}
    for kind, text in tokens:
        if kind == "V":
            _enter_voice(voices, text)
        elif kind in ("K", "L", "M", "I"):
            header.append((kind, text))
        if kind == "K":
            break
    metre = parse_metre(dict(header).get("M", ""))
    header.insert(0, ("L", "1/16" if metre and metre.quarters < 3 else "1/8"))
    voice = next(iter(voices.values()), None)
    begun = False
    for kind, text in tokens:
        begun = begun or len(kind) > 1
        if kind == "V":
            voice = _enter_voice(voices, text)
        elif not begun and (voice is None or kind == "I"):
            header.append((kind, text))
        elif voice is None:
            voice = voices[""] = [(kind, text)]
        else:
            voice.append((kind, text))
    return {name: chain(header, voice) for name, voice in voices.items()}


def symbols(music: str) -> Iterator[Token]:
    """Without decorations, annotations, slurs and grace notes, which change no note."""
    if '"' not in music and not music.isascii():
        music = music.translate(_PLAIN_QUOTES)
    for symbol in _SYMBOL.finditer(music):
        if (kind := symbol.lastgroup) == "field":
            yield symbol[kind][0], symbol[kind][2:].strip()
        elif kind == "typed_sign":
            sign = symbol[kind]
            raise InputError(f"{sign} is not ABC; write {TYPED_SIGNS[sign]} before the note")
        elif kind:
            yield kind, symbol[kind]


def _enter_voice(voices: dict[str, list[Token]], field: str) -> list[Token]:
    name = (field.split() or [""])[0]
    voice = voices.setdefault(name, [])
    check_limit(len(voices), MAX_VOICES, "voices")
    voice.append(("V", field.removeprefix(name)))
    return voice


def _tokens(lines: list[str]) -> Iterator[Token]:
    """Prose after an empty line is passed over."""
    after_gap = False
    for line in lines:
        after_gap = after_gap or not line
        if field := _FIELD.match(line):
            yield field[1], field[2].strip()
        elif not after_gap or "|" in line:
            yield from symbols(line)
