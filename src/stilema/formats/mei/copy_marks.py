"""MEI's `<cpMark>`, as in "col Basso": a gap that is filled with notes from elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from stilema.formats.limits import MAX_NOTES, check_limit
from stilema.formats.mei.markup import fault
from stilema.formats.mei.notes import Note, displaced_octaves
from stilema.formats.mei.timing import STAMP_QUARTERS, Place, Timeline
from stilema.formats.notation.written import MAX_PITCH
from stilema.formats.notation.xml_document import Element

_MOST_MARKS = 2_000
_UNCLEAR = "it is not clear which notes this <cpMark> copies; write them out"


class _Stretch(NamedTuple):
    """The notes of a staff that begin from `first` to `last`, in some layers or in all."""

    staff: str
    layers: list[str]
    first: float
    last: float

    def meets(self, other: _Stretch) -> bool:
        shares_layer = not (self.layers and other.layers) or set(self.layers) & set(other.layers)
        overlaps = max(self.first, other.first) < min(self.last, other.last) + STAMP_QUARTERS
        return self.staff == other.staff and overlaps and bool(shares_layer)

    def among(self, notes: list[Note]) -> list[Note]:
        return [
            note
            for note in notes
            if self.first - STAMP_QUARTERS < note.onset < self.last + STAMP_QUARTERS
            and note.event.voice[0] == self.staff
            and (not self.layers or note.event.voice[1] in self.layers)
        ]


def with_copies(notes: list[Note], timeline: Timeline, starts: list[float]) -> list[Note]:
    """The notes, and those that marks add at their sounding pitch. A copy may be of a copy."""
    copies = [c for i, mark in timeline.signs("cpMark") for c in _copies(i, mark, timeline, starts)]
    check_limit(len(copies), _MOST_MARKS, "colla parte marks")
    needs = {
        row: [other for other, (_, gap, _) in enumerate(copies) if gap.meets(origin)]
        for row, (_, _, origin) in enumerate(copies)
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise fault(copies[error.args[1][0]][0], _UNCLEAR) from None
    for mark, gap, origin in (copies[row] for row in order):
        if gap.among(notes):  # The edition has written it out.
            continue
        for note in origin.among(notes):
            layer = gap.layers[0] if len(gap.layers) == 1 else note.event.voice[1]
            event = replace(note.event, voice=(gap.staff, layer))
            onset = round(note.onset + gap.first - origin.first, 9)
            if not 0 <= (pitch := note.pitch + 12 * displaced_octaves(mark, 0)) <= MAX_PITCH:
                raise fault(mark, "the copy is out of range; correct its @dis")
            notes.append(replace(note, event=event, staff=gap.staff, onset=onset, pitch=pitch))
        check_limit(len(notes), MAX_NOTES, "notes")
    return notes


def _copies(
    index: int, mark: Element, timeline: Timeline, starts: list[float]
) -> Iterator[tuple[Element, _Stretch, _Stretch]]:
    """For each of a mark's staves, the gap and its origin, which by default are alike."""

    def time(place: Place | None) -> float:
        if not place:
            raise fault(mark, _UNCLEAR)
        return min(starts[place.bar] + place.offset, starts[place.bar + 1] - 2 * STAMP_QUARTERS)

    start, end = timeline.start(index, mark), timeline.end(index, mark)
    first, last = time(start), time(end)
    if end and end.event:  # The space that it names is filled to its end.
        length = end.event.quarters or float("inf")
        last = time(end._replace(offset=end.offset + length - 2 * STAMP_QUARTERS))
    origin_start, origin_end = timeline.origin(index, mark)
    origin_first = time(origin_start)
    origin_last = time(origin_end) if origin_end else last + origin_first - first

    staves, layers = _voices(mark, "", start)
    origin_staves, origin_layers = _voices(mark, "origin.", origin_start)
    origin_staves = origin_staves or staves
    if len(origin_staves) == 1:
        origin_staves *= len(staves)
    known = timeline.bars[-1].staves.keys()
    if not 0 < len(staves) == len(origin_staves) or not known >= {*staves, *origin_staves}:
        raise fault(mark, _UNCLEAR)
    for staff, origin_staff in zip(staves, origin_staves, strict=True):
        origin = _Stretch(origin_staff, origin_layers or layers, origin_first, origin_last)
        yield mark, _Stretch(staff, layers, first, last), origin


def _voices(mark: Element, prefix: str, place: Place | None) -> tuple[list[str], list[str]]:
    """The staves and layers that a mark lists, or else those of the event that it names."""
    staff, layer = place.event.voice if place and place.event else ("", "")
    return mark.get(f"{prefix}staff", staff).split(), mark.get(f"{prefix}layer", layer).split()
