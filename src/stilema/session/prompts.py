"""What the player is asked for, and when: section 2 of Dannenberg, Thom and Watson."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from stilema.corpus.takes import MAX_TAKE_SECONDS
from stilema.errors import InputError

PAPER_STYLES = ("lyrical", "frantic", "syncopated", "pointillistic")
# The player needs four seconds to change gear, and spends the last one expecting the next prompt.
SETTLING_SECONDS, EXPECTING_SECONDS = 4.0, 1.0
MAX_ROUNDS = 1000


class Prompt(NamedTuple):
    """Where a recording stands. While the device is away it is `paused`."""

    style: str
    number: int
    total: int
    elapsed_seconds: float
    seconds: float
    kept_seconds: tuple[float, float]
    notes: int = 0
    paused: bool = False


def shuffled_rounds(styles: Sequence[str], rounds: int, *, seed: int | None) -> list[str]:
    """Every style once a round, and none twice running if there are several."""
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"cannot record {rounds} rounds; choose 1 to {MAX_ROUNDS}")
    random = Random(seed)
    order: list[str] = []
    while len(order) < rounds * len(styles):
        turn = random.sample(styles, len(styles))
        if len(styles) == 1 or order[-1:] != turn[:1]:
            order += turn
    return order


def kept_span(seconds: float, start: float | None, end: float | None) -> tuple[float, float]:
    """The part of a take to train on. In a take under 15 s the usual margins shrink with it."""
    if not 1 <= seconds <= MAX_TAKE_SECONDS:
        raise InputError(f"a take cannot last {seconds:g} s; choose 1 to {MAX_TAKE_SECONDS}")
    scale = min(seconds / 15, 1)
    start = round(SETTLING_SECONDS * scale, 2) if start is None else start
    end = round(seconds - EXPECTING_SECONDS * scale, 2) if end is None else end
    if not 0 <= start < end <= seconds:
        raise InputError(
            f"cannot keep seconds {start:g} to {end:g} of a take of {seconds:g} s; "
            "change --keep-from or --keep-to"
        )
    return start, end
