"""Bars of a score, engraved with some notes marked, and ready for the page's player."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from stilema.formats.musicxml.writer import write_musicxml
from stilema.music.score import TOLERANCE_QUARTERS, Score
from stilema.report.engraving import PAGE_WIDTH, engrave
from stilema.report.player import playable
from stilema.theory.beats import Beats, find_beats

COLUMN_WIDTH, MOST_COLUMN_BARS = 1250, 6
# Laying out a whole work would cost far more than engraving a few bars. These decide the clefs.
NEAR_BARS = 12


@dataclass(frozen=True, eq=False)
class MusicExample:
    """Some bars of a score, to be engraved.

    `bar_rows` are rows of its bars, `colours` those of its notes by row, and `voices` the ones
    to show, if not all. `labels` are (time in quarters, text). `beats` set the player's pace,
    if they are known already. The note in row R has the id `id_prefix` + R.
    """

    score: Score
    bar_rows: range
    colours: Mapping[int, str] = field(default_factory=dict)
    voices: Sequence[int] | None = None
    labels: Sequence[tuple[float, str]] = ()
    beats: Beats | None = None
    id_prefix: str = ""
    width: int = PAGE_WIDTH

    @classmethod
    def around(cls, score: Score, rows: np.ndarray, colour: str) -> MusicExample:
        """The bars that show these notes, at least two, for a column of half a page."""
        begun, ended = _bars_of_notes(score)
        # A long note that only lies under the rest need not be shown from its start.
        first = max(begun[rows].min(), min(ended[rows].min(), begun[rows].max() - 1))
        last = min(begun[rows].max(), first + MOST_COLUMN_BARS - 1)
        if first == last:
            own = begun[score.bars.movement[begun] == score.bars.movement[first]]
            first, last = (first, last + 1) if last < own[-1] else (max(first - 1, own[0]), last)
        colours = dict.fromkeys(np.asarray(rows).tolist(), colour)
        unnamed = replace(score, part_names=(), _checked=True)
        return cls(unnamed, range(first, last + 1), colours, width=COLUMN_WIDTH)


class Engraved(NamedTuple):
    """An example as a page shows it: an SVG for each system, its bars in words, and its notes."""

    systems: list[str]
    bars: str
    notes: list[tuple]


def engrave_examples(examples: Sequence[MusicExample]) -> list[Engraved]:
    """All those of one page, so that the engraver starts once and no two notes share an id."""
    written = [_written(each, each.id_prefix or f"x{n}-") for n, each in enumerate(examples)]
    pictures = engrave([document for document, _ in written], [each.width for each in examples])
    return [
        Engraved(systems, each.score.bars.words(each.bar_rows[0], each.bar_rows[-1]), notes)
        for each, systems, (_, notes) in zip(examples, pictures, written, strict=True)
    ]


def _written(example: MusicExample, prefix: str) -> tuple[bytes, list[tuple]]:
    score, first, last = example.score, example.bar_rows[0], example.bar_rows[-1]
    begun, ended = _bars_of_notes(score)
    is_near = (ended >= first - NEAR_BARS) & (begun <= last + NEAR_BARS)
    is_shown = example.voices is None or np.isin(score.voice, example.voices)
    rows = np.flatnonzero(is_near & is_shown)
    near, ids = score.select(rows), [f"{prefix}{row}" for row in rows]
    colours = {n: example.colours[r] for n, r in enumerate(rows.tolist()) if r in example.colours}
    document = write_musicxml(
        near, colours=colours, labels=example.labels, bar_rows=example.bar_rows, ids=ids
    )
    heard = np.flatnonzero((ended[rows] >= first) & (begun[rows] <= last))
    start, beats = score.bars.start_quarters[first], example.beats or find_beats(near)
    notes = playable(near.select(heard), beats, from_quarters=start)
    return document, [(*note, ids[n]) for note, n in zip(notes, heard, strict=True)]


def _bars_of_notes(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The row of the bar in which each note begins, and of that in which it ends."""
    times = score.onset_quarters, score.release_quarters - 2 * TOLERANCE_QUARTERS
    return score.bars.index_at(times[0]), score.bars.index_at(times[1])
