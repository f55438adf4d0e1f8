"""Notes as a page's player takes them."""

import numpy as np

from stilema.music.score import Score
from stilema.theory.beats import Beats

BEAT_SECONDS = 0.7


def playable(
    score: Score, beats: Beats, rows: np.ndarray, *, id_prefix: str, from_quarters: float = 0
) -> list[tuple]:
    """Onset and duration in seconds, key and element id of these notes, at a walking pace."""
    edges = np.r_[beats.onset_quarters, beats.onset_quarters[-1] + beats.length_quarters[-1]]
    quarters = np.array([score.onset_quarters[rows], score.release_quarters[rows]])
    onset, release = np.interp(
        np.maximum(quarters, from_quarters), edges, np.arange(len(edges)) * BEAT_SECONDS
    )
    return list(
        zip(
            np.round(onset - onset.min(initial=np.inf), 3).tolist(),
            np.round(release - onset, 3).tolist(),
            score.pitch[rows].tolist(),
            [f"{id_prefix}{row}" for row in rows],
            strict=True,
        )
    )
