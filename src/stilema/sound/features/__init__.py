"""The features of the sound itself, in families, each column with its name and its words.

No feature depends on the gain, or on the silence at a window's ends.
"""

from collections.abc import Iterable

import numpy as np

from stilema.sound.features import dynamics, intonation, outline, timbre
from stilema.sound.features.excerpt import Excerpt
from stilema.windows.families import Family, names_of

FAMILIES = (*outline.FAMILIES, *timbre.FAMILIES, *dynamics.FAMILIES, *intonation.FAMILIES)
NAMES = names_of(FAMILIES)


def sound_features(sound: Excerpt, families: Iterable[Family]) -> np.ndarray:
    parts = [part for family in families for part in family.compute(sound)]
    return np.concatenate(parts, dtype=np.float32)
