"""Footswitches, pads and program changes as controls."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stilema.devices.events import ACTIONS, MAX_CLASS, Control
from stilema.errors import InputError
from stilema.formats.midi.messages import PROGRAM, is_onset
from stilema.music.note_tracker import CONTROL, NOTE_OFF, NOTE_ON

_KINDS = {CONTROL: "cc", NOTE_ON: "note", NOTE_OFF: "note", PROGRAM: "program"}
_BINDING = re.compile(r"(cc|note|program) *(\d{0,3}) *= *([a-z]+)(?: *: *(.+))?", re.IGNORECASE)
_UNDONE_BY = {"hold": "resume", "record": "stop"}
_DOWN, _FULLY_DOWN = 64, 127
# A pedal's travel is even in the log-odds, from 0.5 to 0.99, so that halfway is about the usual.
_MOST_ODDS = 99


class Switches:
    """The controls of MIDI messages, bound like ``cc80=hold`` or ``note36=record:2``.

    ``program=model``, ``program=record`` and ``program=correct`` take their number from the
    program, 0 being the first. ``cc11=threshold`` goes from bold to cautious.
    """

    def __init__(self, bindings: Sequence[str]) -> None:
        self._controls = dict(map(_parsed, bindings))
        actions = {control.action for control in self._controls.values()}
        # With no switch for the opposite, one switch does both.
        for trigger, control in self._controls.items():
            if control.action in _UNDONE_BY and _UNDONE_BY[control.action] not in actions:
                self._controls[trigger] = control._replace(toggles=True)
        self._levels: dict[int, int] = {}

    def meaning(self, message: bytes) -> list[Control] | None:
        """What a channel message asks for, which a release leaves empty; None if it is playing."""
        kind, number = _KINDS.get(message[0] & 0xF0, ""), message[1]
        if (control := self._controls.get((kind, number))) is None:
            general = self._controls.get((kind, None))
            return [general._replace(value=number + 1)] if general else None
        if control.action == "threshold":
            odds = _MOST_ODDS ** (message[2] / _FULLY_DOWN)
            return [control._replace(arguments=(round(odds / (1 + odds), 3),))]
        if kind == "cc":
            before, level = self._levels.get(number, 0), message[2]
            self._levels[number] = level
            # Some switches send 127 at each press, and nothing between.
            return [control] if before < _DOWN <= level or before == level == _FULLY_DOWN else []
        return [control] if kind == "program" or is_onset(message) else []


def _parsed(binding: str) -> tuple[tuple[str, int | None], Control]:
    if found := _BINDING.fullmatch(binding.strip()):
        kind, number, action, value = found[1].lower(), found[2], found[3].lower(), found[4]
        takes_value = action in ("record", "correct", "model")
        is_general = kind == "program" and takes_value and not (number or value)
        is_trigger = is_general or (number and int(number) < 128)
        value = int(value) if value and value.isdecimal() else value
        is_value = not value or (takes_value and (isinstance(value, str) or value <= MAX_CLASS))
        is_whole = {"correct": is_general or value, "threshold": kind == "cc"}.get(action, True)
        if action in ACTIONS and is_trigger and is_value and is_whole:
            return (kind, None if is_general else int(number)), Control(action, value)
    raise InputError(
        f"{binding!r} is no control; write it like cc80=hold, note36=correct:2, cc11=threshold or "
        f"program=model, with one of {', '.join(ACTIONS)}"
    )
