"""Notes of a score as a place that a reader can look up."""

from __future__ import annotations

from typing import Any

import numpy as np

from stilema.music.records import as_records
from stilema.music.score import Score


def places(score: Score, rows: np.ndarray) -> list[dict[str, Any]]:
    """For each row of notes: its `voices`, where its first begins, and the `end_bar` of its last.

    A note of -1 is none.
    """
    rows = np.where(rows < 0, rows[:, :1], rows)
    onsets = score.onset_quarters[rows]
    columns = score.bars.places(onsets.min(axis=1))
    columns["end_bar"] = score.bars.locate(onsets.max(axis=1))[0]
    return [
        {"voices": sorted(set(voices)), **place}
        for voices, place in zip(score.voice[rows].tolist(), as_records(columns), strict=True)
    ]


def place_words(record: dict[str, Any], prefix: str = "") -> str:
    """The place whose keys have this prefix, as in "bars 5–12, voices 0 2"."""
    voices, first, last = (record[prefix + key] for key in ("voices", "bar", "end_bar"))
    number = record.get(prefix + "movement")
    movement = f"movement {number}, " if number else ""
    bars = f"bar {first}" if first == last else f"bars {first}–{last}"
    return f"{movement}{bars}, {'voices' if voices[1:] else 'voice'} {' '.join(map(str, voices))}"
