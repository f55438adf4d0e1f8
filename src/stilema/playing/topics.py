"""Which features can be put into words for a performance."""

from collections.abc import Sequence

from stilema.music.performance import Performance
from stilema.playing import paper_features
from stilema.playing.features import FAMILIES, pitch, registers, summary, touch
from stilema.playing.features.columns import is_on_the_kit
from stilema.playing.methods import Ensemble, WindowMethod

Topic = Sequence[tuple[int, str]]
KIT_SHARE = 0.8
_NOT_OF_DRUMS = (
    *pitch.FAMILIES,
    *summary.FAMILIES,
    *(f for f in touch.FAMILIES if f.name in ("durations", "articulation", "accents")),
)


def is_drumming(performance: Performance) -> bool:
    return bool(is_on_the_kit(performance.pitch).mean() >= KIT_SHARE)


def topics(method: WindowMethod, performance: Performance) -> list[Topic]:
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
