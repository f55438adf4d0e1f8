"""The meaning of the ABC fields that bear on the notes: ``K:``, ``V:``, ``M:`` and ``L:``."""

from __future__ import annotations

import re
from typing import NamedTuple

from stilema.errors import InputError
from stilema.formats.notation.bars import COMMON_TIME, Metre, checked_metre
from stilema.formats.notation.written import interval_fifths, pitch_and_spelling, sharps_in_key
from stilema.music.key import Key

# How far a mode's tonic lies above its signature on the line of fifths; from 2 on, it is minor.
_TONICS = {"lyd": -1, "": 0, "maj": 0, "ion": 0, "mix": 1, "dor": 2}
_TONICS |= {"m": 3, "min": 3, "aeo": 3, "phr": 4, "loc": 5}
_GERMAN_KEYS = {"H": "B", "Es": "Eb", "As": "Ab"}
_KEY = re.compile(
    r"""(?P<letter>[A-Ga-g])
    (?:(?P<sharp>\s*[#♯＃]|is|[\s-]*(?i:sharp))|(?P<flat>b|\s*♭|\s+b\b|es|[\s-]*(?i:flat)))?
    \s*(?P<mode>[A-Za-z]{0,3})""",
    re.VERBOSE,
)
# A fraction after the sign makes a microtone.
ACCIDENTAL = r"(?:[_^][0-9]{0,4}/{0,2}[0-9]{0,4}(?![_^=])|[_^=]{1,2})"
QUOTED = r'"(?:\\.|[^"\\]){0,500}+"|"[^"]*"'
_PITCH = r"[_^=]{0,2}[A-Ga-g][,']{0,9}"
_INTERVAL = re.compile(rf"({_PITCH})({_PITCH})[#b]?")
_WITHOUT_TONIC = {"": 0, "none": 0, "HP": 2, "Hp": 2}
_SETTING = re.compile(
    rf"""(?<!\S)(?:(?P<name>transpose|octave|t)\s*=\s*(?P<amount>[+-]?[0-9]{{1,3}})\S*
    |(?P<move>sound|shift)\s*=\s*(?P<interval>\S*)
    |instrument\s*=\s*(?P<instrument>{_PITCH})(?:(?:/|;abc@)(?P<written_for>{_PITCH}))?[#b]?
    |(?P<clef>clef\s*=\s*\S+|(?:treble|bass|alto|tenor|perc)[1-5]?(?:[-+^_][0-9]+)?|[+-]8(?:v[ab])?)
    |[a-z]+=(?:{QUOTED}|\S*)|{QUOTED})(?!\S)""",
    re.VERBOSE,
)
TYPED_SIGNS = {"♭": "_", "♯": "^", "♮": "="}
_CLEF_OCTAVES = {"+8": 1, "-8": -1, "+15": 2, "-15": -2}


class Signature(NamedTuple):
    """A key signature: what a ``K:`` field does to each letter, and the key if it names one."""

    fifths: int
    sharps: dict[str, int]
    key: Key | None = None


class PitchSettings(NamedTuple):
    """The distance of a voice's sound from its letters. A setting holds until given again."""

    clef_octaves: int = 0
    octaves: int = 0
    sound: int = 0
    shift: int = 0
    tune_sound: int = 0
    tune_shift: int = 0
    drums: bool = False

    @property
    def semitones(self) -> int:
        return self.sound + self.shift + self.tune_sound + self.tune_shift

    def after(self, field: str) -> PitchSettings:
        for setting in _SETTING.finditer(field):
            if clef := setting["clef"]:
                octaves = sum(n for mark, n in _CLEF_OCTAVES.items() if mark in clef)
                self = self._replace(clef_octaves=octaves, drums="perc" in clef)
            elif setting["name"] == "octave":
                self = self._replace(octaves=int(setting["amount"]))
            elif setting["name"]:
                self = self._replace(sound=int(setting["amount"]))
            elif setting["instrument"]:
                sounds_as = setting["written_for"] or setting["instrument"]
                self = self._replace(sound=_semitones(f"c{sounds_as}"))
            elif setting["move"] == "sound":
                self = self._replace(sound=_semitones(setting["interval"]))
            elif setting["move"]:
                self = self._replace(shift=_semitones(setting["interval"]))
        return self

    def instructed(self, instruction: str) -> PitchSettings:
        """After an ``I:`` field, whose interval adds to those of ``K:`` and ``V:``."""
        name, interval, *_ = *instruction.split(), "", ""
        if name == "sound":
            return self._replace(tune_sound=_semitones(interval))
        return self._replace(tune_shift=_semitones(interval)) if name == "shift" else self

    def fifths_from(self, signature: int) -> int:
        """The move on the line of fifths that leads to a key of six sharps or flats at most."""
        fifths = interval_fifths(self.semitones)
        sounding = signature + fifths
        return fifths and fifths - 12 * (sounding > 6) + 12 * (sounding < -6)


def parse_sharps(accidental: str) -> int:
    """Microtones go to the nearest key. A fraction's parts are 1 and 2 unless they are given."""
    signs, times, slashes, divisor = re.findall(r"([_^=]*)([0-9]*)(/*)([0-9]*)", accidental)[0]
    sharps = signs.count("^") - signs.count("_")
    if divisor and not int(divisor):
        raise InputError(f"the accidental {accidental} divides by 0; correct it")
    if times or slashes:
        return round(sharps * int(times or 1) / int(divisor or 2 ** max(len(slashes), 1)))
    return sharps


def parse_octave(name: str) -> int:
    """Of a letter and the commas and apostrophes after it."""
    return 4 + name.islower() + name.count("'") - name.count(",")


def _semitones(interval: str) -> int:
    if not (found := _INTERVAL.fullmatch(interval)):
        raise InputError(f"{interval[:20]!r} is not an interval; write two notes, as in shift=CD")
    start, end = (
        pitch_and_spelling(note.strip("_^=,'").upper(), parse_sharps(note), parse_octave(note))[0]
        for note in found.groups()
    )
    return end - start


def parse_signature(field: str, before: Signature) -> Signature:
    """A field that gives only a clef or a transposition leaves the signature as it was."""
    text = _SETTING.sub("", field).strip()
    text = re.sub(r"(?<=\s)[♭♯♮](?=[A-Ga-g]\b)", lambda sign: TYPED_SIGNS[sign[0]], text)
    if field and not text:
        return before
    name = (text.split() or [""])[0]
    key = None
    if name in _WITHOUT_TONIC:
        fifths = _WITHOUT_TONIC[name]
    elif found := _KEY.match(_GERMAN_KEYS.get(name, text)):
        sign = "#" if found["sharp"] else "b" if found["flat"] else ""
        tonic, mode = Key.parse(found["letter"] + sign).tonic_fifths, found["mode"].lower()
        fifths = tonic - _TONICS.get(mode, 0)
        key = Key(tonic, minor=_TONICS[mode] >= 2) if mode in _TONICS else None
    else:
        raise InputError(f"K:{field[:20]} is not a key; write it like K:G or K:F#m")
    sharps = sharps_in_key(0 if "exp" in text.lower() else fifths)
    for signs, letter in re.findall(rf"({ACCIDENTAL})([A-Ga-g])", text):
        sharps[letter.upper()] = parse_sharps(signs)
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
