"""Scores to MusicXML that engraves well."""

from __future__ import annotations

import html
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from stilema.errors import printable
from stilema.formats.musicxml.layout import Layer, Layout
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
    id_prefix: str = "n",
) -> bytes:
    """One document of a `MusicXmlWriter`."""
    return MusicXmlWriter(score, colours=colours, labels=labels).write(bar_rows, id_prefix)


class MusicXmlWriter:
    """A score as notation, at sounding pitch, with one part per staff. It is laid out only once.

    The note in row R has the colour ``colours[R]``, such as ``"#0072B2"``. `labels` are (time in
    quarters, text), set under the lowest staff.
    """

    def __init__(
        self, score: Score, *, colours: Mapping[int, str], labels: Sequence[tuple[float, str]]
    ) -> None:
        self._score, layout = score, Layout(score)
        self._staves = {
            staff: _StaffWriter(
                layout, staff, colours, labels if staff == layout.staves[-1] else ()
            )
            for staff in layout.staves
        }

    def write(self, bar_rows: range | None, id_prefix: str) -> bytes:
        """These rows of ``score.bars``, or all.

        The note in row R has the id ``f"{id_prefix}{R}"``, whichever bars are shown; where it is
        written as tied notes, the later ones add ``-1``, ``-2`` and so on.
        """
        title, every_bar = self._score.title, range(len(self._score.bars))
        shown = every_bar if bar_rows is None else every_bar[max(bar_rows.start, 0) : bar_rows.stop]
        lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<score-partwise version="4.0">']
        if title:
            lines.append(f"<work><work-title>{_text(title)}</work-title></work>")
        lines.append(
            "<identification><encoding><software>stilema</software></encoding></identification>"
        )
        lines += _part_list(list(self._staves))
        for staff, writer in self._staves.items():
            lines += [f'<part id="P{staff + 1}">', *writer.measures(shown, id_prefix), "</part>"]
        lines.append("</score-partwise>\n")
        return "\n".join(lines).encode()


def _text(text: str) -> str:
    return html.escape(printable(text))


def _part_list(staves: list[int]) -> list[str]:
    parts = [f'<score-part id="P{staff + 1}"><part-name/></score-part>' for staff in staves]
    if len(staves) > 1:
        symbol, joined = ("brace", "yes") if len(staves) == 2 else ("bracket", "no")
        group = f"<group-symbol>{symbol}</group-symbol><group-barline>{joined}</group-barline>"
        parts.insert(0, f'<part-group type="start" number="1">{group}</part-group>')
        parts.append('<part-group type="stop" number="1"/>')
    return ["<part-list>", *parts, "</part-list>"]


class _StaffWriter:
    def __init__(
        self,
        layout: Layout,
        staff: int,
        colours: Mapping[int, str],
        labels: Sequence[tuple[float, str]],
    ) -> None:
        self.layout, self.staff, self.colours = layout, staff, colours
        self.score, self.bars = layout.score, layout.score.bars
        self.clefs = layout.clefs(staff)
        self.labels: dict[int, list[tuple[float, str]]] = defaultdict(list)
        for quarters, text in labels:
            self.labels[int(self.bars.index_at(np.array(quarters)))].append((quarters, text))
        in_bars = (layout.spans[staff, bar] for bar in range(len(self.bars)))
        layers = sorted({layer for spans in in_bars for layer in spans})
        self.voice_numbers = {layer: number for number, layer in enumerate(layers, 1)}

    def measures(self, shown: range, id_prefix: str) -> Iterator[str]:
        self.id_prefix, self.pieces_written = id_prefix, Counter[int]()
        self._count_pieces_before(shown.start)
        signatures: list[str] = []
        for bar in shown:
            implicit = ' implicit="yes"' if self.layout.grid(bar).offset else ""
            yield f'<measure number="{self.bars.number[bar]}"{implicit}>'
            before, signatures = signatures, self._signatures(bar)
            if changed := [sign for sign in signatures if sign not in before]:
                yield f"<attributes>{''.join(changed)}</attributes>"
            yield from self._labels(bar)
            yield from self._notes(bar, opening=bar == shown.start)
            if bar == len(self.bars) - 1:
                yield '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
            yield "</measure>"

    def _count_pieces_before(self, first: int) -> None:
        """Go through the unshown bars of notes tied into `first`, so that their ids stay."""
        layers = self.layout.spans[self.staff, first].values()
        if rows := [row for spans in layers for row in spans[0][2]]:
            for bar in range(self.bars.index_at(self.score.onset_quarters[rows]).min(), first):
                for values in self._layers(bar).values():
                    self.pieces_written.update(row for value in values for row in value.rows)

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

    def _labels(self, bar: int) -> Iterator[str]:
        for quarters, text in self.labels[bar]:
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
        ties = ["stop"] * continued + ["start"] * continues
        for place, row in enumerate(value.rows):
            letter, sharps, octave = self._written_pitch(row)
            piece = self.pieces_written[row]
            self.pieces_written[row] += 1
            name = f"{self.id_prefix}{row}-{piece}" if piece else f"{self.id_prefix}{row}"
            colour = f' color="{_text(self.colours[row].upper())}"' if row in self.colours else ""
            sign = _ACCIDENTALS.get(sharps, "") if (row, value.start) in accidentals else ""
            notations = "".join(f'<tied type="{tie}"/>' for tie in ties)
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
                    f"{_notations(notations)}</note>",
                ]
            )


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
