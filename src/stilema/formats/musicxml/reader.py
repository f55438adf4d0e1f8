"""MusicXML files (partwise, timewise or compressed) to scores."""

from __future__ import annotations

from collections import defaultdict
from itertools import accumulate, zip_longest

import numpy as np
from lxml.etree import XPath

from stilema.errors import InputError
from stilema.formats.limits import MAX_VOICES, check_limit
from stilema.formats.musicxml.notes import contents_by_parent
from stilema.formats.musicxml.part import Part
from stilema.formats.musicxml.tablature import without_twins
from stilema.formats.notation.bars import BarMarks, bar_number
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import STAFF, build_score
from stilema.formats.notation.xml_document import Element, parse_xml, unzip_score, xml_text
from stilema.music.score import TOLERANCE_QUARTERS, Score

_DECLARED_PARTS = XPath("part-list/score-part")
_SOFTWARE = XPath("identification/encoding/software/text()")
_TITLE_CREDIT = "credit[credit-type='title']/credit-words"


def read_musicxml(content: bytes) -> list[Score]:
    """The one piece in a MusicXML file."""
    root = parse_xml(xml_text(unzip_score(content) if content.startswith(b"PK") else content))
    written = _written_parts(root)
    check_limit(len(written), MAX_VOICES, "parts")
    declared = {part.get("id"): part for part in _DECLARED_PARTS(root)}
    from_sibelius = any("sibelius" in name.lower() for name in _SOFTWARE(root))
    contents = contents_by_parent(root)
    parts = [
        Part(measures, contents, declared.get(name), number=number, from_sibelius=from_sibelius)
        for number, (name, measures) in enumerate(written, start=1)
    ]
    strays = contents.keys() - {measure for part in parts for measure in part.measures}
    if any(fields["tag"] == "note" for parent in strays for fields in contents[parent]):
        raise InputError("a <note> is misplaced; put it directly in its measure")
    texts = _heading(root)
    if not parts:
        return [build_score([], BarMarks(), texts)]
    starts = _bar_starts(parts)
    tables = [part.table(starts[rank], rank=rank) for rank, part in enumerate(parts)]
    if any(part.tablature for part in parts):
        tables = without_twins(tables, parts, starts)

    marks = BarMarks()
    longest = max(range(len(parts)), key=lambda rank: len(parts[rank].measures))
    for start, measure in zip(starts[longest], parts[longest].measures, strict=False):
        marks.barlines[start] = bar_number(measure.get("number", ""))
    timed = next((rank for rank, part in enumerate(parts) if part.metres), 0)
    marks.metres = {starts[timed][bar]: metre for bar, metre in parts[timed].metres.items()}
    # Horns and drums are written without the key signature of the piece.
    unfit = [(not part.notes, part.transposition.transposes) for part in parts]
    keyed = unfit.index(min(unfit))
    marks.key_fifths = {starts[keyed][bar]: n for bar, n in parts[keyed].key_fifths.items()}
    for rank, (part, table) in enumerate(zip(parts, tables, strict=True)):
        texts.part_names |= dict.fromkeys(table[:, STAFF].tolist(), part.name)
        for bar, onset, staff, syllable in reversed(part.lyrics):
            texts.lyrics[starts[rank][bar] + onset, rank * MAX_VOICES + staff] = syllable
    end, key = max(times[-1] for times in starts), parts[keyed].declared_key
    return [build_score(np.concatenate(tables), marks, texts, end_quarters=end, declared_key=key)]


def _heading(root: Element) -> Texts:
    def first(*paths: str) -> str:
        return next(filter(None, (root.findtext(path, "").strip() for path in paths)), "")

    work = first("work/work-title")
    title = first("movement-title") or ("" if work else first(_TITLE_CREDIT))
    encoder = first("identification/encoding/software", "identification/encoding/encoder")
    return Texts(title, work, first("movement-number"), encoder)


def _written_parts(root: Element) -> list[tuple[str | None, list[Element]]]:
    """Each part's id and measures."""
    if root.tag not in ("score-partwise", "score-timewise"):
        name = root.tag.rpartition("}")[2][:40]
        cure = "rename it to end in .mei" if name == "mei" else "export it as MusicXML"
        raise InputError(f"this is <{name}>, not a MusicXML score; {cure}")
    if root.tag == "score-partwise":
        return [(part.get("id"), part.findall("measure")) for part in root.iterchildren("part")]
    parts: dict[str | None, list[Element]] = defaultdict(list)
    for cell in root.iterfind("measure/part"):
        cell.set("number", cell.getparent().get("number", ""))
        cell.set("implicit", cell.getparent().get("implicit", ""))
        parts[cell.get("id")].append(cell)
    return list(parts.items())


def _bar_starts(parts: list[Part]) -> list[list[float]]:
    """For each part, the start of each bar and the end of the last."""
    stated = [part.lengths for part in parts]
    if all(own == stated[0] for own in stated):
        return [[0.0, *accumulate(map(abs, stated[0]))]] * len(parts)
    longest = [abs(max(lengths)) for lengths in zip_longest(*stated, fillvalue=-np.inf)]
    fitted = [[n if n > 0 else longest[bar] for bar, n in enumerate(own)] for own in stated]
    for lengths in (fitted, stated):
        starts = [[0.0, *accumulate(map(abs, own))] for own in lengths]
        if all(abs(times[-1] - starts[0][-1]) < TOLERANCE_QUARTERS for times in starts):
            return starts  # The parts agree, or are barred in different metres.
    return [[0.0, *accumulate(longest)]] * len(parts)
