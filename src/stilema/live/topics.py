"""Which features can be put into words for a performance."""

from collections.abc import Sequence

from stilema.live import paper_features
from stilema.live.features import FAMILIES, pitch, summary, touch, voices
from stilema.live.features.playing import is_on_the_kit
from stilema.live.methods import Ensemble, WindowMethod
from stilema.music.performance import Performance

KIT_SHARE = 0.8
_NOT_OF_DRUMS = (
    *pitch.FAMILIES,
    *summary.FAMILIES,
    *(f for f in touch.FAMILIES if f.name in ("durations", "articulation", "accents")),
)


def is_drumming(performance: Performance) -> bool:
    return bool(is_on_the_kit(performance.pitch).mean() >= KIT_SHARE)


def topics(method: WindowMethod, performance: Performance) -> list[Sequence[tuple[int, str]]]:
    """Groups of columns with their words, but none of harmony for drums or of drums for a horn."""
    if not isinstance(method, Ensemble):
        return [[column] for column in enumerate(paper_features.WORDS)]
    unspoken = _NOT_OF_DRUMS if is_drumming(performance) else voices.FAMILIES
    found: list[Sequence[tuple[int, str]]] = []
    first = 0
    for family in FAMILIES:
        if family not in unspoken and family.name != "paper_logarithms":
            found.append(list(enumerate(family.words, start=first)))
        first += len(family.words)
    return found
