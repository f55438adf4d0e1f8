"""A few engraved bars that show some notes of a piece, in colour."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stilema.formats.musicxml.writer import write_musicxml
from stilema.music.score import TOLERANCE_QUARTERS, Score
from stilema.report.player import playable
from stilema.theory.beats import find_beats

MOST_BARS, NEAR_BARS = 6, 12
PAGE_WIDTH = 1250


class Example(NamedTuple):
    """`notes` are all those of its bars, for the player."""

    document: bytes
    bars: str
    notes: list[tuple]

    @classmethod
    def of(cls, score: Score, rows: np.ndarray, colour: str, prefix: str) -> Example:
        begun = score.bars.index_at(score.onset_quarters)
        ended = score.bars.index_at(score.release_quarters - 2 * TOLERANCE_QUARTERS)
        # A long note that only lies under the rest need not be shown from its start.
        first = max(begun[rows].min(), min(ended[rows].min(), begun[rows].max() - 1))
        last = min(begun[rows].max(), first + MOST_BARS - 1)
        if first == last:
            first, last = (first, last + 1) if last < begun.max() else (max(first - 1, 0), last)
        heard = np.flatnonzero((ended >= first) & (begun <= last))
        # Laying out a whole work would cost far more than this engraving. These decide the clefs.
        near = np.flatnonzero((ended >= first - NEAR_BARS) & (begun <= last + NEAR_BARS))
        document = write_musicxml(
            replace(score.select(near), title=""),
            colours=dict.fromkeys(np.flatnonzero(np.isin(near, rows)).tolist(), colour),
            bar_rows=range(first, last + 1),
            id_prefix=prefix,
        )
        numbers = list(dict.fromkeys(map(str, score.bars.number[[first, last]])))
        bars = f"bar{'s' * (len(numbers) - 1)} {'–'.join(numbers)}"
        start = score.bars.start_quarters[first]
        notes = playable(score, find_beats(score), heard, id_prefix=prefix, from_quarters=start)
        named = zip(notes, np.searchsorted(near, heard), strict=True)
        return cls(document, bars, [(*note[:3], f"{prefix}{row}") for note, row in named])
