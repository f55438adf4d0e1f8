"""Which note a note-off ends, when one key is struck again before it is released.

While each strike gets a note-off, the notes end in the order they began. But a cable may lose a
note-off, and a drum module sends one for a pad struck twice. Ending notes in order would then give
every later note of the key the note-off of the next.
"""

from __future__ import annotations

from collections.abc import Sequence

# No played note is this short, so a note-off this soon after a strike is for an earlier one.
LEGATO_SECONDS = 0.02


def unreleased(strikes: Sequence[float], releases: Sequence[float], *, legato: float) -> set[int]:
    """The strikes of one key that are left without a note-off. The rest end in order.

    Both are sorted times, and there are fewer releases. Each release is set against the latest
    strike that came more than `legato` before it.
    """
    waiting: list[int] = []
    struck = 0
    for release in releases:
        while struck < len(strikes) and (not waiting or strikes[struck] < release - legato):
            waiting.append(struck)
            struck += 1
        waiting.pop()
    return {*waiting, *range(struck, len(strikes))}
