"""The meaning of the ABC fields that bear on the notes: ``K:``, ``V:``, ``M:`` and ``L:``."""

from __future__ import annotations

import re
from typing import NamedTuple

from stilema.errors import InputError
from stilema.formats.bars import COMMON_TIME, Metre, checked_metre
from stilema.formats.written import sharps_in_key
from stilema.music.key import Key

# How far a mode's tonic lies above its signature on the line of fifths; from 2 on, it is minor.
_TONICS = {"lyd": -1, "": 0, "maj": 0, "ion": 0, "mix": 1, "dor": 2}
_TONICS |= {"m": 3, "min": 3, "aeo": 3, "phr": 4, "loc": 5}
_GERMAN_KEYS = {"H": "B", "Es": "Eb", "As": "Ab", "Des": "Db", "Fis": "F#"}
_WITHOUT_TONIC = {"": 0, "none": 0, "HP": 0, "Hp": 2}
_SETTING = re.compile(
    r"""(?<!\S)(?:(?P<name>transpose|octave|t)\s*=\s*(?P<amount>[+-]?[0-9]{1,3})\S*
    |(?P<clef>clef\s*=\s*\S+|(?:treble|bass|alto|tenor|perc)[1-5]?(?:[-+^_][0-9]+)?|[+-]8(?:v[ab])?)
    |[a-z]+=(?:"[^"]*"|\S*)|"[^"]*")(?!\S)""",
    re.VERBOSE,
)
_CLEF_OCTAVES = {"+8": 1, "-8": -1, "+15": 2, "-15": -2}


class Signature(NamedTuple):
    """What a ``K:`` field does to each letter, and the key if it names one."""

    fifths: int
    sharps: dict[str, int]
    key: Key | None = None


class Transposition(NamedTuple):
    """How a voice sounds against its letters. Each setting holds until it is given again."""

    clef_octaves: int = 0
    octaves: int = 0
    semitones: int = 0
    drums: bool = False

    def after(self, field: str) -> Transposition:
        for setting in _SETTING.finditer(field):
            if clef := setting["clef"]:
                octaves = sum(n for mark, n in _CLEF_OCTAVES.items() if mark in clef)
                self = self._replace(clef_octaves=octaves, drums="perc" in clef)
            elif setting["name"] == "octave":
                self = self._replace(octaves=int(setting["amount"]))
            elif setting["name"]:
                self = self._replace(semitones=int(setting["amount"]))
        return self

    def fifths_from(self, signature: int) -> int:
        """The move on the line of fifths that leads to a key of six sharps or flats at most."""
        fifths = (self.semitones * 7 + 5) % 12 - 5
        sounding = signature + fifths
        return fifths and fifths - 12 * (sounding > 6) + 12 * (sounding < -6)


def parse_signature(field: str, before: Signature) -> Signature:
    """A field that gives only a clef or a transposition leaves the signature as it was."""
    text = _SETTING.sub("", field).strip()
    if field and not text:
        return before
    name = (text.split() or [""])[0]
    key = None
    if name in _WITHOUT_TONIC:
        fifths = _WITHOUT_TONIC[name]
    elif found := re.match(r"([A-Ga-g][#b]?)\s*([A-Za-z]{0,3})", _GERMAN_KEYS.get(name, text)):
        tonic, mode = Key.parse(found[1]).tonic_fifths, found[2].lower()
        fifths = tonic - _TONICS.get(mode, 0)
        key = Key(tonic, minor=_TONICS[mode] >= 2) if mode in _TONICS else None
    else:
        raise InputError(f"K:{field[:20]} is not a key; write it like K:G or K:F#m")
    sharps = sharps_in_key(0 if "exp" in text.lower() else fifths)
    for signs, letter in re.findall(r"([_^=]{1,2})([A-Ga-g])", text):
        sharps[letter.upper()] = signs.count("^") - signs.count("_")
    return Signature(fifths, sharps, key)


def parse_metre(field: str) -> Metre | None:
    """None for free metre."""
    if fraction := re.match(r"\(?([0-9+ ]{1,40})\)?\s*/\s*([0-9]{1,9})", field):
        return checked_metre(sum(map(int, re.findall("[0-9]+", fraction[1]))), int(fraction[2]))
    return {"C": COMMON_TIME, "C|": Metre(2, 2)}.get(field)


def parse_unit(field: str) -> float:
    """The quarters of a note without a length."""
    if not (found := re.fullmatch(r"([1-9][0-9]{0,3})(?:\s*/\s*([1-9][0-9]{0,3}))?", field)):
        raise InputError(f"L:{field[:20]} is not a note length; write it like L:1/8")
    return 4 * int(found[1]) / int(found[2] or 1)
