"""Where playing comes from: a port, OSC, a replayed file or a program, on one clock."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np

from stilema.devices.instrument import InstrumentState
from stilema.devices.midi_ports import InputPort, choose_port
from stilema.devices.osc import Control, OscInput
from stilema.errors import InputError
from stilema.formats.files import read_events
from stilema.formats.midi import Events
from stilema.formats.midi_messages import is_channel_message, is_onset

POLL_SECONDS = 0.005
MAX_WAITING = 100_000
Event = tuple[float, bytes | Control]


class Inputs:
    """Opens a MIDI `port` or a file to `replay`, and `osc_in` (``PORT`` or ``HOST:PORT``).

    With none of them it hears only what a program hands to `push`. `channels` (1 to 16) keeps
    other channels out. A `fast` replay does not wait for the clock. Time starts at the first
    `read`, and in a replay it is the file's.
    """

    def __init__(
        self,
        *,
        port: str | None = None,
        replay: str | Path | Events | None = None,
        fast: bool = False,
        osc_in: str | int | None = None,
        channels: Collection[int] | None = None,
    ) -> None:
        if port is not None and replay is not None:
            raise InputError("give a port or a file to replay, not both")
        if fast and (replay is None or osc_in is not None):
            raise InputError("--fast is for a replayed file alone; give --replay FILE and no input")
        self._channels = {number - 1 for number in channels or range(1, 17)}
        if not self._channels <= set(range(16)):
            raise InputError("MIDI channels run from 1 to 16; choose among them")
        self.now_seconds = 0.0
        self.notes_heard = 0
        self.replay = None if replay is None else self._heard_part(replay)
        self._unplayed = self.replay.messages() if self.replay else iter(())
        self._next = next(self._unplayed, None)
        self.fast = fast
        self._origin: float | None = None
        self._waiting: deque[tuple[float, bytes | Control]] = deque(maxlen=MAX_WAITING)
        self._state = InstrumentState()
        names = [Path(replay).name] if isinstance(replay, str | Path) else []
        with ExitStack() as opened:
            self._port = None if port is None else InputPort(port)
            if self._port:
                opened.callback(self._port.close)
                names.append(self._port.name)
            if osc_in is not None:
                osc = OscInput(osc_in, self._arrive)
                opened.callback(osc.close)
                names.append(osc.name)
            self._opened = opened.pop_all()
        self.name = " and ".join(names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def connected(self) -> bool:
        return self._port is None or self._port.connected

    def push(self, message: Sequence[int], *, age_seconds: float = 0) -> None:
        """Hand over a MIDI message played `age_seconds` ago, from any thread."""
        if is_channel_message(message):
            self._arrive(bytes(message), age_seconds)

    def read(self, until_seconds: float) -> list[Event]:
        """Let time pass, but not beyond `until_seconds` if that can be helped; give what came."""
        since = self.now_seconds
        if self._origin is None:
            self._origin = time.monotonic()
        if self.fast:
            now = until_seconds
        else:
            if (wait_seconds := self._origin + until_seconds - time.monotonic()) > 0:
                time.sleep(min(wait_seconds, POLL_SECONDS))
            now = time.monotonic() - self._origin
        events: list[Event] = []
        while self._next and self._next[0] <= now:
            events.append(self._next)
            self._next = next(self._unplayed, None)
        for _ in range(len(self._waiting)):
            arrival, event = self._waiting.popleft()
            events.append((min(max(arrival - self._origin, since), now), event))
        was_connected = self.connected
        if self._port:
            events += [(at, bytes(message)) for at, message in self._port.receive(since, now)]
            self._port.check()
        events = [event for event in sorted(events, key=itemgetter(0)) if self._admit(event[1])]
        if was_connected and not self.connected:
            # A device that is unplugged never says that its keys were let go.
            events += [(now, message) for message in self._state.releases() if self._admit(message)]
        self.now_seconds = now
        return events

    def _arrive(self, event: bytes | Control, age_seconds: float = 0) -> None:
        self._waiting.append((time.monotonic() - age_seconds, event))

    def _admit(self, event: bytes | Control) -> bool:
        if isinstance(event, Control):
            return True
        if not is_channel_message(event) or event[0] & 15 not in self._channels:
            return False
        self._state.follow(event)
        self.notes_heard += is_onset(event)
        return True

    def _heard_part(self, replay: str | Path | Events) -> Events:
        events = replay if isinstance(replay, Events) else read_events(Path(replay))
        heard = np.isin(events.status & 15, list(self._channels))
        columns = ("time_seconds", "status", "data1", "data2")
        part = replace(events, **{name: getattr(events, name)[heard] for name in columns})
        if not len(part.performance()):
            where = "" if heard.all() else " on these channels"
            name = "the replay" if isinstance(replay, Events) else replay
            raise InputError(f"{name}: has no notes{where}; check that it is the right file")
        return part


def open_inputs(
    *,
    port: str | None,
    replay: str | Path | Events | None,
    fast: bool,
    osc_in: str | int | None,
    channels: Collection[int] | None,
) -> Inputs:
    """The inputs that are named or, if none is, the only MIDI port there is."""
    if port is None and replay is None and osc_in is None and not fast:
        try:
            port = choose_port("input", None).name
        except InputError as error:
            raise InputError(f"{error}. Input comes by --port, --replay or --osc-in") from error
    return Inputs(port=port, replay=replay, fast=fast, osc_in=osc_in, channels=channels)
