"""Scores to MusicXML that engraves well."""

from __future__ import annotations

import html
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from stilema.errors import printable
from stilema.formats.musicxml.layout import Layer, StaffLayout
from stilema.formats.musicxml.note_values import TYPE_BY_QUARTERS, Value, written_values
from stilema.formats.notation.written import sharps_in_key
from stilema.music.key import LETTERS_BY_FIFTHS
from stilema.music.score import Score

_ACCIDENTALS = {
    -3: "triple-flat",
    -2: "flat-flat",
    -1: "flat",
    0: "natural",
    1: "sharp",
    2: "double-sharp",
    3: "triple-sharp",
}


def write_musicxml(
    score: Score,
    *,
    colours: Mapping[int, str] = {},
    labels: Sequence[tuple[float, str]] = (),
    bar_rows: range | None = None,
    ids: Sequence[str] = (),
) -> bytes:
    """The score, or these rows of its bars, at sounding pitch and with one part per staff.

    The note in row R has the colour ``colours[R]`` and the id ``ids[R]``, by default ``nR``. Where
    it is written as tied notes, the later ones add ``-1``, ``-2`` and so on. `labels` are (time in
    quarters, text), set under the lowest staff.
    """
    layout, ids = StaffLayout(score), ids or [f"n{row}" for row in range(len(score))]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<score-partwise version="4.0">']
    if score.title:
        lines.append(f"<work><work-title>{_text(score.title)}</work-title></work>")
    lines.append(
        "<identification><encoding><software>stilema</software></encoding></identification>"
    )
    lines += _part_list(layout.staves, dict(enumerate(score.part_names)))
    for staff in layout.staves:
        under = labels if staff == layout.staves[-1] else ()
        writer = _StaffWriter(layout, staff, colours, ids)
        measures = writer.measures(bar_rows or range(len(score.bars)), under)
        lines += [f'<part id="P{staff + 1}">', *measures, "</part>"]
    lines.append("</score-partwise>\n")
    return "\n".join(lines).encode()


def _text(text: str) -> str:
    return html.escape(printable(text))


def _part_list(staves: list[int], names: Mapping[int, str]) -> list[str]:
    parts = [
        f'<score-part id="P{n + 1}"><part-name>{_text(names.get(n, ""))}</part-name></score-part>'
        for n in staves
    ]
    if len(staves) > 1:
        symbol, joined = ("brace", "yes") if len(staves) == 2 else ("bracket", "no")
        group = f"<group-symbol>{symbol}</group-symbol><group-barline>{joined}</group-barline>"
        parts.insert(0, f'<part-group type="start" number="1">{group}</part-group>')
        parts.append('<part-group type="stop" number="1"/>')
    return ["<part-list>", *parts, "</part-list>"]


class _StaffWriter:
    """The measures of one staff, written once and in order."""

    def __init__(
        self, layout: StaffLayout, staff: int, colours: Mapping[int, str], ids: Sequence[str]
    ) -> None:
        self.layout, self.staff, self.colours, self.ids = layout, staff, colours, ids
        self.score, self.bars = layout.score, layout.score.bars
        self.clefs = layout.clefs(staff)
        self.unsung = _lyrics(layout, staff)
        self.pieces_written = Counter[int]()
        in_bars = (layout.spans[staff, bar] for bar in range(len(self.bars)))
        layers = sorted({layer for spans in in_bars for layer in spans})
        self.voice_numbers = {layer: number for number, layer in enumerate(layers, 1)}

    def measures(self, shown: range, labels: Sequence[tuple[float, str]]) -> Iterator[str]:
        labelled: dict[int, list[tuple[float, str]]] = defaultdict(list)
        for label in labels:
            labelled[int(self.bars.index_at(np.array(label[0])))].append(label)
        signatures: list[str] = []
        for bar in shown:
            implicit = ' implicit="yes"' if self.layout.grid(bar).offset else ""
            yield f'<measure number="{self.bars.number[bar]}"{implicit}>'
            before, signatures = signatures, self._signatures(bar)
            if changed := [sign for sign in signatures if sign not in before]:
                yield f"<attributes>{''.join(changed)}</attributes>"
            yield from self._labels(bar, labelled[bar])
            yield from self._notes(bar, opening=bar == shown.start)
            if bar == len(self.bars) - 1 or self.bars.movement[bar] < self.bars.movement[bar + 1]:
                yield '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
            yield "</measure>"

    def _signatures(self, bar: int) -> list[str]:
        count, unit = int(self.bars.metre_count[bar]), float(self.bars.metre_unit[bar])
        if not unit.is_integer():  # A mensural metre, given as a bar of the same length.
            count, unit = Fraction(count / unit).limit_denominator(64).as_integer_ratio()
        sign, line, octave = self.clefs[bar]
        change = f"<clef-octave-change>{octave}</clef-octave-change>" if octave else ""
        return [
            f"<divisions>{self.layout.divisions}</divisions>",
            f"<key><fifths>{self._key_fifths(bar)}</fifths></key>",
            f"<time><beats>{count}</beats><beat-type>{unit:g}</beat-type></time>",
            f"<clef><sign>{sign}</sign><line>{line}</line>{change}</clef>",
        ]

    def _key_fifths(self, bar: int) -> int:
        return max(-7, min(7, int(self.bars.key_fifths[bar])))

    def _labels(self, bar: int, labels: list[tuple[float, str]]) -> Iterator[str]:
        for quarters, text in labels:
            offset = round(max(quarters * self.layout.divisions - self.layout.edges[bar], 0), 4)
            yield (
                '<harmony placement="below"><root><root-step text="">C</root-step></root>'
                f'<kind text="{_text(text)}">none</kind><offset>{offset:.12g}</offset></harmony>'
            )

    def _length(self, bar: int) -> int:
        return self.layout.edges[bar + 1] - self.layout.edges[bar]

    def _layers(self, bar: int) -> dict[Layer, list[Value]]:
        """The bar's layers from the top down."""
        spans = self.layout.spans[self.staff, bar] or {(-1, 0): []}

        def height(layer: Layer) -> tuple[int, float]:
            tops = [int(self.score.pitch[rows[-1]]) for _, _, rows in spans[layer]]
            return layer[0], -sum(tops) / max(len(tops), 1)

        length, grid = self._length(bar), self.layout.grid(bar)
        return {key: written_values(spans[key], length, grid) for key in sorted(spans, key=height)}

    def _notes(self, bar: int, *, opening: bool) -> Iterator[str]:
        length = self._length(bar)
        full = 4 * self.bars.metre_count[bar] / self.bars.metre_unit[bar] * self.layout.divisions
        if not self.layout.spans[self.staff, bar] and length == round(full):
            yield f'<note><rest measure="yes"/><duration>{length}</duration><voice>1</voice></note>'
            return
        layers = self._layers(bar)
        accidentals = self._accidentals(bar, layers, opening=opening)
        for place, (layer, values) in enumerate(layers.items()):
            if place:
                yield f"<backup><duration>{length}</duration></backup>"
            stem = "" if len(layers) == 1 else "down" if place else "up"
            voice = self.voice_numbers.get(layer, 1)
            for value in values:
                if value.rows:
                    yield from self._chord(bar, value, voice, stem, accidentals)
                else:
                    # Only the upper layer shows its rests: the others come and go.
                    hidden = ' print-object="no"' if place else ""
                    yield (
                        f"<note{hidden}><rest/><duration>{value.ticks}</duration>"
                        f"<voice>{voice}</voice>{_shape(value)}{_notations(_bracket(value))}</note>"
                    )

    def _written_pitch(self, row: int) -> tuple[str, int, int]:
        """The letter, the sharps and the octave."""
        sharps, letter = divmod(int(self.score.spelling[row]) + 1, 7)
        return LETTERS_BY_FIFTHS[letter], sharps, (int(self.score.pitch[row]) - sharps) // 12 - 1

    def _accidentals(
        self, bar: int, layers: dict[Layer, list[Value]], *, opening: bool
    ) -> set[tuple[int, int]]:
        """The (row, tick) of each note that the key and the bar so far would spell otherwise."""
        in_key = sharps_in_key(self._key_fifths(bar))
        in_bar: dict[tuple[str, int], int | None] = {}
        needed = set()
        heads = ((v.start, row) for values in layers.values() for v in values for row in v.rows)
        for tick, row in sorted(heads):
            letter, sharps, octave = self._written_pitch(row)
            if in_bar.get((letter, octave), in_key[letter]) == sharps:
                continue
            if self.layout.onsets[row] == self.layout.edges[bar] + tick or (opening and not tick):
                needed.add((row, tick))
                in_bar[letter, octave] = sharps
            elif not tick:  # After a tie over the barline, the next such note needs a sign.
                in_bar[letter, octave] = None
        return needed

    def _chord(
        self, bar: int, value: Value, voice: int, stem: str, accidentals: set[tuple[int, int]]
    ) -> Iterator[str]:
        start = self.layout.edges[bar] + value.start
        continued = start > self.layout.onsets[value.rows[0]]
        continues = start + value.ticks < self.layout.releases[value.rows[0]]
        ties = [tie for tie, is_tied in (("stop", continued), ("start", continues)) if is_tied]
        for place, row in enumerate(value.rows):
            letter, sharps, octave = self._written_pitch(row)
            piece = self.pieces_written[row]
            self.pieces_written[row] += 1
            name = f"{self.ids[row]}-{piece}" if piece else self.ids[row]
            colour = f' color="{_text(self.colours[row].upper())}"' if row in self.colours else ""
            sign = _ACCIDENTALS.get(sharps, "") if (row, value.start) in accidentals else ""
            notations = "".join(f'<tied type="{tie}"/>' for tie in ties)
            syllable = "" if continued else self.unsung.pop(self.layout.onsets[row], "")
            if not place:
                notations += _bracket(value)
                if not continues and any(self.score.fermata[r] for r in value.rows):
                    notations += f'<fermata type="{"inverted" if stem == "down" else "upright"}"/>'
            yield "".join(
                [
                    f'<note id="{_text(name)}"{colour}>{"<chord/>" if place else ""}',
                    f"<pitch><step>{letter}</step>{f'<alter>{sharps}</alter>' if sharps else ''}",
                    f"<octave>{octave}</octave></pitch><duration>{value.ticks}</duration>",
                    *(f'<tie type="{tie}"/>' for tie in ties),
                    f"<voice>{voice}</voice>{_shape(value, sign)}",
                    f"<stem>{stem}</stem>" if stem and value.plain_quarters < 4 else "",
                    f'<beam number="1">{value.beam}</beam>' if value.beam and not place else "",
                    f"{_notations(notations)}{syllable}</note>",
                ]
            )


def _lyrics(layout: StaffLayout, staff: int) -> dict[int, str]:
    """Each ``<lyric>`` of a staff, by its tick."""
    sung = sorted((at, text) for (at, own), text in layout.score.lyrics.items() if own == staff)
    found, in_word = {}, False
    for quarters, text in sung:
        goes_on = text.endswith("-")
        place = (("single", "begin"), ("end", "middle"))[in_word][goes_on]
        found[round(quarters * layout.divisions)] = (
            f"<lyric><syllabic>{place}</syllabic><text>{_text(text.rstrip('-'))}</text></lyric>"
        )
        in_word = goes_on
    return found


def _shape(value: Value, accidental: str = "") -> str:
    shape = f"<type>{TYPE_BY_QUARTERS[value.plain_quarters]}</type>" + "<dot/>" * value.dots
    if accidental:
        shape += f"<accidental>{accidental}</accidental>"
    if value.tuplet:
        shape += (
            f"<time-modification><actual-notes>{value.tuplet[0]}</actual-notes>"
            f"<normal-notes>{value.tuplet[1]}</normal-notes></time-modification>"
        )
    return shape


def _bracket(value: Value) -> str:
    return f'<tuplet type="{value.bracket}"/>' if value.bracket else ""


def _notations(content: str) -> str:
    return f"<notations>{content}</notations>" if content else ""
