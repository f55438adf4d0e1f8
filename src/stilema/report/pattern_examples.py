"""A few engraved bars that show a pattern in a piece."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.attribution.patterns.viewpoints import Occurrences, Viewpoint
from stilema.formats.musicxml_writer import write_musicxml
from stilema.music.score import Score
from stilema.report.engraving import engrave
from stilema.report.player import playable
from stilema.theory.harmony import analyse


def engraved_examples(
    wanted: Sequence[tuple[Score, int, str]], viewpoints: Sequence[Viewpoint]
) -> list[dict[str, Any]]:
    """For each score, pattern key and colour: its `bar`, its `systems` and its `notes` to play."""
    examples, documents = [], []
    for number, (score, key, colour) in enumerate(wanted):
        harmony = analyse(score)
        found = Occurrences.of(harmony, viewpoints)
        hits = np.flatnonzero(found.key == key)
        rows = found.notes_of(hits[len(hits) // 2])
        bar_rows = score.bars.index_at(score.onset_quarters)
        first = min(bar_rows[rows].min(), max(bar_rows[rows].max() - 1, 0))
        shown = range(first, bar_rows[rows].max() + 1)
        prefix = f"x{number}-"
        colours = dict.fromkeys(rows.tolist(), colour)
        documents.append(write_musicxml(score, colours=colours, bar_rows=shown, id_prefix=prefix))
        heard = np.flatnonzero((bar_rows >= shown.start) & (bar_rows < shown.stop))
        examples.append(
            {
                "bar": int(score.bars.number[bar_rows[rows].min()]),
                "notes": playable(score, harmony.beats, heard, id_prefix=prefix),
            }
        )
    pictures = engrave(documents, page_width=1200)
    return [
        example | {"systems": systems} for example, systems in zip(examples, pictures, strict=True)
    ]
