"""Whether numbered pieces have a home key, as a work's movements do and a set does not."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stilema.music.score import TOLERANCE_QUARTERS, Score

# The centres of two keys that lie a fifth apart are about 0.26 apart.
SAME_SCALE = 0.15


def works_by_key(scores: Sequence[Score]) -> list[list[int]]:
    """The places of these pieces, in order, as one work or as several.

    One work ends in the key in which it began, or has most of its movements on one final. Two
    pieces may be any two of its movements. In a set, only neighbours on one final stay together.
    """
    finals = np.array([_final(score) for score in scores])
    returns = finals[0] == finals[-1] or _share_a_scale(scores[0], scores[-1])
    is_one = len(scores) < 3 or returns or 2 * np.bincount(finals).max() > len(scores)
    breaks = [] if is_one else np.flatnonzero(np.diff(finals)) + 1
    return [part.tolist() for part in np.split(np.arange(len(scores)), breaks)]


def _final(score: Score) -> int:
    """The pitch class of the lowest note of the last chord."""
    ends = score.onset_quarters + score.duration_quarters
    return int(score.pitch[ends >= ends.max() - TOLERANCE_QUARTERS].min()) % 12


def _share_a_scale(*scores: Score) -> bool:
    """Whether their notes have one centre on the circle of fifths, as far as their number tells."""
    one, other = (np.exp(2j * np.pi * 7 / 12 * score.pitch.astype(int)).mean() for score in scores)
    standard_error = np.sqrt(sum(1 / len(score) for score in scores))
    return bool(abs(one - other) < max(SAME_SCALE, 2.5 * standard_error))
