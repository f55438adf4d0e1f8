"""Counts of how a piece is set in parts, which add up over a style and guide harmonization."""

import numpy as np

from stilema.theory.harmony import Harmony

BEATS, FOUR_PART_BEATS = range(2)


def part_writing_counts(harmony: Harmony) -> np.ndarray:
    rows = harmony.slices.index_at(harmony.beats.onset_quarters)
    parts = harmony.slices.sounding[rows].sum(axis=1)
    return np.array([np.count_nonzero(parts), np.count_nonzero(parts == 4)])
