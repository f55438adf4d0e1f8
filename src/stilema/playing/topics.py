"""Which features can be put into words for a performance."""

from stilema.music.performance import Performance
from stilema.playing import paper_features
from stilema.playing.alterations import is_drumming
from stilema.playing.features import FAMILIES, harmony, pitch, registers, summary, touch
from stilema.playing.methods import Ensemble, PlayingMethod
from stilema.window_findings import Topic

_NOT_OF_DRUMS = (
    *pitch.FAMILIES,
    *harmony.FAMILIES,
    *summary.FAMILIES,
    *(f for f in touch.FAMILIES if f.name in ("durations", "articulation", "accents")),
)


def topics(method: PlayingMethod, performance: Performance) -> list[Topic]:
    """Groups of columns with their words, but none of harmony for drums or of drums for a horn."""
    if not isinstance(method, Ensemble):
        return [[pair] for pair in zip(method.paper_columns, paper_features.WORDS, strict=True)]
    unspoken = _NOT_OF_DRUMS if is_drumming(performance) else registers.FAMILIES
    column = {name: position for position, name in enumerate(method.feature_names)}
    return [
        [(column[n], w) for n, w in zip(f.column_names, f.words, strict=True) if n in column]
        for f in FAMILIES
        if f not in unspoken and f.name != "paper_logarithms"
    ]
