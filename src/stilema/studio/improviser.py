"""The simulated improviser, as a player of a set's styles."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Callable, Iterator, Sequence

from stilema.corpus.listing import comparable
from stilema.formats.midi_messages import Timed
from stilema.playing.simulation import MANNERS, improvise

TURN_SECONDS = 12


def improvising(
    styles: Sequence[str], *, asked: str | None, on_turn: Callable[[str], object]
) -> Iterator[Timed]:
    """The style that is `asked` for, or each in turn, without end.

    A style that is not one of the improviser's own manners is played in a manner that is free.
    """
    free = itertools.cycle([m for m in MANNERS if m not in map(comparable, styles)] or MANNERS)
    manners = {s: comparable(s) if comparable(s) in MANNERS else next(free) for s in styles}
    for turn, style in enumerate(itertools.cycle([asked] if asked else styles)):
        on_turn(style)
        for at, message in improvise(manners[style], TURN_SECONDS, seed=secrets.randbits(32)):
            yield turn * TURN_SECONDS + at, message
