"""The default method's features: families of histograms and means, each column with its words.

Every family is computed for every instrument, and training finds out which ones matter. A model
file lists its families by name, so a family that is changed must be given a new name.
"""

from functools import cache

import numpy as np

from stilema.live.features import pitch, rhythm, summary, touch, voices
from stilema.live.features.histograms import Layout, Part
from stilema.live.features.playing import Playing
from stilema.live.windows import Windows, one_note_window

FAMILIES = (*summary.FAMILIES, *touch.FAMILIES, *pitch.FAMILIES, *rhythm.FAMILIES, *voices.FAMILIES)


def all_features(windows: Windows) -> np.ndarray:
    """Windows × features. Every window must hold a note."""
    return _layout().fill(_parts(windows), len(windows.start))


def _parts(windows: Windows) -> list[Part]:
    playing = Playing(windows)
    return [part for family in FAMILIES for part in family.compute(playing)]


@cache
def _layout() -> Layout:
    return Layout(_parts(one_note_window()))
