"""Where a collection or a style has gone, for files that were already on their way to it."""

from __future__ import annotations

import time

from stilema.corpus.listing import comparable
from stilema.workspace.folder import UNFIT, Place, Workspace
from stilema.workspace.memo import recall, remember

MOST_KEPT = 500


class Moves:
    """The last renamings, deletions and restorings, each as its time and two places."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        self._moves = recall(self._root, "moves").get("moves", [])

    def note(self, old: Place, new: Place) -> None:
        self._moves = [*self._moves, (time.time(), old, new)][-MOST_KEPT:]
        remember(self._root, "moves", moves=self._moves)

    def now(self, place: Place, since_seconds: float) -> Place:
        """The place of what was at `place` then."""
        for seconds, old, new in self._moves:
            if seconds > since_seconds and _loosely(place[: len(old)]) == _loosely(old):
                place = (*new, *place[len(old) :])
        return place


def _loosely(place: Place) -> list[str]:
    return [comparable(UNFIT.sub("_", name)) for name in place]
