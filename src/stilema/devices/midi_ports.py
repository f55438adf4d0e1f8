"""MIDI ports of every system that answers (ALSA, JACK, CoreMIDI, Windows), kept connected.

RtMidi does the work, through python-rtmidi or, where that has no wheel, supriya-midi. Input is
polled and dated by the driver: a Python callback on the driver's thread can deadlock on closing.
"""

from __future__ import annotations

import ctypes
import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple
from weakref import WeakSet

from stilema.devices.events import Notice, Release
from stilema.devices.names import Identity, matching, the_only
from stilema.errors import InputError
from stilema.formats.midi.messages import is_channel_message

Direction = Literal["input", "output"]
VIRTUAL = "virtual"
CLIENT_NAME = "stilema"
CHECK_EVERY_SECONDS = 0.1
CYCLE_SECONDS = 0.05
QUEUE_MESSAGES = 16_384
# Each binding's module, and its name for the list of systems that it was built for.
_BINDINGS = {"rtmidi": "get_compiled_api", "supriya_midi": "get_compiled_apis"}
_NO_DEVICE = re.compile(f"Midi Through|{CLIENT_NAME}")
# Held around every call of a driver, since any thread may find that JACK has ended.
_driver_lock = threading.RLock()


class PortName(NamedTuple):
    """A port's name, and RtMidi's number for the `system` that it belongs to."""

    name: str
    system: int


def list_ports(direction: Direction) -> list[PortName]:
    found = []
    with _muted():
        for system in _running_systems():
            with suppress(*_driver_errors()):
                client = _client(direction, system)
                found += [PortName(name, system) for name in client.get_ports()]
                client.delete()
        _jack.leave_if_idle()
    return found


def choose_port(direction: Direction, wanted: str | None) -> PortName:
    """The port with this name, number or part of a name; without one, the only port there is."""
    ports = list_ports(direction)
    names = [port.name for port in ports]
    if wanted is None:
        rows = [row for row, name in enumerate(names) if not _NO_DEVICE.match(name)]
    elif wanted.lower() == VIRTUAL:
        if sys.platform == "win32":
            raise InputError("Windows has no virtual ports; make one with loopMIDI and name it")
        return PortName(VIRTUAL, _running_systems()[0])
    else:
        rows = matching(wanted, names)
    if not ports or (wanted is None and not rows):
        raise InputError(f"there is no MIDI {direction} port; plug in or start a device")
    return ports[the_only(f"MIDI {direction}", wanted, rows, names)]


class _Port:
    """A port that is connected again when its device comes back."""

    direction: Direction

    def __init__(self, wanted: str | None) -> None:
        name, self._system = choose_port(self.direction, wanted)
        self._identity = Identity(name)
        self._checked_at = time.monotonic()
        self._client: Any = None
        self.connected, self._was_connected = False, True
        if _is_jack(self._system):
            _jack.ports.add(self)
        self._connect()
        if not self.connected:
            self.close()
            raise InputError(f"{self.name}: cannot be opened; close the program that is using it")

    @property
    def name(self) -> str:
        return self._identity.name

    def check(self) -> list[Notice]:
        """Notice that the device has gone, or connect to it again."""
        if time.monotonic() - self._checked_at < CHECK_EVERY_SECONDS:
            return []
        self._checked_at = time.monotonic()
        _jack.bury_if_dead()
        if not self.connected and not self._was_connected:
            self._connect()
        elif self.name in (names := self._names()):
            self._identity = Identity.at(names.index(self.name), names)
        elif self.name != VIRTUAL:
            self.drop()
        changed, self._was_connected = self.connected != self._was_connected, self.connected
        return [Notice.of_device(self.name, self.connected)] if changed else []

    def close(self) -> None:
        self.drop()
        _jack.ports.discard(self)
        _jack.leave_if_idle()

    def drop(self) -> None:
        with _muted():
            client, self._client, self.connected = self._client, None, False
            if client:
                with suppress(*_driver_errors()):
                    client.close_port()
                client.delete()

    def _names(self) -> list[str]:
        with _muted(), suppress(*_driver_errors()):
            return self._client.get_ports() if self._client else []
        return []

    def _connect(self) -> None:
        with _muted(), suppress(*_driver_errors()):
            self._client = self._client or _client(self.direction, self._system)
            if self.name == VIRTUAL:
                self._client.open_virtual_port(self.direction)
                self.connected = True
                return
            names = self._names()
            if (row := self._identity.find(names)) is not None:
                self._client.open_port(row, self.direction)
                if _is_jack(self._system):
                    time.sleep(CYCLE_SECONDS)  # Until its next cycle, messages would be lost.
                self._identity, self.connected = Identity.at(row, names), True


class _JackWatch:
    """A client that learns of the end of JACK's server, as RtMidi never does.

    The clients of a dead server must all be closed before a new one is opened, which frees them.
    """

    def __init__(self) -> None:
        self.ports: WeakSet[_Port] = WeakSet()
        self._client: Any = None
        self._dead = threading.Event()

    def join(self) -> None:
        """Watch the running server. If there is none, raise as a driver does."""
        self.bury_if_dead()
        if self._client is None:
            try:
                jack = import_module("jack")
                self._client = jack.Client(f"{CLIENT_NAME}-watch", no_start_server=True)
            except ImportError as error:
                raise RuntimeError(f"{error}; run: pip install 'stilema[ports]'") from error
            except Exception as error:  # Its own errors have no common base that we can name.
                raise RuntimeError(error) from error
            self._client.set_shutdown_callback(lambda *_: self._dead.set())
            self._client.activate()

    def bury_if_dead(self) -> None:
        with _driver_lock:
            if self._dead.is_set():
                for port in list(self.ports):
                    port.drop()
                self._leave()

    def leave_if_idle(self) -> None:
        with _driver_lock:
            if self._client and not self.ports:
                self._leave()

    def _leave(self) -> None:
        with _muted():
            self._client.close()
        self._client = None
        self._dead.clear()


_jack = _JackWatch()


class InputPort(_Port):
    """A MIDI input, which several listeners may `tap`."""

    direction = "input"

    def __init__(self, wanted: str | None) -> None:
        super().__init__(wanted)
        self._taps: list[deque[tuple[float, Any]]] = []
        self._latest_at = self._polled_at = time.monotonic()

    def tap(self) -> Callable[[], list[tuple[float, Any]]]:
        """A function that gives the messages and news since its last call, after their ages."""
        waiting: deque[tuple[float, Any]] = deque(maxlen=QUEUE_MESSAGES)
        self._taps.append(waiting)

        def receive() -> list[tuple[float, Any]]:
            with _driver_lock:
                self._poll()
                events = [(self._polled_at - at, event) for at, event in waiting]
                waiting.clear()
            return events

        return receive

    def _poll(self) -> None:
        """Messages are spaced as the driver saw them arrive."""
        since, now = self._polled_at, time.monotonic()
        events: list[tuple[float, Any]] = []
        while self.connected and (waiting := self._client.get_message()):
            message, gap_seconds = waiting
            self._latest_at = min(max(self._latest_at + gap_seconds, since), now)
            if is_channel_message(message):
                events.append((self._latest_at, bytes(message)))
        for notice in self.check():
            events += [(now, Release(0)), (now, notice)]
        self._polled_at = now
        for tap in self._taps:
            tap.extend(events)


class OutputPort(_Port):
    """A MIDI output."""

    direction = "output"

    def send(self, message: bytes) -> None:
        """Send a message, unless the device is away."""
        with _driver_lock, suppress(*_driver_errors()):
            if self.connected:
                self._client.send_message(list(message))

    def send_patiently(self, message: bytes) -> None:
        """For a port that nothing else watches."""
        self.check()
        self.send(message)

    def close(self) -> None:
        if self.connected:
            time.sleep(CYCLE_SECONDS)  # JACK sends in its next cycle, or never.
        super().close()


@cache
def _prefer_system_jack() -> None:
    """Have a binding that loads after this call the system's JACK library.

    The Linux wheels bring their own, which reaches only a server of the same protocol version.
    """
    with suppress(OSError):
        ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)


def _binding() -> Any:
    _prefer_system_jack()
    for name in _BINDINGS:
        try:
            return sys.modules.get(name) or import_module(name)
        except ModuleNotFoundError:
            continue
        except ImportError as error:
            cure = "on Linux, install ALSA's library (libasound2)"
            raise InputError(f"MIDI ports cannot be loaded ({error}); {cure}") from error
    raise InputError("MIDI ports need an extra package; run: pip install 'stilema[ports]'")


def _driver_errors() -> tuple[type[Exception], ...]:
    return (_binding().RtMidiError, RuntimeError)


def _is_jack(system: int) -> bool:
    return _binding().get_api_name(system) == "jack"


def _client(direction: Direction, system: int) -> Any:
    if _is_jack(system):
        _jack.join()
    if direction == "input":
        return _binding().MidiIn(system, CLIENT_NAME, QUEUE_MESSAGES)
    return _binding().MidiOut(system, CLIENT_NAME)


def _running_systems() -> list[int]:
    binding, running, jack_trouble = _binding(), [], ""
    for system in getattr(binding, _BINDINGS[binding.__name__])():
        try:
            with _muted():
                _client("input", system).delete()
        except _driver_errors() as error:
            if _is_jack(system):
                jack_trouble = f". JACK was tried: {error}"
        else:
            if binding.get_api_name(system) != "dummy":
                running.append(system)
    if not running:
        cure = "load ALSA's sequencer (snd-seq) or start JACK"
        raise InputError(f"no MIDI system answers; {cure}{jack_trouble}")
    return running


@contextmanager
def _muted() -> Iterator[None]:
    """Hide what the C libraries of ALSA and JACK print straight to standard error."""
    with _driver_lock:
        original, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
        try:
            os.dup2(nowhere, 2)
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
            os.close(nowhere)
