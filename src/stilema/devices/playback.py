"""Playing in time: a replayed file, a backing while recording, or a take to be rated."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from stilema.devices.instrument import InstrumentState
from stilema.formats.midi.messages import Timed
from stilema.formats.midi.performance import Events

SHORTEST_LOOP_SECONDS = 0.5


class Replay:
    """Timed events that are handed out as their times come."""

    def __init__(self, events: Iterable[tuple[float, Any]]) -> None:
        self._events = iter(events)
        self._next = next(self._events, None)

    def until(self, time_seconds: float) -> list[tuple[float, Any]]:
        due = []
        while self._next and self._next[0] <= time_seconds:
            due.append(self._next)
            self._next = next(self._events, None)
        return due


@contextmanager
def playing(messages: Iterable[tuple[float, Any]], send: Callable[[Any], object]) -> Iterator[None]:
    """Play in the background until the block ends, and leave no note sounding."""
    stop = threading.Event()

    def play() -> None:
        state, start = InstrumentState(), time.monotonic()
        for time_seconds, message in messages:
            if stop.wait(start + time_seconds - time.monotonic()):
                break
            state.follow(message)
            send(message)
        for message in state.releases():
            send(message)

    thread = threading.Thread(target=play, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def looped(events: Events) -> Iterator[Timed]:
    length_seconds = max(events.end_seconds, SHORTEST_LOOP_SECONDS)
    messages = excerpt(events, None)
    for turn in itertools.count() if messages else ():
        for time_seconds, message in messages:
            yield turn * length_seconds + time_seconds, message


def excerpt(events: Events, span_seconds: tuple[float, float] | None) -> list[Timed]:
    """A span, or the whole, from time 0: it starts with the state then and ends in silence."""
    start, end = span_seconds or (0, events.end_seconds)
    end = min(end, events.end_seconds)
    heard = list(events.messages())
    state = InstrumentState(message for at, message in heard if at < start)
    messages = [(0.0, message) for message in state.restatement()]
    messages += [(at - start, message) for at, message in heard if start <= at <= end]
    releases = InstrumentState(message for _, message in messages).releases()
    return messages + [(max(end - start, 0), message) for message in releases]
