"""Decisions as OSC and MIDI messages. A class is a style's number from 1; abstention is 0.

A cue is sent only when the named style changes. Probabilities and values flow with every decision.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple, TypeVar

from stilema.corpus.classes import Classes
from stilema.devices.events import MAX_CLASS, Notice
from stilema.devices.midi_ports import OutputPort
from stilema.devices.osc import PREFIX, WEKINATOR_OUTPUTS, OscOutput
from stilema.errors import InputError
from stilema.formats.midi.messages import PROGRAM
from stilema.music.note_tracker import CONTROL
from stilema.windows.recognizer import Decision

DEFAULT_CONTROLLER = 20  # The first that the MIDI specification leaves undefined.
CONTROLLERS = 120
REPEAT_SECONDS = 2.0
logger = logging.getLogger("stilema")
Opened = TypeVar("Opened", "Patch", "MidiOutput")


def silence(latest: Decision, time_seconds: float) -> Decision:
    """What follows this decision if the playing ends. Its values stand."""
    nothing = dict.fromkeys(latest.probabilities, 0.0)
    return Decision(time_seconds, "silence", None, nothing, 0.0, values=latest.values)


class Occasion(NamedTuple):
    """What goes with a decision: the `classes`, and the taught `ranges` of its values.

    It is the `last` if listening ends, and `taught` while Wekinator's controls are recording.
    """

    classes: Classes
    ranges: Mapping[str, tuple[float, float]]
    last: bool = False
    taught: bool = False


class MidiPlan(NamedTuple):
    """Where a decision goes on a MIDI `channel`: the class, and the first of each other series."""

    controller: int | None
    program: bool
    channel: int
    probabilities: int | None
    values: int | None


class Patch(OscOutput):
    """An OSC destination, which remembers what it was last told."""

    _style: str | None = None
    _state: str | None = None
    _probabilities: Mapping[str, float] = {}
    _class_number = 0

    def announce(self, decision: Decision, occasion: Occasion) -> None:
        state, style, probabilities = decision.state, decision.style, decision.probabilities
        classes, _, last, taught = occasion
        # Values come many times between two steps of the tracker.
        if probabilities and not (decision.values and probabilities == self._probabilities):
            for name, probability in probabilities.items():
                self.say(f"{PREFIX}/probability", name, probability)
            shares = _by_class(decision, classes)
            self.say(f"{PREFIX}/probabilities", *(shares.get(n + 1, 0) for n in range(max(shares))))
        if decision.values:
            self.say(f"{PREFIX}/values", *decision.values.values())
        if last or state != self._state:
            self.say(f"{PREFIX}/state", state)
        if probabilities and (last or style != self._style):
            self.say(f"{PREFIX}/style", style or state, probabilities.get(style or "", 0.0))
        self._style, self._state, self._probabilities = style, state, probabilities
        # Wekinator's patches send its output back as the next target, so it is then quiet.
        if not probabilities:
            if state != "silence" and not taught:
                self.say(WEKINATOR_OUTPUTS, *decision.values.values())
        elif last or (classes.number(style) != self._class_number and not taught):
            self._class_number = classes.number(style)
            self.say(WEKINATOR_OUTPUTS, self._class_number)


class MidiOutput(OutputPort):
    """A MIDI destination, which gets the class, each probability and each value as it changes."""

    def __init__(self, port: str, plan: MidiPlan) -> None:
        controller, program, channel, *firsts = self._plan = plan
        if not 1 <= channel <= 16:
            raise InputError(f"there is no MIDI channel {channel}; choose 1 to 16")
        if controller is None and not program:
            controller = DEFAULT_CONTROLLER
        for number in (controller, *firsts):
            if number is not None and not 0 <= number < CONTROLLERS:
                raise InputError(f"there is no controller {number}; choose 0 to 119")
        self._status = CONTROL + channel - 1
        self._starts = [] if controller is None else [bytes([self._status, controller])]
        self._starts += [bytes([PROGRAM + channel - 1])] if program else []
        self._sent: dict[bytes, int] = {}
        super().__init__(port)

    def announce(self, decision: Decision, occasion: Occasion) -> None:
        shares = {}
        start = DEFAULT_CONTROLLER + 1 if self._plan.values is None else self._plan.values
        for number, (name, value) in enumerate(decision.values.items(), start):
            low, high = occasion.ranges[name]
            shares[number] = (value - low) / (high - low or 1)
        if (first := self._plan.probabilities) is not None:
            by_class = _by_class(decision, occasion.classes).items()
            shares |= {first + number - 1: share for number, share in by_class if number}
        values = {
            bytes([self._status, number]): min(max(round(127 * share), 0), 127)
            for number, share in shares.items()
            if number < CONTROLLERS
        }
        # The class comes last, and so keeps its controller if another would fall on it.
        if decision.probabilities:
            values |= dict.fromkeys(self._starts, occasion.classes.number(decision.style))
        for head, value in values.items():
            if value != self._sent.get(head) and value <= MAX_CLASS:
                self.send(head + bytes([value]))
        self._sent = values

    def check(self) -> list[Notice]:
        """A device that comes back is told everything again."""
        if notices := super().check():
            self._sent = {}
        return notices


class Outputs:
    """All destinations of one player, whose OSC addresses follow the `prefix`.

    While they are `held` they get no decision, except the last silence.
    """

    def __init__(self, classes: Classes) -> None:
        self.held = False
        self.patches: list[Patch] = []
        self.ports: list[MidiOutput] = []
        self.prefix = ""
        self.latest: Decision | None = None  # While decisions are being made.
        self._classes, self._occasion = classes, Occasion(classes, {})
        self._status: dict[str, str | float] = {}
        self._complaint = ("", 0.0)

    def announce(self, decision: Decision, occasion: Occasion) -> None:
        self.latest, self._occasion = decision, occasion
        for output in [] if self.held else self._all():
            output.announce(decision, occasion)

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
            logger.warning("%s%s", self.prefix and f"{self.prefix[1:]}: ", text)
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
        if self.latest:
            # A held knob stays where it was held.
            quiet = silence(self.latest, 0)._replace(values={})
            for output in self._all() if outputs is None else outputs:
                output.announce(quiet, self._occasion._replace(last=True))

    def _all(self) -> list[Patch | MidiOutput]:
        return [*self.patches, *self.ports]


def _by_class(decision: Decision, classes: Classes) -> dict[int, float]:
    return {classes.number(style): share for style, share in decision.probabilities.items()}
