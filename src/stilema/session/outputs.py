"""Decisions as OSC and MIDI messages. A class is a style's number from 1; abstention is 0."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping

from stilema.corpus.listing import comparable
from stilema.devices.midi_ports import OutputPort
from stilema.devices.osc import MAX_CLASS, PREFIX, OscOutput
from stilema.errors import InputError
from stilema.formats.midi_messages import PROGRAM
from stilema.music.tracker import CONTROL
from stilema.playing.recognizer import Decision

ABSTENTION = 0
DEFAULT_CONTROLLER = 20  # The first that the MIDI specification leaves undefined.
_NUMBERED_STYLE = re.compile(r"class \d{1,3}")


class Classes:
    """Each style's number, which it keeps when a new model comes: patches depend on it."""

    def __init__(self, recorded: Mapping[int, str]) -> None:
        self._styles = dict(recorded)

    def admit(self, styles: Iterable[str]) -> None:
        """Number new styles: ``class 3`` is 3, and the others take the first free numbers."""
        for style in sorted(styles, key=lambda style: not _NUMBERED_STYLE.fullmatch(style)):
            if comparable(style) not in map(comparable, self._styles.values()):
                named = [int(style.split()[1])] if _NUMBERED_STYLE.fullmatch(style) else []
                candidates = itertools.chain(named, itertools.count(1))
                self._styles[next(n for n in candidates if n not in self._styles)] = style

    def number(self, style: str | None) -> int:
        name = comparable(style or "")
        numbers = (number for number, known in self._styles.items() if comparable(known) == name)
        return next(numbers, ABSTENTION)

    def style(self, number: int) -> str:
        return self._styles.setdefault(number, f"class {number}")


def announce(osc: OscOutput, decision: Decision, class_number: int) -> None:
    state, style, probabilities = decision.state, decision.style, decision.probabilities
    for name, probability in probabilities.items():
        osc.say(f"{PREFIX}/probability", name, probability)
    osc.say(f"{PREFIX}/state", state)
    osc.say(f"{PREFIX}/style", style or state, probabilities.get(style or "", 0.0))
    osc.say("/wek/outputs", class_number)


class MidiOutput:
    """Sends the class when it changes, as a controller's value, a program change or both."""

    def __init__(self, port: str, *, controller: int | None, program: bool, channel: int) -> None:
        if not 1 <= channel <= 16:
            raise InputError(f"there is no MIDI channel {channel}; choose 1 to 16")
        if controller is None and not program:
            controller = DEFAULT_CONTROLLER
        if controller is not None and not 0 <= controller < 120:
            raise InputError(f"there is no controller {controller}; choose 0 to 119")
        self._starts = [] if controller is None else [[CONTROL + channel - 1, controller]]
        self._starts += [[PROGRAM + channel - 1]] * program
        self._port = OutputPort(port)
        self._sent: int | None = None

    @property
    def connected(self) -> bool:
        return self._port.connected

    def tend(self) -> None:
        """Watch the device. One that comes back is told the class again."""
        self._port.check()
        if not self.connected:
            self._sent = None

    def announce(self, class_number: int) -> None:
        if class_number != self._sent and class_number <= MAX_CLASS:
            for start in self._starts:
                self._port.send(bytes([*start, class_number]))
            self._sent = class_number if self.connected else None

    def close(self) -> None:
        self._port.close()
