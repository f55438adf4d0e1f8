"""The meaning of single ``**kern`` tokens, cached because a corpus has few distinct ones."""

from __future__ import annotations

import html
import re
import unicodedata
from functools import lru_cache

from stilema.errors import InputError
from stilema.formats.notation.bars import Metre, checked_metre
from stilema.formats.notation.written import (
    FERMATA,
    TIE_START,
    TIE_STOP,
    checked_quarters,
    dotted,
    pitch_and_spelling,
)
from stilema.music.key import Key

Note = tuple[float, int, int, int]  # Duration, pitch, spelling and marks.

_RECIPROCAL = r"([0-9]{1,9})(?:%([0-9]{1,9}))?"
_DURATION = re.compile(_RECIPROCAL)
_PITCH = re.compile(r"([a-gA-G])\1*")
_METRE = re.compile(rf"\*M([0-9]{{1,4}}(?:\+[0-9]{{1,4}})*)/{_RECIPROCAL}")
_KEY = re.compile(r"\*([a-gA-G])([#-]?):([a-z]{3})?")
_BAR_NUMBER = re.compile(r"[0-9]{1,9}")
# Stems, beams, slurs, articulations and layout, which editions leave beside a note or on a null.
_STRAY_MARKS = "./\\LJKk(){}&'`~^\"<>y"
_LONGEST_TOKEN = 1000
_MINOR_MODES = ("dor", "phr", "aeo", "loc")


@lru_cache(maxsize=1 << 16)
def parse_event(token: str) -> tuple[float, tuple[Note, ...]]:
    """How long a note, chord or rest holds its spine, and its notes. Grace notes take no time."""
    if len(token) > _LONGEST_TOKEN:
        raise InputError(f"{token[:20]!r}... is too long for a chord; separate fields by tabs")
    notes = []
    held = 0.0
    grace = False
    # Decomposing finds the letter in a note typed with an accent by mistake.
    for place, part in enumerate(unicodedata.normalize("NFD", token).split()):
        duration, letters = _DURATION.search(part), _PITCH.search(part)
        # A chord's later notes need not repeat the rhythm of its first.
        grace = "q" in part or "Q" in part or (grace and not duration)
        if grace or not part.strip(_STRAY_MARKS):
            continue
        if not (duration or letters or "r" in part):
            if place:  # Signs that were typed after a space.
                continue
            raise InputError(f"{token[:20]!r} is not a note or a rest; correct it")
        if duration:
            quarters = dotted(4 * _whole_notes(*duration.groups()), part.count("."))
        else:
            quarters = held or 1.0  # Chant is written without rhythm.
        held = held or quarters
        checked_quarters(quarters)
        # R before the letters marks an unpitched note; after them, an ornament's closing turn.
        if letters and "r" not in part and "R" not in part[: letters.start()]:
            name = letters[0]
            octave = 3 + len(name) if name.islower() else 4 - len(name)
            sharps = part.count("#") - part.count("-")
            marks = (
                TIE_START * ("[" in part or "_" in part)
                + TIE_STOP * ("]" in part or "_" in part)
                + FERMATA * (";" in part)
            )
            notes.append((quarters, *pitch_and_spelling(name[0].upper(), sharps, octave), marks))
    return held, tuple(notes)


def _whole_notes(divisor: str, multiplier: str | None) -> float:
    """0 is a breve, 00 a long, and 3%2 two thirds of a whole note."""
    return (1 / int(divisor) if int(divisor) else 2 ** len(divisor)) * (int(multiplier or 1) or 1)


@lru_cache(maxsize=1 << 12)
def parse_bar_number(token: str) -> int | None:
    number = _BAR_NUMBER.search(token)
    return int(number[0]) if number else None


@lru_cache(maxsize=1 << 10)
def parse_metre(token: str) -> Metre | None:
    if not (match := _METRE.match(token)):
        return None
    return checked_metre(sum(map(int, match[1].split("+"))), 1 / _whole_notes(match[2], match[3]))


@lru_cache(maxsize=1 << 14)
def parse_syllable(token: str) -> str:
    """Without the hyphen that leads into it. The signs of a melisma are no syllable."""
    return plain_text(token).strip(" |_%").lstrip("-")


def plain_text(text: str) -> str:
    return html.unescape(re.sub(r"</?\w+>", "", text))


def parse_key(token: str) -> Key | None:
    """``*G:`` or ``*g:``. A church mode, as in ``*G:dor``, is major or minor by its third."""
    if not (match := _KEY.fullmatch(token)):
        return None
    letter, accidental, mode = match.groups()
    key = Key.parse(letter + accidental.replace("-", "b"))
    return key._replace(minor=mode in _MINOR_MODES) if mode else key
