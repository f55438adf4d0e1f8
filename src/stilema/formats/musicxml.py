"""MusicXML files (partwise, timewise or compressed) to scores."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate, zip_longest

import numpy as np

from stilema.errors import InputError
from stilema.formats.bars import BarMarks
from stilema.formats.limits import MAX_VOICES, check_limit
from stilema.formats.musicxml_part import Part
from stilema.formats.written import build_score
from stilema.formats.xml_document import Element, parse_xml, unzip_score
from stilema.music.score import TOLERANCE_QUARTERS, Score

_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})")
_UNCLOSED_MEASURE = re.compile(rb"(</note>|</barline>)(\s*<measure )")
_TITLE_CREDIT = "credit[credit-type='title']/credit-words"


def read_musicxml(content: bytes) -> list[Score]:
    """The one piece in a MusicXML file."""
    root = _parse(unzip_score(content) if content.startswith(b"PK") else content)
    elements = _part_elements(root)
    check_limit(len(elements), MAX_VOICES, "parts")
    parts = [Part(element) for element in elements]
    starts = _bar_starts(parts)
    tables = [part.table(starts[rank], rank=rank) for rank, part in enumerate(parts)]

    marks = BarMarks()
    if parts:
        longest = max(range(len(parts)), key=lambda rank: len(parts[rank].measures))
        for start, measure in zip(starts[longest], parts[longest].measures, strict=False):
            number = _BAR_NUMBER.match(measure.get("number", ""))
            marks.barlines[start] = int(number[1]) if number else None
        timed = next((rank for rank, part in enumerate(parts) if part.metres), 0)
        marks.metres = {starts[timed][bar]: metre for bar, metre in parts[timed].metres.items()}
        # Horns and drums are written without the key signature of the piece.
        keyed = min(range(len(parts)), key=lambda r: (not parts[r].notes, parts[r].transposes))
        marks.key_fifths = {starts[keyed][bar]: n for bar, n in parts[keyed].key_fifths.items()}
    score = build_score(
        np.concatenate(tables) if tables else [],
        marks,
        end_quarters=max((times[-1] for times in starts), default=0.0),
        title=_first_text(root, "work/work-title", "movement-title", _TITLE_CREDIT),
        encoder=_first_text(
            root, *(f"identification/encoding/{t}" for t in ("software", "encoder"))
        ),
        declared_key=parts[keyed].declared_key if parts else None,
    )
    return [score]


def _parse(content: bytes) -> Element:
    try:
        return parse_xml(content)
    except InputError:
        # Measures never nest, so a forgotten </measure> has only one place to go.
        closed, count = _UNCLOSED_MEASURE.subn(rb"\1</measure>\2", content)
        if not count:
            raise
        return parse_xml(closed)


def _first_text(root: Element, *paths: str) -> str:
    return next(filter(None, (root.findtext(path, "").strip() for path in paths)), "")


def _part_elements(root: Element) -> list[Element]:
    if root.tag == "score-partwise":
        return root.findall("part")
    if root.tag != "score-timewise":
        name = root.tag.rpartition("}")[2][:40]
        cure = "rename it to end in .mei" if name == "mei" else "export it as MusicXML"
        raise InputError(f"this is <{name}>, not a MusicXML score; {cure}")
    parts: dict[str | None, Element] = defaultdict(lambda: root.makeelement("part"))
    for measure in root.iterchildren("measure"):
        for cell in measure.findall("part"):
            cell.tag = "measure"
            cell.set("number", measure.get("number", ""))
            parts[cell.get("id")].append(cell)
    return list(parts.values())


def _bar_starts(parts: list[Part]) -> list[list[float]]:
    """For each part, the start of each bar and the end of the last."""
    own = [[0.0, *accumulate(abs(length) for length in part.lengths)] for part in parts]
    if all(abs(times[-1] - own[0][-1]) < TOLERANCE_QUARTERS for times in own):
        return own  # The parts agree, or are barred in different metres.
    bars = zip_longest(*(part.lengths for part in parts), fillvalue=-np.inf)
    return [[0.0, *accumulate(abs(max(lengths)) for lengths in bars)]] * len(parts)
