"""The four habits by which the paper's section 4 tells Bach from the early Baroque, counted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.attribution.usage import SIGNIFICANT, works_of
from stilema.evidence import shown_name
from stilema.experts.contexts import PHRASE, PHRASE_POSITIONS, Contexts
from stilema.learn.method import Labels
from stilema.learn.significance import holm, mann_whitney
from stilema.patterns.rates import figure
from stilema.results import Table

HABITS = (
    "keeps the harmony when the melody keeps its note, within a phrase",
    "reaches the tonic parallel (Tp, vi) from its own dominant (DP, III), in major",
    "ends a phrase with a cadence in Sp (ii), DD (II) or D (V), in major",
    "leaves the dominant deceptively, for the sixth degree",
)
_SP, _DD, _DP, _D, _TP, _FLAT_SIXTH = 2 * 3 + 1, 2 * 3, 4 * 3, 7 * 3, 9 * 3 + 1, 8 * 3


def habit_counts(piece: Contexts) -> np.ndarray:
    """Habits × 2: how often the piece does it, and how often it could have."""
    note_before, note, _, _, _, before, *_ = piece.features.T.astype(int)
    harmony, position = piece.outputs[:, 0].astype(int), piece.features[:, PHRASE]
    within = (position > 0) & (position < PHRASE_POSITIONS.index("end"))
    ends = np.isin(position, [PHRASE_POSITIONS.index(name) for name in ("end", "final")])
    from_own_dominant = before == (harmony // 3 + 7) % 12 * 3
    chances_and_deeds = (
        (within & (note == note_before), harmony == before),
        ((harmony == _TP) & (before != _TP) & (not piece.minor), before == _DP),
        (ends & (not piece.minor), np.isin(harmony, (_SP, _DD, _D)) & from_own_dominant),
        ((before == _D) & (harmony != _D), harmony == (_FLAT_SIXTH if piece.minor else _TP)),
    )
    return np.array([[(chance & deed).sum(), chance.sum()] for chance, deed in chances_and_deeds])


def habit_records(
    pieces: Sequence[Contexts], labels: Labels, styles: Sequence[str]
) -> list[dict[str, Any]]:
    """For each habit and style its `count`, its `share` (None without a chance) and its `p_value`.

    The test is Mann and Whitney's, on each work's rate against the other styles' works.
    """
    work, style_of = works_of(labels)
    counts = np.zeros((len(style_of), len(HABITS), 2), int)
    np.add.at(counts, work, list(map(habit_counts, pieces)))
    records, p_values = [], np.ones((len(HABITS), len(styles)))
    for habit, (deeds, chances) in enumerate(counts.transpose(1, 2, 0)):
        rate, style = deeds[chances > 0] / chances[chances > 0], style_of[chances > 0]
        share: dict[str, float | None] = dict.fromkeys(styles)
        for own in np.unique(style):
            share[styles[own]] = float(rate[style == own].mean())
            p_values[habit, own] = mann_whitney(rate[style == own], rate[style != own])
        count = dict(zip(styles, np.bincount(style_of, deeds).astype(int).tolist(), strict=True))
        records.append({"habit": HABITS[habit], "count": count, "share": share})
    return [
        record | {"p_value": dict(zip(styles, corrected, strict=True))}
        for record, corrected in zip(records, holm(p_values).tolist(), strict=True)
    ]


def habits_table(records: Sequence[dict[str, Any]]) -> Table:
    def cell(share: float | None, count: int, p_value: float) -> str:
        if share is None:
            return "–"
        return figure(share, count, "chances") + " *" * (p_value < SIGNIFICANT)

    rows = [
        (r["habit"], *map(cell, r["share"].values(), r["count"].values(), r["p_value"].values()))
        for r in records
    ]
    note = (
        "The four by which Hörnel and Olbrich (1999) tell Bach from Scheidt; they suit chorales "
        "best. * differs from the other styles (Mann-Whitney test by work, corrected p < 0.05)."
    )
    styles = map(shown_name, records[0]["share"])
    return Table("Harmonic habits", ("how often a style…", *styles), rows, note)
