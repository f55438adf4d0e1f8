"""MEI files in common notation, versions 3 to 5, to scores."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, groupby, zip_longest

from stilema.errors import InputError
from stilema.formats.limits import MAX_NOTES, MAX_VOICES, check_limit
from stilema.formats.mei.copy_marks import with_copies
from stilema.formats.mei.layers import Bar, read_bars
from stilema.formats.mei.markup import UNMEASURED, plain_document
from stilema.formats.mei.notes import SoundingNotes
from stilema.formats.mei.timing import Timeline
from stilema.formats.notation.bars import COMMON_TIME, BarMarks, Metre, bar_number, checked_metre
from stilema.formats.notation.texts import Texts
from stilema.formats.notation.written import FIELDS, build_score
from stilema.formats.notation.xml_document import Element
from stilema.music.score import TOLERANCE_QUARTERS, Score


def read_mei(content: bytes) -> list[Score]:
    """Each movement of an MEI file."""
    try:
        root = plain_document(content)
        # Parts beside a score say the same again.
        found = root.xpath("//music//score[.//measure] | //music//parts[not(../score//measure)]")
        movements = [music for music in found if music.find(".//measure") is not None]
        work = root.xpath("normalize-space((//title)[1]//text()[normalize-space()])")
        encoder = root.xpath("normalize-space(//application/name)")
        scores = []
        for place, music in enumerate(movements, start=1):
            label, number = music.getparent().get("label", ""), str(place) if movements[1:] else ""
            scores.append(_read_movement(music, Texts(label, work, number, encoder)))
    except RecursionError:
        raise InputError("copies of copies are nested too deeply; write them out") from None
    if not scores:
        raise InputError("there is no MEI <score> with staves; export it in common notation")
    if root.find(".//tabGrp") is not None and not any(map(len, scores)):
        raise InputError("this is tablature; export it in common notation")
    return scores


def _read_movement(music: Element, texts: Texts) -> Score:
    written = [music] if music.tag == "score" else music.findall("part")
    check_limit(len(written), MAX_VOICES, "parts")
    parts = [Timeline(bars) for part in written if (bars := read_bars(part))]
    if not parts:
        raise InputError("the measures are in no <part>; correct it")
    filled = [part.filled_quarters() for part in parts]
    metres = [_metres(part.bars, own) for part, own in zip(parts, filled, strict=True)]
    longest = max(range(len(parts)), key=lambda rank: len(parts[rank].bars))
    if all(own == metres[longest][: len(own)] for own in metres):
        filled = [[max(lengths) for lengths in zip_longest(*filled, fillvalue=0)]] * len(parts)
        metres = [metres[longest]] * len(parts)
    starts = [_bar_starts(*pair) for pair in zip(filled, metres, strict=True)]

    table: list[float] = []
    sounding: dict[tuple[int, int], str] = {}
    syllables = _first_verse(music)
    for rank, part in enumerate(parts):
        staves = {n: rank * MAX_VOICES + row for row, n in enumerate(part.bars[-1].staves)}
        texts.part_names |= {staves[n]: staff.name for n, staff in part.bars[-1].staves.items()}
        notes = with_copies(list(SoundingNotes(part, starts[rank])), part, starts[rank])
        voices = {note.event.voice for note in notes}
        order = sorted(voices, key=lambda v: (staves[v[0]], len(v[1].rstrip("+")), v[1]))
        rows = {voice: rank * MAX_NOTES + row for row, voice in enumerate(order)}
        for note in notes:
            table += (note.onset, rows[note.event.voice], staves[note.staff], note.quarters)
            table += (note.pitch, note.spelling, note.marks)
            sounding[rank, staves[note.staff]] = note.staff
            if syllable := syllables.get(note.element) or syllables.get(note.event.element):
                texts.lyrics.setdefault((note.onset, staves[note.staff]), syllable)
        check_limit(len(table) / len(FIELDS), MAX_NOTES, "notes")

    marks = _bar_marks(parts[longest].bars, starts[longest], metres[longest])
    # Horns are written without the key signature of the piece.
    keyed = [
        [(t, b.staves[n]) for t, b in zip(starts[r], parts[r].bars, strict=False) if n in b.staves]
        for (r, _), n in sorted(sounding.items())
    ]
    keys = min(keyed, key=lambda staff: staff[0][1].shift_fifths != 0, default=[])
    marks.key_fifths = {time: staff.key_fifths + staff.shift_fifths for time, staff in keys}
    return build_score(
        table,
        marks,
        texts,
        end_quarters=max(times[-1] for times in starts),
        declared_key=keys[0][1].declared_key() if keys else None,
    )


def _first_verse(music: Element) -> dict[Element, str]:
    """The syllable of each note or chord that has one."""
    found: dict[Element, str] = {}
    for syllable in music.iter("syl"):
        sung = next(syllable.iterancestors("note", "chord"), None)
        text = "".join(syllable.itertext()).strip()
        if sung is not None and syllable.getparent().get("n", "1") == "1" and text:
            hyphen = "-" if syllable.get("wordpos") in ("i", "m") else ""
            found.setdefault(sung, text + hyphen)
    return found


def _metres(bars: list[Bar], filled: list[float]) -> list[Metre | None]:
    """That of most staves; or the commonest bar, under a mensuration sign or before any metre."""
    stated = []
    for bar in bars:
        votes = Counter(staff.metre or staff.mensuration for staff in bar.staves.values())
        del votes[""]
        stated.append(max(votes, key=votes.__getitem__, default=""))
    metres: list[Metre | None] = []
    for sign, run in groupby(stated):
        count = len(list(run))
        metre = sign if isinstance(sign, Metre) else None
        if not metre and (sign or 1 < count < len(bars)):
            lengths = Counter(round(q, 4) for q in filled[len(metres) : len(metres) + count] if q)
            quarters = max(lengths, key=lengths.__getitem__, default=0)
            units = (1, 2, 4) if quarters >= 8 else (2, 4) if sign else (4,)
            unit = next((unit for unit in units if quarters * unit % 4 == 0), 8)
            metre = checked_metre(max(round(quarters * unit / 4), 1), unit) if quarters else None
        metres += [metre] * count
    return metres


def _bar_starts(filled: list[float], metres: list[Metre | None]) -> list[float]:
    """The start of each bar and the end of the last. A bar that only rests is a full one."""
    usual = Counter(filter(None, filled)).most_common(1) or [(COMMON_TIME.quarters, 0)]
    lengths = (
        length if length > TOLERANCE_QUARTERS else metre.quarters if metre else usual[0][0]
        for length, metre in zip(filled, metres, strict=True)
    )
    return [round(time, 9) for time in accumulate(lengths, initial=0.0)]


def _bar_marks(bars: list[Bar], starts: list[float], metres: list[Metre | None]) -> BarMarks:
    marks = BarMarks()
    latest = None
    for bar, start, metre in zip(bars, starts, metres, strict=False):
        number = bar_number(bar.measure.get("n", ""))
        marks.barlines[start] = None if number is None else number + bar.bars_into_rest
        if bar.measure.get("type") == UNMEASURED:
            events = (event for layer in bar.layers.values() for event in layer)
            marks.barlines |= {start + e.offset: None for e in events if e.element.tag == "barLine"}
        if metre and metre != latest:
            marks.metres[start] = latest = metre
    return marks
