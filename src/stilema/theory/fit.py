"""Whether somebody's chords are those of a score's notes."""

import numpy as np

from stilema.errors import InputError
from stilema.music.score import Score
from stilema.theory.chords import TRIAD_SEMITONES
from stilema.theory.slices import Slices

# A chord fits if it holds nearly as much of what sounds as any triad does. So runs and passing
# notes, which no chord holds, count against none.
LEAST_SHARE_OF_BEST = 0.8
# An analyst may hear a share of the chords in their own way, and a few more in a short sketch.
MOST_MISFIT_SHARE, MOST_FURTHER_MISFITS = 0.2, 2
_TRIADS = np.eye(12)[(np.arange(12)[:, None, None] + TRIAD_SEMITONES) % 12].sum(2).reshape(-1, 12)


def check_fit(score: Score, onset_quarters: np.ndarray, members: np.ndarray) -> None:
    """Refuse chords, given in order as rows of twelve pitch classes, that miss the notes."""
    misfits = _shares_of_best(score, onset_quarters, members) < LEAST_SHARE_OF_BEST
    if misfits.sum() > MOST_MISFIT_SHARE * len(misfits) + MOST_FURTHER_MISFITS:
        # They begin where the chords so far have fitted best.
        lead = np.append(0, np.cumsum(misfits - MOST_MISFIT_SHARE))
        bar = score.bars.number[score.bars.index_at(onset_quarters)[lead[:-1].argmin()]]
        raise InputError(
            f"{misfits.sum()} of its {len(misfits)} chords do not fit the score's notes, from bar "
            f"{bar} on; give this piece's analysis, in the score's key and with its bar numbers"
        )


def _shares_of_best(score: Score, onset_quarters: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each chord is heard until the next or the end of its bar, as an analysis may stop early."""
    slices = Slices.of(score)
    bar_ends = np.append(score.bars.start_quarters[1:], score.end_quarters)
    bar_end = bar_ends[score.bars.index_at(onset_quarters)]
    spans = [onset_quarters, np.minimum(np.append(onset_quarters[1:], np.inf), bar_end)]
    times = slices.start_quarters
    so_far = np.cumsum(slices.sounding[:-1] * np.diff(times)[:, None], axis=0)
    before, after = np.stack([np.interp(spans, times, np.r_[0, one]) for one in so_far.T], axis=2)
    heard = after - before
    best = (heard @ _TRIADS.T).max(axis=1)
    return np.divide((heard * members).sum(axis=1), best, out=np.ones(len(best)), where=best > 1e-3)
