"""The default method's features: families of histograms and means, each column with its words.

Every family is computed for every instrument, and training finds out which ones matter. A model
file lists its families by name, so a family that is changed must be given a new name.
"""

import numpy as np

from stilema.live.features import pitch, rhythm, summary, touch, voices
from stilema.live.features.playing import Playing
from stilema.live.windows import Windows

FAMILIES = (*summary.FAMILIES, *touch.FAMILIES, *pitch.FAMILIES, *rhythm.FAMILIES, *voices.FAMILIES)


def all_features(windows: Windows) -> np.ndarray:
    """Windows × features. Every window must hold a note."""
    playing = Playing(windows)
    columns = [family.compute(playing) for family in FAMILIES]
    return np.concatenate(columns, axis=1, dtype=np.float32)
