"""MusicXML files (partwise, timewise or compressed) to scores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate, islice, zip_longest

import numpy as np

from stilema.errors import InputError
from stilema.formats.bars import BarMarks
from stilema.formats.limits import MAX_VOICES, check_limit
from stilema.formats.musicxml_notes import lift_notes
from stilema.formats.musicxml_part import Part
from stilema.formats.written import build_score
from stilema.formats.xml_document import Element, parse_xml, unzip_score, xml_text
from stilema.music.score import TOLERANCE_QUARTERS, Score

_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})")
_UNCLOSED_MEASURE = re.compile(r"(</note>|</barline>)(\s*<measure )")
_TITLE_CREDIT = "credit[credit-type='title']/credit-words"


def read_musicxml(content: bytes) -> list[Score]:
    """The one piece in a MusicXML file."""
    root, notes = _parse(xml_text(unzip_score(content) if content.startswith(b"PK") else content))
    written = _written_parts(root, notes)
    check_limit(len(written), MAX_VOICES, "parts")
    parts = [Part(*part, number=number) for number, part in enumerate(written, start=1)]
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


def _parse(document: str) -> tuple[Element, list[str]]:
    """The tree with its notes emptied, and their texts."""
    frame, notes = lift_notes(document)
    try:
        return parse_xml(frame), notes
    except InputError:
        # Measures never nest, so a forgotten </measure> has only one place to go.
        with suppress(InputError):
            return parse_xml(_UNCLOSED_MEASURE.sub(r"\1</measure>\2", frame)), notes
        parse_xml(document)  # It names the line of the fault in the file itself.
        raise


def _first_text(root: Element, *paths: str) -> str:
    return next(filter(None, (root.findtext(path, "").strip() for path in paths)), "")


def _written_parts(root: Element, notes: list[str]) -> list[tuple[list[Element], Iterable[str]]]:
    """Each part's measures and the texts of its notes. The parts are to be read in this order."""
    if root.tag not in ("score-partwise", "score-timewise"):
        name = root.tag.rpartition("}")[2][:40]
        cure = "rename it to end in .mei" if name == "mei" else "export it as MusicXML"
        raise InputError(f"this is <{name}>, not a MusicXML score; {cure}")
    partwise = root.tag == "score-partwise"
    place = "part/measure" if partwise else "measure/part"
    if not root.xpath(f"count({place}/note) = $n and count(//note) = $n", n=len(notes)):
        raise InputError("a <note> is empty or misplaced; correct it")
    unread = iter(notes)
    if partwise:
        return [(part.findall("measure"), unread) for part in root.iterchildren("part")]
    parts: dict[str | None, tuple[list[Element], list[str]]] = defaultdict(lambda: ([], []))
    for cell in root.iterfind("measure/part"):
        cell.set("number", cell.getparent().get("number", ""))
        measures, texts = parts[cell.get("id")]
        measures.append(cell)
        texts += islice(unread, len(cell.findall("note")))
    return list(parts.values())


def _bar_starts(parts: list[Part]) -> list[list[float]]:
    """For each part, the start of each bar and the end of the last."""
    own = [[0.0, *accumulate(abs(length) for length in part.lengths)] for part in parts]
    if all(abs(times[-1] - own[0][-1]) < TOLERANCE_QUARTERS for times in own):
        return own  # The parts agree, or are barred in different metres.
    bars = zip_longest(*(part.lengths for part in parts), fillvalue=-np.inf)
    return [[0.0, *accumulate(abs(max(lengths)) for lengths in bars)]] * len(parts)
