"""MIDI ports of every system that answers (ALSA, JACK, CoreMIDI, Windows), kept connected.

RtMidi does the work, through python-rtmidi or, where that has no wheel, supriya-midi. Input is
polled and dated by the driver: a Python callback on the driver's thread can deadlock on closing.
"""

from __future__ import annotations

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, Literal, NamedTuple

from stilema.errors import InputError

Direction = Literal["input", "output"]
VIRTUAL = "virtual"
CLIENT_NAME = "stilema"
CHECK_EVERY_SECONDS = 0.1
RENEW_EVERY_SECONDS = 1.0
DRAIN_SECONDS = 0.05
QUEUE_MESSAGES = 16_384
# Each binding's module, and its name for the list of systems that it was built for.
_BINDINGS = {"rtmidi": "get_compiled_api", "supriya_midi": "get_compiled_apis"}
# ALSA and Windows end a name with numbers that change when a device is plugged in again.
_ADDRESS = re.compile(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$")
_NO_DEVICE = re.compile(f"Midi Through|{CLIENT_NAME}")
_muting = threading.RLock()
logger = logging.getLogger("stilema")


class PortName(NamedTuple):
    name: str
    system: int


def list_ports(direction: Direction) -> list[PortName]:
    found = []
    for system in _running_systems():
        with _muted():
            client = _client(direction, system)
            found += [PortName(name, system) for name in client.get_ports()]
            client.delete()
    return found


def choose_port(direction: Direction, wanted: str | None) -> PortName:
    """The port with this name, number or part of a name; without one, the only port there is."""
    ports = list_ports(direction)
    if wanted is None:
        matches = [port for port in ports if not _NO_DEVICE.match(port.name)]
    elif wanted.lower() == VIRTUAL:
        if sys.platform == "win32":
            raise InputError("Windows has no virtual ports; make one with loopMIDI and name it")
        return PortName(VIRTUAL, _running_systems()[0])
    elif wanted.isdecimal() and 1 <= int(wanted) <= len(ports):
        matches = [ports[int(wanted) - 1]]
    else:
        matches = [port for port in ports if port.name == wanted][:1]
        matches = matches or [port for port in ports if _lasting(wanted) in _lasting(port.name)]
    if len(matches) == 1:
        return matches[0]
    if not ports or (wanted is None and not matches):
        raise InputError(f"there is no MIDI {direction} port; plug in or start a device")
    unknown = f"no MIDI {direction} is called {wanted!r}"
    problem = f"several MIDI {direction}s could be meant" if matches else unknown
    names = ", ".join(repr(port.name) for port in matches or ports)
    raise InputError(f"{problem}; name one of {names}")


class _Port:
    direction: Direction

    def __init__(self, wanted: str | None) -> None:
        self.name, self._system = choose_port(self.direction, wanted)
        self._checked_at = self._renewed_at = time.monotonic()
        self._client: Any = None
        self.connected = False
        self._connect()
        if not self.connected:
            self.close()
            raise InputError(f"{self.name}: cannot be opened; close the program that is using it")

    def check(self) -> None:
        """Notice that the device has gone, or connect to it again."""
        if self.name == VIRTUAL or time.monotonic() - self._checked_at < CHECK_EVERY_SECONDS:
            return
        self._checked_at = time.monotonic()
        if not self.connected:
            self._connect()
            if self.connected:
                logger.warning("%s is back", self.name)
        elif self.name not in self._names():
            self.close()
            logger.warning("%s has gone; waiting for it to come back", self.name)

    def close(self) -> None:
        client, self._client, self.connected = self._client, None, False
        if client:
            with _muted():
                with suppress(*_driver_errors()):
                    client.close_port()
                client.delete()

    def _names(self) -> list[str]:
        with _muted(), suppress(*_driver_errors()):
            return self._client.get_ports() if self._client else []
        return []

    def _connect(self) -> None:
        # A client outlives its JACK server, but never sees the next one.
        if not self._names() and time.monotonic() - self._renewed_at > RENEW_EVERY_SECONDS:
            self.close()
        with _muted(), suppress(*_driver_errors()):
            if self._client is None:
                self._renewed_at = time.monotonic()
                self._client = _client(self.direction, self._system)
            if self.name == VIRTUAL:
                self._client.open_virtual_port(self.direction)
                self.connected = True
                return
            names = self._names()
            same = [name for name in names if _lasting(name) == _lasting(self.name)]
            if same:
                name = self.name if self.name in same else same[0]
                self._client.open_port(names.index(name), self.direction)
                self.name, self.connected = name, True


class InputPort(_Port):
    direction = "input"
    _latest_seconds = 0.0

    def receive(self, since_seconds: float, now_seconds: float) -> list[tuple[float, list[int]]]:
        """The messages that came between these times, spaced as the driver saw them arrive."""
        received = []
        while self.connected and (waiting := self._client.get_message()):
            message, gap_seconds = waiting
            arrival = self._latest_seconds + gap_seconds
            self._latest_seconds = min(max(arrival, since_seconds), now_seconds)
            received.append((self._latest_seconds, message))
        return received


class OutputPort(_Port):
    direction = "output"

    def send(self, message: bytes) -> None:
        """Send a message, unless the device is away."""
        self.check()
        if self.connected:
            with suppress(*_driver_errors()):
                self._client.send_message(list(message))

    def close(self) -> None:
        if self.connected:
            time.sleep(DRAIN_SECONDS)  # JACK sends in its next cycle, or never.
        super().close()


def _lasting(name: str) -> str:
    return _ADDRESS.sub("", name).casefold()


def _binding() -> Any:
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


def _client(direction: Direction, system: int) -> Any:
    if direction == "input":
        return _binding().MidiIn(system, CLIENT_NAME, QUEUE_MESSAGES)
    return _binding().MidiOut(system, CLIENT_NAME)


def _running_systems() -> list[int]:
    binding, running = _binding(), []
    for system in getattr(binding, _BINDINGS[binding.__name__])():
        name = binding.get_api_name(system)
        with _muted(), suppress(*_driver_errors()):
            client = _client("input", system)
            try:
                if name == "jack":
                    client.open_virtual_port("probe")  # Only this tells that no server runs.
            finally:
                client.delete()
            if name != "dummy":
                running.append(system)
    if not running:
        raise InputError("no MIDI system is running; load ALSA's sequencer (snd-seq) or start JACK")
    return running


@contextmanager
def _muted() -> Iterator[None]:
    """Hide what the C libraries of ALSA and JACK print straight to standard error."""
    with _muting:
        original, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
        try:
            os.dup2(nowhere, 2)
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
            os.close(nowhere)
