"""What comes from an input besides playing: a performer's controls, and news of the devices."""

from __future__ import annotations

from typing import NamedTuple

MAX_CLASS = 127
# What OSC and footswitches may ask for by name.
ACTIONS = (
    "hold",
    "resume",
    "record",
    "stop",
    "correct",
    "discard",
    "train",
    "cancel",
    "model",
    "threshold",
    "status",
)


class Control(NamedTuple):
    """`value` names a class or a model. One that `toggles` undoes itself when it comes again."""

    action: str
    value: int | str | None = None
    toggles: bool = False
    threshold: float | None = None


class Notice(NamedTuple):
    text: str
    is_trouble: bool = True

    @classmethod
    def of_device(cls, name: str, connected: bool) -> Notice:
        news = "is back" if connected else "has gone; waiting for it to come back"
        return cls(f"{name} {news}", is_trouble=not connected)
