"""Open Sound Control over UDP: notes, streams and controls in, decisions out."""

from __future__ import annotations

import heapq
import itertools
import logging
import math
import re
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.osc_message_builder import OscMessageBuilder

from stilema.devices.events import ACTIONS, MAX_CLASS, ChannelNames, Control, Notice
from stilema.errors import InputError
from stilema.formats.midi.messages import is_channel_message
from stilema.music.note_tracker import BEND, CONTROL, NOTE_ON, SUSTAIN

LOOPBACK = "127.0.0.1"
PREFIX = "/stilema"
WEKINATOR_INPUTS, WEKINATOR_OUTPUTS = "/wek/inputs", "/wek/outputs"
WEKINATOR_PREFIX = "/wekinator/control/"
WEKINATOR_ACTIONS = {
    "outputs": "choose",
    "startRecording": "start",
    "startDtwRecording": "gesture",
    "stopRecording": "stop",
    "stopDtwRecording": "stop",
    "train": "train",
    "cancelTrain": "cancel",
    "startRunning": "resume",
    "stopRunning": "hold",
    "deleteAllExamples": "clear",
    "deleteExamplesForOutput": "forget output",
    "setInputNames": "name inputs",
    "setOutputNames": "name outputs",
}
# A MIDI cable carries about 1,000 messages a second.
MESSAGES_PER_SECOND = 3000
CONTROLS_PER_SECOND = 200
MAX_REFUSALS = 100
MAX_AHEAD_SECONDS, MAX_SCHEDULED = 600, 100_000
_POLL_SECONDS = 0.05
_UNIX_EPOCH_SECONDS = 2_208_988_800  # Time tags count from 1900.
_CONTROLS = {WEKINATOR_PREFIX + name: action for name, action in WEKINATOR_ACTIONS.items()}
_CONTROLS |= {f"{PREFIX}/{action}": action for action in (*ACTIONS, "forget")}
_BUNDLE, _BUNDLE_HEADER_BYTES = b"#bundle\0", 16
# python-osc logs a line for each type that it does not know, so such messages never reach it.
_PLAIN_MESSAGE = re.compile(rb"/[!-~]{1,100}\0{1,4}(,[ihfdmsTFN]{0,1024}\0|\Z)")
_IMPULSE = re.compile(rb"(/[!-~]{1,100}\0{1,4}),I\0\0")
_FLOATS = re.compile(rb"/[!-~]{1,100}\0{1,4},(f+)\0")
_PLAYING = ("/note", "/control", "/bend", "/midi", WEKINATOR_INPUTS)
_RELEASE = Control("release")
logger = logging.getLogger("stilema")


class OscInput:
    """A port that hands each event to its `receivers`, from a thread, when it is due.

    They are kept by prefix. A message whose address starts with none of them goes to all.
    """

    def __init__(self, address: str | int) -> None:
        self._socket, place = _socket_for(address)
        try:
            self._socket.bind(place)
        except OSError as error:
            self._socket.close()
            cure = "choose another port, or close the program that has it"
            problem = f"cannot receive OSC at {address}: {error.strerror}"
            raise InputError(f"{problem}; {cure}") from error
        self.name = f"OSC {place[0]}:{place[1]}"
        self.receivers: dict[str, Callable[[Any], None]] = {}
        self._said: set[str] = set()
        self._scales: defaultdict[str, Scales] = defaultdict(Scales)
        # Each address has an allowance of its own, so that a flood of one shuts out no other.
        self._others = _Allowance(MESSAGES_PER_SECOND)
        self._allowances = {address: _Allowance(CONTROLS_PER_SECOND) for address in _CONTROLS}
        self._allowances[f"{WEKINATOR_PREFIX}outputs"] = _Allowance(MESSAGES_PER_SECOND)
        self._scheduled: list[tuple[float, int, str, object]] = []
        self._arrivals = itertools.count()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._socket.close()

    def _serve(self) -> None:
        while not self._closing.is_set():
            wait = self._scheduled[0][0] - time.time() if self._scheduled else math.inf
            if (timeout := min(max(wait, 0), _POLL_SECONDS)) != self._socket.gettimeout():
                self._socket.settimeout(timeout)
            try:
                messages = _unbundled(self._socket.recv(65_535))
            except OSError:
                messages = iter(())
            now = time.time()
            self._schedule(messages, now)
            while self._scheduled and self._scheduled[0][0] <= now:
                self._deliver(*heapq.heappop(self._scheduled)[2:])

    def _schedule(self, messages: Iterator[tuple[float, bytes]], now: float) -> None:
        for due, content in messages:
            address = content.partition(b"\0")[0][:100].decode("latin-1")
            prefix = first if (first := address[: address.find("/", 1)]) in self.receivers else ""
            address = address.removeprefix(prefix)
            is_full = due > now and len(self._scheduled) >= MAX_SCHEDULED
            if is_full or not self._allowances.get(address, self._others).spend():
                self._say_once("OSC comes too fast; the excess is dropped")
                return
            if is_astray := due > now + MAX_AHEAD_SECONDS:
                self._say_once(
                    f"an OSC bundle is timed over {MAX_AHEAD_SECONDS // 60} minutes ahead, and is "
                    "played at once; set the sender's clock"
                )
            if (event := parse(content, self._scales[prefix], prefix)) is None:
                self._say_once(_refusal(address))
            elif event is not _RELEASE:
                at = now if is_astray else max(due, now)
                heapq.heappush(self._scheduled, (at, next(self._arrivals), prefix, event))

    def _say_once(self, text: str) -> None:
        if text not in self._said and len(self._said) < MAX_REFUSALS:
            self._said.add(text)
            self._deliver("", Notice(text))

    def _deliver(self, prefix: str, event: object) -> None:
        for own, receiver in list(self.receivers.items()):
            if prefix in ("", own):
                receiver(event)


class OscOutput:
    """A destination that is never waited for, even when down. Addresses follow the `prefix`."""

    def __init__(self, address: str | int, prefix: str = "") -> None:
        self._prefix = prefix
        self._socket, self._place = _socket_for(address)
        self._socket.setblocking(False)
        self._failing = False

    def say(self, address: str, *values: str | float) -> None:
        builder = OscMessageBuilder(self._prefix + address)
        for value in values:
            builder.add_arg(value, "s" if isinstance(value, str) else "f")
        try:
            self._socket.sendto(builder.build().dgram, self._place)
            self._failing = False
        except OSError as error:
            if not self._failing:
                logger.warning("cannot send OSC to %s: %s", self._place[0], error.strerror)
            self._failing = True

    def send(self, message: bytes) -> None:
        """Send a MIDI message, in the form that `OscInput` takes."""
        self.say(f"{PREFIX}/midi", *message)

    def close(self) -> None:
        self._socket.close()


class Scales:
    """The scale, to 1 or to 127, of a patch's velocities and of each of its controllers.

    A value of 1 may be either, so it is read on the scale of those before it.
    """

    def __init__(self) -> None:
        self._is_fraction: dict[int | None, bool] = {}

    def level(self, value: float, controller: int | None = None) -> int:
        """A velocity, or a controller's value, from 0 to 127."""
        if value >= 2:
            self._is_fraction[controller] = False
        elif 0 < value < 1 and controller is None:
            self._is_fraction[controller] = True
        elif 0 < value < 1:  # A smooth sweep to 127 passes through fractions too.
            self._is_fraction.setdefault(controller, True)
        # Nobody means 1 of 127 by a first note or a pedal.
        at_first = isinstance(value, float) and controller in (None, SUSTAIN)
        if value > 0 and self._is_fraction.get(controller, at_first):
            return min(max(round(127 * value), 1), 127)
        return round(value)


def parse(content: bytes, scales: Scales | None = None, prefix: str = "") -> Any:
    """The MIDI message, the frame of a stream or the control that a message means, if any."""
    is_frame = content.startswith(f"{prefix}{WEKINATOR_INPUTS}\0".encode())
    floats = _FLOATS.match(content) if is_frame else None
    # python-osc takes a microsecond for each float, and a sensor sends thousands a second.
    if floats and len(content) == (start := (floats.end() + 3) // 4 * 4) + 4 * len(floats[1]):
        return np.frombuffer(content, ">f4", offset=start).astype(float)
    if impulse := _IMPULSE.fullmatch(content):  # It is OSC's own bang.
        content = impulse[1]
    if not _PLAIN_MESSAGE.match(content):
        return None
    try:
        message = OscMessage(content)
    except (ParseError, ValueError):
        return None
    address, values = message.address.removeprefix(prefix), message.params
    if is_frame:
        return np.array(values, float) if values and _are_numbers(values) else None
    if any(isinstance(value, float) and not math.isfinite(value) for value in values):
        return None
    if address in _CONTROLS:
        return _control(address, [v for v in values if v not in (None, "bang")])
    if values and isinstance(values[0], tuple):  # OSC's MIDI type: port, status and two data bytes
        status = values[0][1]
        values = list(values[0][1 : 3 if 0xC0 <= status < 0xE0 else 4])
    if not _are_numbers(values):
        return None
    midi = _midi(address.removeprefix(PREFIX), values, scales or Scales())
    return bytes(midi) if is_channel_message(midi) else None


def _are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _control(address: str, values: list[Any]) -> Control | ChannelNames | None:
    action, value = _CONTROLS[address], values[0] if values else None
    is_ours = address.startswith(PREFIX)
    if is_ours and len(values) > 1:  # Our own status may come back to us.
        return None
    if action in ("choose", "threshold"):
        if not _are_numbers(values):
            return None
        numbers = tuple(float(f"{value:.7g}") for value in values)  # All that a float32 holds.
        is_valid = numbers if action == "choose" else all(0 <= n <= 1 for n in numbers)
        return Control(action, arguments=numbers) if is_valid else None
    if action in ("name inputs", "name outputs"):
        names = tuple(map(str, values))
        return ChannelNames(names) if action == "name inputs" else Control(action, arguments=names)
    if is_ours and value == 0:  # A button sends 1, and then 0 as it is let go.
        return _RELEASE
    if action not in ("correct", "forget", "forget output", "gesture", "record", "model"):
        return Control(action)
    if value is None or value is True:
        return Control(action) if action in ("gesture", "record", "model") else None
    if isinstance(value, str) and not value.isdecimal():
        return Control(action, value) if is_ours else None
    is_class = not isinstance(value, tuple) and 0 <= float(value) <= MAX_CLASS
    return Control(action, round(float(value))) if is_class else None


def _refusal(address: str) -> str:
    if not (address.startswith("/") and address.isascii() and address.isprintable()):
        return "a packet that is not OSC was dropped"
    if address in _CONTROLS or address.removeprefix(PREFIX) in _PLAYING:
        return f"{address} came with arguments that it does not take, and was ignored"
    return f"{address} is not supported, and is ignored"


def _midi(address: str, values: list[float], scales: Scales) -> list[int]:
    match address, [round(value) for value in values]:
        case "/midi", numbers:
            return numbers
        case "/note", [key, _, *channel]:
            message = [NOTE_ON, key, scales.level(values[1])]
        case "/control", [number, _, *channel] if 0 <= number < 128:
            message = [CONTROL, number, scales.level(values[1], number)]
        case "/bend", [_, *channel] if -1 <= values[0] <= 1:
            wheel = min(round(8192 * (values[0] + 1)), 16_383)
            message = [BEND, wheel & 127, wheel >> 7]
        case _:
            return []
    number = channel[0] if channel else 1
    return [message[0] + number - 1, *message[1:]] if 1 <= number <= 16 else []


def _unbundled(packet: bytes) -> Iterator[tuple[float, bytes]]:
    """The messages of a packet, each after the Unix time at which it is due.

    python-osc's own walk never ends on a negative element size.
    """
    bundles = [(math.inf, -math.inf)]  # Where each open bundle ends, and when it is due.
    position, size = 0, len(packet)
    while True:
        while bundles[-1][0] <= position:
            bundles.pop()
        due = bundles[-1][1]
        if packet.startswith(_BUNDLE, position):
            tag = int.from_bytes(packet[position + len(_BUNDLE) : position + _BUNDLE_HEADER_BYTES])
            bundles.append((position + size, max(due, tag / 2**32 - _UNIX_EPOCH_SECONDS)))
            position += _BUNDLE_HEADER_BYTES
        else:
            yield due, packet[position : position + size]
            position += size
        if position + 4 >= len(packet):
            return
        size, position = int.from_bytes(packet[position : position + 4]), position + 4


class _Allowance:
    """A token bucket that holds one second's worth."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._left, self._filled_at = float(per_second), time.monotonic()

    def spend(self) -> bool:
        now = time.monotonic()
        self._left = min(self._left + (now - self._filled_at) * self._per_second, self._per_second)
        self._filled_at = now
        allowed = self._left >= 1
        self._left -= allowed
        return allowed


def _socket_for(address: str | int) -> tuple[socket.socket, Any]:
    """A socket for ``PORT`` (on this computer) or ``HOST:PORT``, and the place that it names."""
    host, _, port = str(address).strip().rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and 0 < int(port) < 65_536):
        raise InputError(f"{address!r} is no OSC address; write PORT or HOST:PORT, as in 12000")
    try:
        places = socket.getaddrinfo(host.strip("[]") or LOOPBACK, int(port), type=socket.SOCK_DGRAM)
        # Most patches listen on IPv4 alone, though "localhost" often names IPv6 first.
        family, kind, _, _, place = min(places, key=lambda found: found[0] != socket.AF_INET)
        return socket.socket(family, kind), place
    except (OSError, UnicodeError) as error:
        raise InputError(f"the host {host!r} cannot be found; check its name") from error
