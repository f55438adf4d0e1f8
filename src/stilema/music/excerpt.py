"""Short stretches of a score, to test and to calibrate on little music."""

from dataclasses import replace

import numpy as np

from stilema.music.score import Score


def random_excerpt(score: Score, notes: int, rng: np.random.Generator) -> Score:
    """All voices' notes over a stretch of time that holds about `notes` notes.

    The stretch begins and ends between onsets, so it may hold the rest of its last chord too.
    """
    onset = score.onset_quarters
    first = np.searchsorted(onset, onset[rng.integers(max(len(score) - notes, 0) + 1)])
    last = np.searchsorted(onset, onset[min(first + notes, len(score)) - 1], side="right")
    return replace(score.select(slice(first, last)), given_key=None)
