"""What comes from an input besides playing: a performer's controls, and news of the devices."""

from __future__ import annotations

from typing import Any, NamedTuple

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
    """What a performer asks for: an `action`, with a class or a model as its `value`.

    One that `toggles` undoes itself when it comes again. Other numbers or names are `arguments`.
    """

    action: str
    value: int | str | None = None
    toggles: bool = False
    arguments: tuple[Any, ...] = ()


class Release(NamedTuple):
    """The end of all notes that came through a MIDI `port`, which will never end them itself."""

    port: int


class ChannelNames(tuple[str, ...]):
    """What a sender calls the channels of its stream."""


class Notice(NamedTuple):
    """A line for the performer."""

    text: str
    is_trouble: bool = True

    @classmethod
    def of_device(cls, name: str, connected: bool) -> Notice:
        news = "is back" if connected else "has gone; waiting for it to come back"
        return cls(f"{name} {news}", is_trouble=not connected)
