"""When the events of MEI bars sound: tuplet spans, repeat signs and the lengths of bars."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from stilema.formats.limits import MAX_NOTES, check_limit
from stilema.formats.mei.layers import (
    BAR_REPEATS,
    BEAT_REPEATS,
    WHOLE_BAR_RESTS,
    Bar,
    Event,
    Voice,
    tuplet_ratio,
)
from stilema.formats.mei.markup import fault, number, target
from stilema.formats.notation.xml_document import Element
from stilema.music.score import TOLERANCE_QUARTERS

# A time stamp such as 1.33 is a rounded one.
STAMP_QUARTERS = 0.02
_UNCLEAR = "it is not clear which notes this sign repeats; write them out"


class Place(NamedTuple):
    """The start or end of a tie, span or other sign; its event and element if it names them."""

    bar: int
    offset: float
    event: Event | None = None
    element: Element | None = None


class Timeline:
    """The bars of a score or part, with every event at its offset."""

    def __init__(self, bars: list[Bar]) -> None:
        self.bars = bars
        self._named: dict[str, list[tuple[Event, Element]]] = defaultdict(list)
        for bar in bars:
            for events in bar.layers.values():
                _set_offsets(events)
                for event in events:
                    for element in event.element.iter(event.element.tag, "note"):
                        if name := element.get("id"):
                            self._named[name].append((event, element))
        self._apply_tuplet_spans()
        self._write_out_repeats()

    def signs(self, tag: str) -> Iterator[tuple[int, Element]]:
        for index, bar in enumerate(self.bars):
            if not bar.bars_into_rest:
                yield from ((index, sign) for sign in bar.measure.iter(tag))

    def start(self, index: int, sign: Element) -> Place | None:
        listed = sign.get("plist", "").split()
        if name := target(sign, "startid") or (listed and listed[0]):
            return self._find(name, index)
        return self._stamped(sign, index, sign.get("tstamp"))

    def end(self, index: int, sign: Element) -> Place | None:
        listed = sign.get("plist", "").split()
        if name := target(sign, "endid") or (listed and listed[-1]):
            return self._find(name, index)
        return self._bars_later(sign, index, "tstamp2")

    def origin(self, index: int, sign: Element) -> tuple[Place | None, Place | None]:
        """Where the music that a sign copies starts, and where it ends if the sign says so."""
        if name := target(sign, "origin.startid"):
            start = self._find(name, index)
        elif sign.get("origin.tstamp"):
            start = self._bars_later(sign, index, "origin.tstamp", may_go_back=True)
        else:
            start = (own := self.start(index, sign)) and Place(own.bar, own.offset)
        if name := target(sign, "origin.endid"):
            return start, self._find(name, index)
        return start, start and self._bars_later(sign, start.bar, "origin.tstamp2")

    def events_at(self, place: Place, sign: Element) -> list[Event]:
        """The event that a sign names, or those that begin at its time in its staves and layers."""
        if place.event:
            return [place.event]
        return [
            event
            for voice, events in self.bars[place.bar].layers.items()
            if concerns(sign, voice)
            for event in events
            if event.quarters and abs(event.offset - place.offset) < STAMP_QUARTERS
        ]

    def _find(self, name: str, index: int) -> Place | None:
        """Copies of a bar repeat its ids, so the first at or after the sign's own bar is meant."""
        if not (found := self._named.get(name.removeprefix("#"))):
            return None
        row = bisect_left(found, index, key=lambda pair: pair[0].bar)
        event, element = found[min(row, len(found) - 1)]
        return Place(event.bar, event.offset, event, element)

    def _bars_later(
        self, sign: Element, index: int, name: str, *, may_go_back: bool = False
    ) -> Place | None:
        """The place of an attribute such as ``1m+3``."""
        later, _, beat = sign.get(name, "").rpartition("m")
        bars = int(number(sign, name, text=later))
        index += bars if may_go_back else max(bars, 0)
        return self._stamped(sign, index, beat.replace(" ", ""))

    def _stamped(self, sign: Element, index: int, beat: str | None) -> Place | None:
        if not beat or index < 0:
            return None
        if index >= len(self.bars):
            return Place(len(self.bars) - 1, float("inf"))
        bar = self.bars[index]
        metre = bar.metre(next(iter(sign.get("staff", "").split() or bar.staves), ""))
        return Place(index, max(number(sign, "tstamp", text=beat) - 1, 0) * 4 / metre.unit)

    def _apply_tuplet_spans(self) -> None:
        spans = [(self.start(index, span), index, span) for index, span in self.signs("tupletSpan")]
        # A time stamp counts the tuplets before it.
        spans.sort(key=lambda span: span[0][:2] if span[0] else (0, 0))
        for start, index, span in spans:
            if start and (end := self.end(index, span)):
                for first in self.events_at(start, span):
                    run = self._spanned(first, end, span)
                    if not _is_written_tuplet(run, span):
                        self._scale(run, tuplet_ratio(span, sum(event.quarters for event in run)))
        for bar in self.bars:
            for events in bar.layers.values():
                self._apply_marked_tuplets(events)

    def _spanned(self, first: Event, end: Place, span: Element) -> list[Event]:
        run: list[Event] = []
        ratio, offset = tuplet_ratio(span, 3), first.offset
        for index in range(first.bar, end.bar + 1):
            events = self.bars[index].layers.get(first.voice, [])
            for event in events[events.index(first) :] if index == first.bar else events:
                named = end.event and end.event.voice == first.voice
                if not named and index == end.bar and offset > end.offset + STAMP_QUARTERS:
                    return run
                run.append(event)
                offset += event.quarters * ratio
                if event is end.event:
                    return run
            offset = 0.0
        return run

    def _apply_marked_tuplets(self, events: list[Event]) -> None:
        """Tuplets that only @tuplet marks, by its initial and terminal events."""
        first = None
        for row, event in enumerate(events):
            mark = "" if event.in_tuplet else event.element.get("tuplet", "")
            if first is None and "i" in mark:
                first = row
            elif first is not None and "t" in mark:
                run, first = events[first : row + 1], None
                self._scale(run, tuplet_ratio(event.element, sum(e.quarters for e in run)))

    def _scale(self, run: list[Event], ratio: float) -> None:
        for event in run:
            event.quarters *= ratio
            event.in_tuplet = True
        for index, voice in {(event.bar, event.voice) for event in run}:
            _set_offsets(self.bars[index].layers[voice])

    def _write_out_repeats(self) -> None:
        added = 0
        for index, bar in enumerate(self.bars):
            for voice, events in list(bar.layers.items()):
                for sign in [e for e in events if e.element.tag in BAR_REPEATS + BEAT_REPEATS]:
                    if sign.element.tag in BAR_REPEATS:
                        copies = self._repeat_bars(index, voice, sign.element)
                    else:
                        copies = self._repeat_beats(events, sign)
                    added += sum(len(event.element) + 1 for event in copies)
                    check_limit(added, MAX_NOTES, "repeated notes")

    def _repeat_bars(self, index: int, voice: Voice, sign: Element) -> list[Event]:
        """A sign that is alone on its staff repeats every layer, and it may fill blank bars."""
        count = {"mRpt": 1, "mRpt2": 2}.get(sign.tag) or int(number(sign, "num"))
        alone = [other for other in self.bars[index].layers if other[0] == voice[0]] == [voice]
        blank = not any(
            event.element.tag != "mSpace"
            for bar in self.bars[index + 1 : index + count]
            for event in bar.layers.get(voice, [])
        )
        if not (0 < count <= index <= len(self.bars) - count and blank):
            raise fault(sign, _UNCLEAR)
        copies = []
        for later in range(index, index + count):
            layers = self.bars[later].layers
            layers.pop(voice, None)
            for other, events in self.bars[later - count].layers.items():
                if other == voice or (alone and other[0] == voice[0]):
                    layers[other] = [replace(event, bar=later) for event in events]
                    copies += layers[other]
        return copies

    def _repeat_beats(self, events: list[Event], sign: Event) -> list[Event]:
        row = events.index(sign)
        before = self.bars[sign.bar - 1].layers.get(sign.voice, []) if sign.bar else []
        earlier, copies, lacking = before + events[:row], [], sign.quarters
        while earlier and lacking > TOLERANCE_QUARTERS:
            copies.append(replace(earlier.pop(), bar=sign.bar))
            lacking -= copies[-1].quarters
        if abs(lacking) > TOLERANCE_QUARTERS:
            raise fault(sign.element, _UNCLEAR)
        events[row : row + 1] = reversed(copies)
        _set_offsets(events)
        return copies

    def filled_quarters(self) -> list[float]:
        """How long each bar's events make it; 0 if it only rests.

        Beside a whole-bar rest, a short layer shortens only a pickup, a last bar or a split one.
        """
        lengths = [self._longest_layer(index) for index in range(len(self.bars))]
        filled = lengths.copy()
        for index, bar in enumerate(self.bars[1:-1], start=1):
            rest = bar.measure.find("staff/layer/mRest")
            metres = {staff.metre for staff in bar.staves.values()}
            if rest is not None and bar.measure.get("metcon") != "false" and len(metres) == 1:
                full = metre.quarters if (metre := metres.pop()) else 0
                shortest_neighbour = min(lengths[index - 1] or full, lengths[index + 1] or full)
                if shortest_neighbour > full - TOLERANCE_QUARTERS:
                    filled[index] = max(lengths[index], full)
        return filled

    def _longest_layer(self, index: int) -> float:
        """A note held over the barline, with a space for its remainder, does not stretch a bar."""
        bar, ends = self.bars[index], [0.0]
        following = self.bars[index + 1].layers if index + 1 < len(self.bars) else {}
        for voice, events in bar.layers.items():
            timed = [event for event in events if event.quarters]
            if not timed or any(event.element.tag in WHOLE_BAR_RESTS for event in events):
                continue
            ends.append(timed[-1].offset + timed[-1].quarters)
            metre = bar.staves[voice[0]].metre
            after = [event.element.tag for event in following.get(voice, []) if event.quarters]
            if metre and after[:1] == ["space"] and timed[-1].offset < metre.quarters:
                ends[-1] = min(ends[-1], metre.quarters)
        return max(ends)


def concerns(sign: Element, voice: Voice) -> bool:
    """Whether a sign's @staff and @layer, where it has them, take in this voice."""
    named = (sign.get("staff"), sign.get("layer"))
    return all(not some or n in some.split() for some, n in zip(named, voice, strict=True))


def _set_offsets(events: list[Event]) -> None:
    now = 0.0
    for event in events:
        event.offset = now
        now += event.quarters


def _is_written_tuplet(run: list[Event], span: Element) -> bool:
    """Whether a span only says again what a <tuplet> around the same events says, or each."""
    if run and all(event.element.get("num") for event in run if event.quarters):
        return True
    tuplet = next(run[0].element.iterancestors("tuplet"), None) if run else None
    if tuplet is None or tuplet.get("num") != span.get("num"):
        return False
    inside = {note for event in run for note in event.notes}
    return inside == set(tuplet.iter("note"))
