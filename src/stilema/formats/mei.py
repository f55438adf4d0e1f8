"""MEI files to scores, through music21, after rewriting what it would silently pass over."""

from __future__ import annotations

import copy
import re
from dataclasses import replace

from lxml import etree
from music21.expressions import Fermata
from music21.mei import MeiToM21Converter

from stilema.errors import InputError
from stilema.formats.limits import MAX_BARS, check_limit
from stilema.formats.streams import blaming_music21, read_stream
from stilema.formats.written import sharps_in_key
from stilema.formats.xml_document import Element, parse_xml, xml_text
from stilema.music.score import Score

_MEI = "{http://www.music-encoding.org/ns/mei}"
_WRAPPERS = (
    "beam bTrem ligature supplied unclear add corr reg sic orig lem rdg subst app choice damage"
)
_SILENT = "graceGrp del verse slur artic beamSpan clef barLine instrDef"
_REPEAT_SIGNS = "mRpt mRpt2 multiRpt halfmRpt beatRpt"
_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "ss"}


def read_mei(content: bytes) -> list[Score]:
    """Each movement of an MEI file in common notation."""
    # lxml refuses an xml:id that is used twice, which does no harm here.
    root = parse_xml(xml_text(content).replace("xml:id=", "id="))
    movements = root.findall(f".//{_MEI}music//{_MEI}score")
    if not movements or root.find(f".//{_MEI}measure") is None:
        raise InputError("there is no MEI <score> with measures; export it in common notation")
    title = " ".join(root.findtext(f".//{_MEI}title", "").split())
    encoder = " ".join(root.findtext(f".//{_MEI}application/{_MEI}name", "").split())
    with blaming_music21():
        return [replace(_read_movement(m), title=title, encoder=encoder) for m in movements]


def _read_movement(movement: Element) -> Score:
    _unwrap(movement)
    _signatures_to_attributes(movement)
    _spell_out_rests(movement)
    _sounding_durations(movement)
    _sounding_pitches(movement)
    held = {sign.get("startid", "").lstrip("#") for sign in _all(movement, "fermata")}
    for number, event in enumerate(_all(movement, "note chord")):
        if event.get("fermata") or event.get("id") in held:
            chord = event.getparent() if event.getparent().tag == f"{_MEI}chord" else event
            held.add(chord.get("id") or f"fermata-{number}")
            chord.set("id", chord.get("id") or f"fermata-{number}")
    document = etree.Element(f"{_MEI}mei")
    etree.SubElement(document, f"{_MEI}music").append(movement)
    text = etree.tostring(document, encoding="unicode").replace(' id="', ' xml:id="')
    music = MeiToM21Converter(text).run()
    for event in music.recurse().notes:
        if event.id in held:
            event.expressions.append(Fermata())
    return read_stream(music)


def _all(parent: Element, names: str) -> list[Element]:
    return list(parent.iter(*(_MEI + name for name in names.split())))


def _unwrap(movement: Element) -> None:
    """Keep the editor's reading, play endings in turn, and leave out grace notes."""
    if signs := _all(movement, _REPEAT_SIGNS):
        raise InputError(
            f"line {signs[0].sourceline}: a sign stands for repeated notes; write them out"
        )
    for choice in _all(movement, "app choice"):
        choice[:] = [c for c in choice if c.tag[len(_MEI) :] in ("lem", "corr", "reg")][
            :1
        ] or choice[:1]
    for tremolo in _all(movement, "fTrem"):
        # Both notes are written with the length of the pair.
        tremolo.tag = f"{_MEI}tuplet"
        tremolo.attrib.update({"num": "2", "numbase": "1"})
    for event in _all(movement, "note chord"):
        if event.get("grace"):
            event.tag = f"{_MEI}graceGrp"
    etree.strip_elements(movement, *(_MEI + name for name in _SILENT.split()))
    etree.strip_attributes(movement, "left", "right", "artic", "slur")
    for tuplet in reversed(_all(movement, "tuplet")):
        if not _all(tuplet, "note rest space"):
            tuplet.getparent().remove(tuplet)
    etree.strip_tags(movement, *(_MEI + name for name in _WRAPPERS.split()))
    # music21 loses a change of signature at the edge of a section, so one section holds all.
    whole = etree.Element(f"{_MEI}section")
    whole.extend(movement[1:])
    movement.append(whole)
    etree.strip_tags(whole, f"{_MEI}section", f"{_MEI}ending")


def _signatures_to_attributes(movement: Element) -> None:
    for definition in _all(movement, "scoreDef staffDef"):
        for name, prefix in (("keySig", "key"), ("meterSig", "meter")):
            for sign in definition.iterchildren(_MEI + name):
                for field in {"sig", "mode", "count", "unit", "sym"} & set(sign.attrib):
                    definition.set(f"{prefix}.{field}", sign.get(field))
        if definition.get("keysig"):
            definition.set("key.sig", definition.get("keysig"))
        if not definition.get("meter.count") and (symbol := definition.get("meter.sym")):
            count = "2" if symbol == "cut" else "4"
            definition.attrib.update({"meter.count": count, "meter.unit": count})
        if count := definition.get("meter.count"):
            definition.set("meter.count", str(sum(map(int, count.split("+")))))


def _spell_out_rests(movement: Element) -> None:
    """Write a rest of several bars as that many bars, and give every bar a plain number."""
    bars = 0
    for measure in _all(movement, "measure"):
        number = re.match("[0-9]{1,9}", measure.get("n", ""))
        measure.set("n", number[0] if number else "0")
        rests = _all(measure, "multiRest")
        count = int(rests[0].get("num", "1")) if rests else 1
        bars += count
        check_limit(bars, MAX_BARS, "bars")
        for rest in rests:
            rest.tag = f"{_MEI}mRest"
        for later in range(count - 1, 0, -1):
            measure.addnext(copy.deepcopy(measure))
            measure.getnext().set("n", str(int(number[0]) + later) if number else "0")


def _sounding_durations(movement: Element) -> None:
    """Prefer the real length to the printed one, as for the closing long of a mensural piece."""
    for event in _all(movement, "note chord rest space"):
        if re.fullmatch("long|breve|[0-9]+", real := event.get("dur.ges", "")):
            event.attrib.update({"dur": real, "dots": event.get("dots.ges", "0")})


def _sounding_pitches(movement: Element) -> None:
    """Apply octave lines, and the key signature in files that leave it to the reader."""
    for event in _all(movement, "note"):
        if octave := event.get("oct.ges"):
            event.set("oct", octave)
    if movement.xpath("boolean(.//@accid.ges)"):
        return
    keys: dict[str | None, int] = {None: 0}
    for element in _all(movement, "scoreDef staffDef staff"):
        if signature := re.fullmatch("([0-7])([sf]?)", element.get("key.sig", "")):
            fifths = int(signature[1]) * (-1 if signature[2] == "f" else 1)
            staff = element.get("n") if element.tag == f"{_MEI}staffDef" else None
            keys = (keys if staff else {}) | {staff: fifths}
        elif element.tag == f"{_MEI}staff":
            in_key = sharps_in_key(keys.get(element.get("n"), keys[None]))
            in_bar: dict[tuple[str, str], str] = {}
            for event in _all(element, "note"):
                place = (event.get("pname", "c").upper(), event.get("oct", ""))
                if written := event.xpath("@accid | */@accid"):
                    in_bar[place] = written[0]
                else:
                    event.set("accid", in_bar.get(place, _ACCIDENTALS[in_key[place[0]]]))
