"""Which features can be put into words for a performance."""

from stilema.music.performance import Performance
from stilema.playing import paper_features
from stilema.playing.alterations import is_drumming
from stilema.playing.features import FAMILIES, registers
from stilema.playing.methods import Ensemble, PlayingMethod
from stilema.windows.findings import Topic

_ALSO_OF_DRUMS = ("velocities", "swing")


def topics(method: PlayingMethod, performance: Performance) -> list[Topic]:
    """Groups of columns with their words, but none of harmony for drums or of drums for a horn."""
    if not isinstance(method, Ensemble):
        return [[pair] for pair in zip(method.paper_columns, paper_features.WORDS, strict=True)]
    if is_drumming(performance):
        spoken = [f for f in FAMILIES if f in registers.FAMILIES or f.name in _ALSO_OF_DRUMS]
    else:
        spoken = [
            f for f in FAMILIES if f not in registers.FAMILIES and f.name != "paper_logarithms"
        ]
    column = {name: position for position, name in enumerate(method.feature_names)}
    return [
        [(column[n], w) for n, w in zip(f.column_names, f.words, strict=True) if w and n in column]
        for f in spoken
    ]
