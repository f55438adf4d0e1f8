"""What MEI's definitions say of each staff: key, metre, transposition and defaults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from stilema.formats.limits import MAX_VOICES, check_limit
from stilema.formats.mei.markup import fault, number, target
from stilema.formats.notation.bars import Metre, checked_metre, summed_metre
from stilema.formats.notation.written import interval_fifths, key_of_signature, sharps_in_key
from stilema.formats.notation.xml_document import Element
from stilema.music.key import LETTERS_BY_FIFTHS, Key

_SHARPS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1}
_SHARPS |= {"ts": 3, "xs": 3, "sx": 3, "tf": -3, "3qs": 2, "3qf": -2, "1qs": 0, "1qf": 0}
_SYMBOLS = {"common": Metre(4, 4), "cut": Metre(2, 2)}


def sharps_of(accidental: str) -> int:
    """Microtones go to the nearest key; an arrow is dropped."""
    return _SHARPS.get(accidental, _SHARPS.get(accidental[:-1], 0))


@dataclass(frozen=True)
class Staff:
    """A staff as it is defined now. Under a mensuration sign it may lack a metre."""

    name: str = ""
    key_fifths: int = 0
    key_sharps: Mapping[str, int] = field(default_factory=dict)
    tonic_fifths: int | None = None
    mode: str = ""
    metre: Metre | None = None
    mensuration: str = ""
    shift_semitones: int = 0
    shift_fifths: int = 0
    percussion: bool = False
    tablature: bool = False
    # By layer, "" for all, and then the attribute that is left out.
    defaults: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def default(self, layer: str, name: str) -> str | None:
        return self.defaults.get((layer, name)) or self.defaults.get(("", name))

    def declared_key(self) -> Key | None:
        key = key_of_signature(self.key_fifths + self.shift_fifths, self.mode)
        if key and self.tonic_fifths is not None:
            return Key(self.tonic_fifths + self.shift_fifths, key.minor)
        return key


class Staves:
    """Every staff met so far by its @n, from the top of the page down."""

    def __init__(self) -> None:
        self.by_number: dict[str, Staff] = {}
        self._general = Staff()
        self._number_of_id: dict[str, str] = {}

    def __getitem__(self, staff: str) -> Staff:
        check_limit(len(self.by_number), MAX_VOICES, "staves")
        return self.by_number.get(staff, self._general)

    def number_of(self, staff: Element, place: int) -> str:
        """A staff may be known by its number, its definition, or only its place in the bar."""
        named = staff.get("n") or self._number_of_id.get(target(staff, "def"))
        return named or [*self.by_number, *[str(place + 1)] * (place + 1)][place]

    def define(self, definition: Element, staff: str = "") -> None:
        """Follow a <scoreDef>, or a <staffDef> or sign that stands in `staff` unless it says."""
        if definition.tag == "scoreDef":
            self._general = redefined(self._general, definition)
            self.by_number = {n: redefined(old, definition) for n, old in self.by_number.items()}
            for place, inner in enumerate(definition.iter("staffDef")):
                self.define(inner, str(place + 1))
        elif staff := (definition.tag == "staffDef" and definition.get("n")) or staff:
            self.by_number[staff] = redefined(self[staff], definition)
            if definition.get("id"):
                self._number_of_id[definition.get("id")] = staff


def redefined(staff: Staff, definition: Element) -> Staff:
    """The staff after a definition, or after a key or time signature or clef on its own."""
    notation = definition.get("notationtype", "")
    if notation.startswith(("mensural", "neume")):
        raise fault(definition, f"this is {notation[:20]} notation; export it in common notation")
    changes: dict[str, Any] = _key(definition) | _metre(definition)
    if definition.tag == "staffDef" and not staff.name:
        changes["name"] = _label(definition) or _label(definition.getparent())
    if notation:
        changes["tablature"] = notation.startswith("tab")
    if shape := _sign(definition, "clef", "clef")[1].get("shape"):
        changes["percussion"] = shape == "perc"
    if definition.get("trans.semi") or definition.get("trans.diat"):
        steps = round(number(definition, "trans.diat"))
        semitones = round(number(definition, "trans.semi", steps * 12 / 7))
        changes["shift_semitones"] = semitones
        changes["shift_fifths"] = interval_fifths(semitones, steps)
    defaults = {
        (holder.get("n", "1") if holder.tag == "layerDef" else "", given): value
        for holder in (definition, *definition.iterchildren("layerDef"))
        for name, value in holder.items()
        if name.endswith(".default")
        for given in [name.removesuffix(".default").replace("octave", "oct")]
    }
    return replace(staff, **changes, defaults={**staff.defaults, **defaults})


def _label(holder: Element) -> str:
    label = holder.find("label")
    return holder.get("label", "") if label is None else " ".join(label.itertext())


def _sign(definition: Element, tag: str, prefix: str) -> tuple[Element, dict[str, str]]:
    """A sign's element and values, whether it is written as one or as attributes."""
    values = {
        name.removeprefix(prefix).lstrip("."): value.strip()
        for name, value in definition.items()
        if name.startswith(prefix)
    }
    sign = definition if definition.tag == tag else definition.find(tag)
    return (definition, values) if sign is None else (sign, values | dict(sign.attrib))


def _key(definition: Element) -> dict[str, Any]:
    sign, values = _sign(definition, "keySig", "key")
    changes: dict[str, Any] = {}
    listed = re.findall("([a-g])([a-z]*)[0-9]", values.get("sig.mixed", "").lower())
    listed += [(a.get("pname", ""), a.get("accid", "")) for a in sign.iterchildren("keyAccid")]
    if listed:
        sharps = {letter.upper(): sharps_of(accidental) for letter, accidental in listed}
        changes = {"key_fifths": max(-7, min(7, sum(sharps.values()))), "key_sharps": sharps}
    elif (written := values.get("sig", "mixed")) != "mixed":
        if not (signature := re.fullmatch("0[sf]?|(1[0-2]|[1-9])([sf])", written)):
            raise fault(sign, f"{written[:20]!r} is not a key signature; write it like 2s or 3f")
        fifths = int(signature[1] or 0) * (-1 if signature[2] == "f" else 1)
        changes = {"key_fifths": fifths, "key_sharps": sharps_in_key(fifths)}
    if values.get("mode"):
        changes["mode"] = values["mode"]
    if (letter := values.get("pname", "").upper()) in set(LETTERS_BY_FIFTHS):
        sharpened = 7 * sharps_of(values.get("accid", "n"))
        changes["tonic_fifths"] = LETTERS_BY_FIFTHS.index(letter) - 1 + sharpened
    return changes


def _metre(definition: Element) -> dict[str, Any]:
    group = definition if definition.tag == "meterSigGrp" else definition.find("meterSigGrp")
    if group is None:
        metre = _one_metre(definition)
    else:
        metres = [m for m in map(_one_metre, group.iter("meterSig")) if m]
        metre = metres[0] if metres else None
        if metres and group.get("func") == "mixed":
            metre = summed_metre(metres)
    signs = _sign(definition, "mensur", "mensur")[1]
    if mensuration := "".join(signs.get(name, "") for name in ("sign", "dot", "slash", "num")):
        return {"metre": metre, "mensuration": mensuration}
    return {"metre": metre} if metre else {}


def _one_metre(definition: Element) -> Metre | None:
    sign, values = _sign(definition, "meterSig", "meter")
    count = sum(number(sign, "count", text=term) for term in values.get("count", "").split("+"))
    symbol = _SYMBOLS.get(values.get("sym", ""))
    if not count:
        return symbol
    unit = number(sign, "unit", symbol.unit if symbol else 4, text=values.get("unit", ""))
    halves = 1 if count.is_integer() else 2
    return checked_metre(round(count * halves), unit * halves)
