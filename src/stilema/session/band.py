"""Several players at once, each with an input, a model and an OSC prefix."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from stilema.devices.wiring import Rig
from stilema.errors import InputError
from stilema.parallel.threads import one_thread
from stilema.session.inputs import Inputs, open_inputs
from stilema.session.listener import Listener
from stilema.session.session import nothing
from stilema.windows.recognizer import Decision

_NAME = re.compile(r"(?!(stilema|wek|wekinator)$)[\w-]{1,40}", re.ASCII)


class Band:
    """Listeners that run together, by their players' names, and share the devices that they name.

    A player's OSC addresses start with ``/NAME``. What comes in without a name is for all.

    Examples
    --------
    >>> import mido
    >>> file = mido.MidiFile()
    >>> file.add_track().extend(mido.Message("note_on", channel=n, time=99) for n in (0, 9))
    >>> file.save("duo.mid")
    >>> band, heard = stilema.Band(), set()
    >>> band.add("left", stilema.Listener("drums"), replay="duo.mid", fast=True, channels=[1])
    >>> band.add("right", stilema.Listener("drums"), replay="duo.mid", fast=True, channels=[10])
    >>> band.run(lambda name, decision: heard.add(name))
    >>> sorted(heard)
    ['left', 'right']
    """

    def __init__(self) -> None:
        self.listeners: dict[str, Listener] = {}
        self.inputs: dict[str, Inputs] = {}
        self._sources: dict[str, dict[str, Any]] = {}

    def add(self, name: str, listener: Listener, **sources: Any) -> None:
        """`sources` are as for `Inputs`. A player without a name has no prefix."""
        if (name and not _NAME.fullmatch(name)) or name in self.listeners:
            cure = "give each a name of its own, in letters and digits"
            raise InputError(f"{name!r} cannot name this player; {cure}")
        listener.outputs.prefix = name and f"/{name}"
        self.listeners[name], self._sources[name] = listener, sources

    def run(self, callback: Callable[[str, Decision], object] = nothing) -> None:
        """Listen until `stop`, or until every replay ends. Each player calls back from a thread."""
        with self.connected():
            self.follow(callback)

    def stop(self) -> None:
        for listener in self.listeners.values():
            listener.stop()

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Open the `inputs`. At the end they are closed, and so are the listeners."""
        needs = {name: max(own.get("channels") or [2]) for name, own in self._sources.items()}
        with Rig() as rig, ExitStack() as listening:
            # An audio input is opened once, by the player who needs most of its channels.
            for name in sorted(needs, key=needs.__getitem__, reverse=True):
                listener = listening.enter_context(closing(self.listeners[name]))
                inputs = open_inputs(**self._sources[name], prefix=listener.outputs.prefix, rig=rig)
                listener.check_inputs(inputs)
                self.inputs[name] = inputs
            yield

    @one_thread()
    def follow(self, callback: Callable[[str, Decision], object]) -> None:
        """The first player stays in this thread, which Ctrl-C reaches."""

        def follow_one(name: str) -> None:
            try:
                self.listeners[name].follow(self.inputs[name], partial(callback, name))
            except BaseException:
                self.stop()
                raise

        first, *others = self.listeners
        with ThreadPoolExecutor(len(self.listeners)) as threads:
            futures = [threads.submit(follow_one, name) for name in others]
            try:
                follow_one(first)
                for future in futures:
                    future.result()
            except KeyboardInterrupt:
                self.stop()
                raise
