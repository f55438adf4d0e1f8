"""The measures of an MEI score or part to bars of events, each with its written length."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from stilema.formats.limits import MAX_BARS, MAX_NOTES, check_limit
from stilema.formats.mei.markup import fault, number
from stilema.formats.mei.staves import Staff, Staves
from stilema.formats.notation.bars import COMMON_TIME, Metre
from stilema.formats.notation.written import dotted
from stilema.formats.notation.xml_document import Element

Voice = tuple[str, str]  # The @n of a staff and of a layer in it.
WHOLE_BAR_RESTS = ("mRest", "mSpace", "multiRest")
BAR_REPEATS = ("mRpt", "mRpt2", "multiRpt")
BEAT_REPEATS = ("beatRpt", "halfmRpt")
SIGNS = ("keySig", "meterSig", "meterSigGrp", "clef", "staffDef")
_TIMED = ("note", "chord", "rest", "space", "tabGrp")
_UNTIMED = {*WHOLE_BAR_RESTS, *BAR_REPEATS, *SIGNS, "barLine"}
_QUARTERS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {str(2**n): 4 / 2**n for n in range(12)}


@dataclass(slots=True, eq=False)
class Event:
    """Anything in a layer. Grace notes and signs have no length; the offset is within the bar."""

    element: Element
    bar: int
    voice: Voice
    quarters: float = 0.0
    cue: bool = False
    in_tuplet: bool = False
    offset: float = 0.0
    written_quarters: float = 0.0  # Before any tuplet.

    @property
    def notes(self) -> list[Element]:
        return list(self.element.iter("note"))


@dataclass(eq=False)
class Bar:
    """One bar's events by voice, with its `staves` as they are defined at the barline.

    The later bars of a long rest share its measure.
    """

    measure: Element
    staves: dict[str, Staff]
    layers: dict[Voice, list[Event]] = field(default_factory=dict)
    bars_into_rest: int = 0

    def metre(self, staff: str) -> Metre:
        return (staff in self.staves and self.staves[staff].metre) or COMMON_TIME


def read_bars(music: Element) -> list[Bar]:
    bars: list[Bar] = []
    staves = Staves()
    events = 0
    for element in music.iter("scoreDef", "staffDef", "measure"):
        if element.tag == "measure":
            bars.append(bar := _read_measure(element, len(bars), staves))
            rest = max((number(rest, "num") for rest in element.iter("multiRest")), default=1)
            check_limit(len(bars) + rest - 1, MAX_BARS, "bars")
            bars += [Bar(element, bar.staves, {}, later) for later in range(1, int(rest))]
            events += sum(map(len, bar.layers.values()))
            check_limit(events, 2 * MAX_NOTES, "notes and rests")
        elif next(element.iterancestors("scoreDef", "measure"), None) is None:
            staves.define(element)
    return bars


def _read_measure(measure: Element, index: int, staves: Staves) -> Bar:
    for definition in measure.iterchildren("scoreDef", "staffDef"):
        staves.define(definition)
    numbered = [(staves.number_of(s, place), s) for place, s in enumerate(measure.iter("staff"))]
    for n, staff in numbered:
        staves.by_number[n] = staves[n]
        for definition in staff.iterchildren(*SIGNS):
            staves.define(definition, n)
    bar = Bar(measure, dict(staves.by_number))
    for n, staff in numbered:
        for place, layer in enumerate(staff.iterchildren("layer"), start=1):
            voice = (n, layer.get("n") or str(place))
            while voice in bar.layers:
                voice = (n, voice[1] + "+")
            bar.layers[voice] = list(_Layer(bar, index, voice).events(layer))
            _fit_beat_repeats(bar.layers[voice], bar.metre(n).quarters)
            for event in bar.layers[voice]:
                if event.element.tag in SIGNS:
                    staves.define(event.element, n)
    return bar


def _fit_beat_repeats(events: list[Event], bar_quarters: float) -> None:
    """Signs that are alone in a bar, or would overfill it, stand for what it lacks."""
    signs = [e for e in events if e.element.tag == "beatRpt" and not e.element.get("beatdef")]
    if signs:
        excess = (sum(event.quarters for event in events) - bar_quarters) / len(signs)
        if len(signs) == len(events) or 0 < excess < signs[0].quarters:
            for sign in signs:
                sign.quarters -= excess


def tuplet_ratio(tuplet: Element, written_quarters: float) -> float:
    """What a tuplet does to lengths. With no number, the length that it holds gives one."""
    count = round(number(tuplet, "num"))
    if count <= 0:
        ticks = max(round(written_quarters * 512), 1)
        count = ticks // (ticks & -ticks)
    below = 1 << (count.bit_length() - 1)
    usual = below if below < count or count == 1 else 3 * max(count // 4, 1)
    return (number(tuplet, "numbase") or usual) / count


def _own_ratio(event: Element) -> float:
    """What an event's own @num and @numbase do, unless they only repeat its <tuplet>'s."""
    if not event.get("num"):
        return number(event, "numbase") or 1
    if any(tuplet.get("num") == event.get("num") for tuplet in event.iterancestors("tuplet")):
        return 1
    return tuplet_ratio(event, 1)


class _Layer:
    """One ``<layer>`` as it is read. A note without a length takes the `last_value`."""

    def __init__(self, bar: Bar, index: int, voice: Voice) -> None:
        self.index, self.voice = index, voice
        self.staff, self.metre = bar.staves[voice[0]], bar.metre(voice[0])
        self.last_value = "4"

    def events(self, holder: Element, *, grace: bool = False, cue: bool = False) -> Iterator[Event]:
        cue = cue or holder.get("cue") == "true"
        for element in holder:
            tag = element.tag
            if tag in _TIMED:
                first = element[0] if tag == "chord" and len(element) else element
                short = grace or element.get("grace") or first.get("grace")
                quarters = 0.0 if short else self._quarters(element)
                small = cue or element.get("cue") == "true"
                ratio = _own_ratio(element)
                event = Event(element, self.index, self.voice, quarters * ratio, small, ratio != 1)
                event.written_quarters = quarters
                yield event
            elif tag in _UNTIMED:
                yield Event(element, self.index, self.voice)
            elif tag in BEAT_REPEATS:
                yield Event(element, self.index, self.voice, self._repeated_quarters(element))
            else:
                inner = list(self.events(element, grace=grace or tag == "graceGrp", cue=cue))
                if tag == "fTrem" or (tag == "tuplet" and element.get("num")):
                    written = sum(event.quarters for event in inner)
                    # Both notes of a tremolo are written with the length of the pair.
                    ratio = 0.5 if tag == "fTrem" else tuplet_ratio(element, written)
                    for event in inner:
                        event.quarters *= ratio
                        event.in_tuplet |= tag == "tuplet"
                yield from inner

    def _quarters(self, event: Element) -> float:
        if not event.get("dur"):
            # A chord may leave its length to its notes, and then lasts as long as the shortest.
            if lengths := [q for note in event.iterchildren("note") if (q := own_quarters(note))]:
                return min(lengths)
            usual = "" if event.tag == "space" else self.last_value
            value = self.staff.default(self.voice[1], "dur") or usual
            count, base = (
                number(event, f"{name}.default", text=self.staff.default(self.voice[1], name) or "")
                for name in ("num", "numbase")
            )
            ratio = base / count if count and base and not event.get("num") else 1
            return own_quarters(event, value) * ratio
        self.last_value = event.get("dur")
        if event.tag == "chord" and _dots(event) is None:
            notes = event.findall("note")
            if notes and all(map(_dots, notes)):
                return min(quarters_in_chord(note, event) for note in notes)
        return own_quarters(event)

    def _repeated_quarters(self, sign: Element) -> float:
        if sign.tag == "halfmRpt":
            return own_quarters(sign) or self.metre.quarters / 2
        return number(sign, "beatdef") * 4 / self.metre.unit or self.metre.beamed_quarters


def own_quarters(event: Element, default: str = "") -> float:
    """The length before tuplets, or 0 if none is given. What is played goes before the print."""
    plain = _QUARTERS.get(event.get("dur.ges")) or _plain_quarters(event, default)
    return dotted(plain, max(number(event, "dots.ges", _dots(event) or 0), 0))


def quarters_in_chord(note: Element, chord: Element) -> float:
    """Like `own_quarters`. A note has its chord's value and dots, unless it gives others."""
    has_dots = _dots(note) is not None or note.get("dots.ges")
    if not (has_dots or note.get("dur.ges")) and note.get("dur") in (None, chord.get("dur")):
        return own_quarters(chord)
    return own_quarters(note, chord.get("dur", ""))


def printed_quarters(event: Element) -> float:
    return dotted(_plain_quarters(event), max(_dots(event) or 0, 0))


def _dots(event: Element) -> float | None:
    written = len(event) and len(event.findall("dot"))
    return number(event, "dots") or written or (0 if event.get("dots") else None)


def _plain_quarters(event: Element, default: str = "") -> float:
    values = (event.get("dur") or default).split()
    if not all(value in _QUARTERS for value in values):
        problem = f"{' '.join(values)[:20]!r} is not a duration of common notation"
        raise fault(event, f"{problem}; correct it, or export the piece in common notation")
    return sum(_QUARTERS[value] for value in values)
