"""Notes as a page's player takes them."""

import numpy as np

from stilema.music.score import Score
from stilema.theory.beats import Beats

BEAT_SECONDS = 0.7


def playable(score: Score, beats: Beats, *, from_quarters: float = 0) -> list[tuple]:
    """Each note's onset and duration in seconds, at a walking pace, and its key."""
    edges = np.r_[beats.onset_quarters, beats.onset_quarters[-1] + beats.length_quarters[-1]]
    quarters = np.maximum([score.onset_quarters, score.release_quarters], from_quarters)
    onset, release = np.interp(quarters, edges, np.arange(len(edges)) * BEAT_SECONDS)
    times = np.round([onset - onset.min(initial=np.inf), release - onset], 3).tolist()
    return list(zip(*times, score.pitch.tolist(), strict=True))
