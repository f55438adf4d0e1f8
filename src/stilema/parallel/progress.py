"""Progress of long work, told to whoever is watching: a terminal, a page or nobody."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Call ``watcher(label, done, total)`` as work proceeds. It may raise to cancel the work.

    Parameters
    ----------
    watcher : callable or None
        Gets the name of a step, how many of its items are done, and how many there are.

    Examples
    --------
    >>> from music21 import corpus
    >>> steps = []
    >>> with stilema.watching(lambda *step: steps.append(step)):
    ...     _ = stilema.classify("chorales", corpus.getWork("bwv66.6"))
    >>> _, done, total = steps[-1]
    >>> done == total
    True
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def track(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield `items`, reporting each as done when the next is asked for."""
    watcher = _watcher.get() or (lambda *_: None)
    watcher(label, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        watcher(label, done, total)
