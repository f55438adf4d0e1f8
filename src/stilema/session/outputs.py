"""Decisions as OSC and MIDI messages. A class is a style's number from 1; abstention is 0.

A cue is sent only when the named style changes. Probabilities flow with every decision.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import TypeVar

from stilema.corpus.classes import Classes
from stilema.devices.events import MAX_CLASS, Notice
from stilema.devices.midi_ports import OutputPort
from stilema.devices.osc import PREFIX, OscOutput
from stilema.errors import InputError
from stilema.formats.midi.messages import PROGRAM
from stilema.music.note_tracker import CONTROL
from stilema.windows.recognizer import Decision

DEFAULT_CONTROLLER = 20  # The first that the MIDI specification leaves undefined.
CONTROLLERS = 120
REPEAT_SECONDS = 2.0
logger = logging.getLogger("stilema")
Opened = TypeVar("Opened", "Patch", "MidiOutput")


def silence(styles: Iterable[str], time_seconds: float) -> Decision:
    return Decision(time_seconds, "silence", None, dict.fromkeys(styles, 0.0), 0.0)


class Patch(OscOutput):
    """An OSC destination, which remembers what it was last told."""

    _style: str | None = None
    _state: str | None = None
    _class_number = 0

    def announce(self, decision: Decision, classes: Classes, *, last: bool, taught: bool) -> None:
        state, style, probabilities = decision.state, decision.style, decision.probabilities
        for name, probability in probabilities.items():
            self.say(f"{PREFIX}/probability", name, probability)
        shares = _by_class(decision, classes)
        self.say(f"{PREFIX}/probabilities", *(shares.get(n + 1, 0) for n in range(max(shares))))
        if last or state != self._state:
            self.say(f"{PREFIX}/state", state)
        if last or style != self._style:
            self.say(f"{PREFIX}/style", style or state, probabilities.get(style or "", 0.0))
        self._style, self._state = style, state
        # Wekinator's patches send its output back as the class to record, so it is then quiet.
        if last or (classes.number(style) != self._class_number and not taught):
            self._class_number = classes.number(style)
            self.say("/wek/outputs", self._class_number)


class MidiOutput(OutputPort):
    """Sends the class, and each probability, when its value changes."""

    def __init__(
        self,
        port: str,
        *,
        controller: int | None,
        program: bool,
        channel: int,
        probabilities: int | None = None,
    ) -> None:
        if not 1 <= channel <= 16:
            raise InputError(f"there is no MIDI channel {channel}; choose 1 to 16")
        if controller is None and not program:
            controller = DEFAULT_CONTROLLER
        for number in (controller, probabilities):
            if number is not None and not 0 <= number < CONTROLLERS:
                raise InputError(f"there is no controller {number}; choose 0 to 119")
        self._status, self._first = CONTROL + channel - 1, probabilities
        self._starts = [] if controller is None else [bytes([self._status, controller])]
        self._starts += [bytes([PROGRAM + channel - 1])] * program
        self._sent: dict[bytes, int] = {}
        super().__init__(port)

    def announce(self, decision: Decision, classes: Classes, **_: bool) -> None:
        values = {}
        for number, share in _by_class(decision, classes).items():
            if self._first is not None and 0 < number <= CONTROLLERS - self._first:
                values[bytes([self._status, self._first + number - 1])] = round(127 * share)
        # The class comes last, and so keeps its controller if a probability would fall on it.
        values |= dict.fromkeys(self._starts, classes.number(decision.style))
        for start, value in values.items():
            if value != self._sent.get(start) and value <= MAX_CLASS:
                self.send(start + bytes([value]))
        self._sent = values

    def check(self) -> list[Notice]:
        """A device that comes back is told everything again."""
        if notices := super().check():
            self._sent = {}
        return notices


class Outputs:
    """All destinations. While they are `held` they get no decision, except the last silence."""

    def __init__(self, classes: Classes) -> None:
        self.held = False
        self.patches: list[Patch] = []
        self.ports: list[MidiOutput] = []
        self._classes = classes
        self.styles: Iterable[str] = ()  # Those being decided on, if any are.
        self._status: dict[str, str | float] = {}
        self._complaint = ("", 0.0)

    def announce(self, decision: Decision, *, taught: bool = False) -> None:
        """A take is `taught` if Wekinator's controls are recording it."""
        self.styles = decision.probabilities
        for output in [] if self.held else self._all():
            output.announce(decision, self._classes, last=False, taught=taught)

    def say(self, address: str, *values: str | float) -> None:
        for patch in self.patches:
            patch.say(address, *values)

    def report(self, status: Mapping[str, str | float], *, whole: bool = False) -> bool:
        """Send what is new in the status, or the `whole` of it. Gives whether anything was new."""
        for key, value in status.items():
            if whole or value != self._status.get(key):
                self.say(f"{PREFIX}/status", key, value)
        for style, number in self._classes.numbers.items() if whole else ():
            self.say(f"{PREFIX}/class", number, style)
        is_news, self._status = status != self._status, dict(status)
        return is_news

    def check(self) -> None:
        for notice in (notice for port in self.ports for notice in port.check()):
            self.complain(*notice)

    def complain(self, text: str, is_trouble: bool = True) -> None:
        """Tell the log and the patches. What keeps going wrong is told once."""
        (last, then), self._complaint = self._complaint, (text, time.monotonic())
        if text != last or time.monotonic() - then > REPEAT_SECONDS:
            logger.warning("%s", text)
            if is_trouble:
                self.say(f"{PREFIX}/error", text)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """On stage, a full disk or a control that cannot be met must not end the decisions."""
        try:
            yield
        except InputError as error:
            self.complain(str(error))

    def replace(
        self, outputs: list[Opened], names: Iterable[str], make: Callable[[str], Opened]
    ) -> None:
        """Put new destinations in the place of `patches` or `ports`; all of them, or none."""
        with ExitStack() as opened:
            new = [opened.enter_context(closing(make(name))) for name in names]
            opened.pop_all()
        self.fall_silent(outputs)
        for output in outputs:
            output.close()
        outputs[:] = new

    def fall_silent(self, outputs: Iterable[Patch | MidiOutput] | None = None) -> None:
        """Leave no destination with a cue that nothing will end."""
        for output in (self._all() if outputs is None else outputs) if self.styles else ():
            output.announce(silence(self.styles, 0), self._classes, last=True, taught=False)

    def _all(self) -> list[Patch | MidiOutput]:
        return [*self.patches, *self.ports]


def _by_class(decision: Decision, classes: Classes) -> dict[int, float]:
    return {classes.number(style): share for style, share in decision.probabilities.items()}
