"""The four habits by which the paper's section 4 tells Bach from the early Baroque, counted."""

import numpy as np

from stilema.attribution.contexts import PHRASE, PHRASE_POSITIONS, Contexts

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
