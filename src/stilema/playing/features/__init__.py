"""The default method's features: families of histograms and means, each column with its words.

Every family is computed for every instrument, and training finds out which ones matter.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from stilema.playing.features import (
    flow,
    harmony,
    inflection,
    pitch,
    registers,
    rhythm,
    summary,
    touch,
)
from stilema.playing.features.columns import Playing
from stilema.playing.features.histograms import BinLayout, Part
from stilema.playing.windows import Windows, one_note_window
from stilema.windows.families import names_of, positions

FAMILIES = (
    *summary.FAMILIES,
    *touch.FAMILIES,
    *pitch.FAMILIES,
    *rhythm.FAMILIES,
    *registers.FAMILIES,
    *harmony.FAMILIES,
    *inflection.FAMILIES,
)
NAMES = names_of(FAMILIES)
FLOW_NAMES = names_of(flow.FAMILIES)


@cache
def extractor_of(names: tuple[str, ...]) -> Callable[[Windows], np.ndarray]:
    """Gives windows × these features, computing no family that is not among them."""
    wanted = set(names)
    families = [
        family for family in (*FAMILIES, *flow.FAMILIES) if not wanted.isdisjoint(family.names)
    ]
    columns = positions(names, names_of(families))

    def parts(windows: Windows) -> list[Part]:
        playing = Playing(windows)
        return [part for family in families for part in family.compute(playing)]

    layout = BinLayout(parts(one_note_window()), columns)
    return lambda windows: layout.fill(parts(windows), len(windows.start))
