"""An MEI document to one plain reading: copies are written out and alternatives settled."""

from __future__ import annotations

import copy
import re

from lxml import etree

from stilema.errors import InputError
from stilema.formats.limits import MAX_NOTES, check_limit
from stilema.formats.notation.xml_document import Element, parse_xml, xml_text

UNMEASURED = "unmeasured"
_COPIED = "@copyof or @sameas"
_HOLD_MUSIC = {"section", "measure", "staff", "layer", "beam", "tuplet", "chord", "note", "rest"}
_AFTER_STAVES = ("measure", "section", "ending", "scoreDef", "staffDef")
_PREFERRED = ("lem", "corr", "reg", "expan")
_WRAPPERS = (
    *_PREFERRED,
    *("abbr", "add", "app", "choice", "damage", "orig", "ossia", "rdg", "rdgGrp", "restore"),
    *("sic", "subst", "supplied", "unclear"),
)
_NUMBER = re.compile(r"\s*[-+]?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)\s*")


def plain_document(content: bytes) -> Element:
    """The root, with no namespace on any tag and `id` for `xml:id`."""
    # lxml refuses an xml:id that is used twice, which does no harm here.
    root = parse_xml(xml_text(content).replace("xml:id=", "id="))
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    _write_out_copies(root)
    _settle_alternatives(root)
    _supply_measures(root)
    return root


def fault(element: Element, problem: str) -> InputError:
    return InputError(f"line {element.sourceline}: {problem}")


def number(element: Element, name: str, default: float = 0.0, *, text: str | None = None) -> float:
    """The value of an attribute, or of the piece of it that is given as `text`."""
    text = element.get(name) if text is None else text
    if not text:
        return default
    if not _NUMBER.fullmatch(text):
        raise fault(element, f"@{name} of <{element.tag}> is {text[:20]!r}; make it a number")
    return float(text)


def target(element: Element, name: str) -> str:
    """The id that an attribute points to, or "" if there is no such attribute."""
    return element.get(name, "").strip().partition(" ")[0].removeprefix("#")


def _write_out_copies(root: Element) -> None:
    copies = root.xpath(f"descendant-or-self::music//*[{_COPIED}]")
    if not copies:
        return
    named = {element.get("id"): element for element in reversed(root.xpath("//*[@id]"))}
    added = 0

    def write_out(element: Element, waiting: frozenset[Element]) -> None:
        nonlocal added
        name = target(element, "copyof") or target(element, "sameas")
        source = named.get(name)
        whole = len(element) or element.get("dur") or element.get("pname")
        if source is None or source.tag != element.tag or source in waiting:
            if name and not whole and element.tag in _HOLD_MUSIC:
                problem = f"<{element.tag}> copies {name[:40]!r}, which is no other <{element.tag}>"
                raise fault(element, f"{problem}; correct it")
            return
        for inner in source.xpath(f"descendant-or-self::*[{_COPIED}]"):
            write_out(inner, waiting | {source})
        added += 0 if len(element) else int(source.xpath("count(.//*)"))
        check_limit(added, MAX_NOTES, "copied elements")
        _fill(element, source)

    for element in copies:
        write_out(element, frozenset())


def _fill(element: Element, source: Element) -> None:
    """What the copy says itself holds; the rest comes from its source."""
    chord = source.getparent()
    timed = source if source.get("dur") or chord.tag != "chord" else chord
    lengths = {"dur", "dots", "dur.ges", "dots.ges"}
    given = {name: value for name, value in source.items() if name not in {"id", "n", *lengths}}
    if not element.get("dur"):
        given |= {name: value for name, value in timed.items() if name in lengths}
    if element.get("pname", source.get("pname")) != source.get("pname"):
        given = {name: value for name, value in given.items() if not name.startswith("accid")}
    elif not len(element):
        element.extend(copy.deepcopy(child) for child in source)
        # Ties and spans are copied with a whole bar, and find their notes in it by id.
        if next(element.iter("measure"), None) is None:
            for child in element:
                etree.strip_attributes(child, "id")
    if element.tag in ("staff", "layer") and source.get("n"):
        given["n"] = source.get("n")
    element.attrib.update(given | dict(element.attrib))
    for pointer in ("copyof", "sameas"):
        element.attrib.pop(pointer, None)


def _supply_measures(root: Element) -> None:
    """Staves that stand in no measure get one, with the signs that follow them."""
    for staff in root.xpath("//music//section/staff | //music//ending/staff"):
        if staff.getparent().tag == "measure":
            continue
        measure = etree.Element("measure", type=UNMEASURED)
        staff.addprevious(measure)
        numbers = set()
        while (element := measure.getnext()) is not None:
            is_next_system = element.tag == "staff" and element.get("n", element) in numbers
            if is_next_system or element.tag in _AFTER_STAVES:
                break
            numbers.add(element.get("n", element) if element.tag == "staff" else None)
            measure.append(element)


def _settle_alternatives(root: Element) -> None:
    for group in list(root.iter("app", "choice", "rdgGrp")):
        readings = [child for child in group if child.tag != "annot"]
        chosen = [r for r in readings if r.tag in _PREFERRED or r.find("lem") is not None]
        group[:] = (chosen or readings)[:1]
    for ossia in list(root.iter("ossia")):
        # MEI 3 has no <oStaff>: the main reading is the one that has a number.
        plain = [child for child in ossia if child.tag not in ("oStaff", "oLayer")]
        main = {child.get("n"): child for child in reversed(plain) if child.get("n")}
        ossia[:] = [child for child in plain if child in main.values()] or plain[:1]
    for deletion in root.xpath("//restore/del"):
        deletion.tag = "restore"
    etree.strip_elements(root, "del", "annot", with_tail=False)
    etree.strip_tags(root, *_WRAPPERS)
