"""The four habits by which the paper's section 4 tells Bach from the early Baroque, counted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stilema.evidence import shown_name
from stilema.experts.contexts import PHRASE, PHRASE_POSITIONS, Contexts
from stilema.learn.contrasts import FALSE_DISCOVERY_RATE, RankTest
from stilema.learn.method import Labels
from stilema.patterns.rates import figure, shares_of
from stilema.results import Table

HABITS = (
    "keeps the harmony when the melody keeps its note, within a phrase",
    "reaches the tonic parallel (Tp, vi) from its own dominant (DP, III), in major",
    "ends a phrase with a cadence in Sp (ii), DD (II) or D (V), in major",
    "leaves the dominant deceptively, for the sixth degree",
)
_SP, _DD, _DP, _D, _TP, _FLAT_SIXTH = 2 * 3 + 1, 2 * 3, 4 * 3, 7 * 3, 9 * 3 + 1, 8 * 3


def habit_counts(piece: Contexts) -> tuple[np.ndarray, np.ndarray]:
    """How often the piece does each, and how often it could have."""
    note_before, note, _, _, _, before, *_ = piece.features.T.astype(int)
    harmony, position = piece.outputs[:, 0].astype(int), piece.features[:, PHRASE]
    within = (position > 0) & (position < PHRASE_POSITIONS.index("end"))
    ends = np.isin(position, [PHRASE_POSITIONS.index(name) for name in ("end", "final")])
    from_own_dominant = before == (harmony // 3 + 7) % 12 * 3
    chances_and_hits = (
        (within & (note == note_before), harmony == before),
        ((harmony == _TP) & (before != _TP) & (not piece.minor), before == _DP),
        (ends & (not piece.minor), np.isin(harmony, (_SP, _DD, _D)) & from_own_dominant),
        ((before == _D) & (harmony != _D), harmony == (_FLAT_SIXTH if piece.minor else _TP)),
    )
    chances, hits = map(np.array, zip(*chances_and_hits, strict=True))
    return (chances & hits).sum(axis=1), chances.sum(axis=1)


def habit_records(
    pieces: Sequence[Contexts], labels: Labels, styles: Sequence[str]
) -> list[dict[str, Any]]:
    """For each habit and style: `count`, `share` (None without a chance) and `p_value`."""
    _, style_of = labels.works()
    counts, chances = map(labels.sum_by_work, np.stack(list(map(habit_counts, pieces)), axis=1))
    test = RankTest(shares_of(counts, chances), style_of)
    members = np.eye(len(styles), dtype=int)[:, style_of]
    shares = np.where(members @ chances > 0, test.means, np.array(None))
    tables = {"count": members @ counts, "share": shares, "p_value": test.p_values}
    return [
        {"habit": habit}
        | {key: dict(zip(styles, t[:, row].tolist(), strict=True)) for key, t in tables.items()}
        for row, habit in enumerate(HABITS)
    ]


def habits_table(records: Sequence[dict[str, Any]]) -> Table:
    def cell(share: float | None, count: int, p_value: float) -> str:
        if share is None:
            return "–"
        return figure(share, count, "chances") + (" *" if p_value < FALSE_DISCOVERY_RATE else "")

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
