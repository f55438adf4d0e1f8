"""What a player is plugged into, and the way in that each kind of playing supplies."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from stilema.devices.events import Notice
from stilema.errors import InputError

REPEAT_SECONDS = 20.0
Timeline = list[tuple[float, Any]]


class Rig(ExitStack):
    """The devices that are open. Players who name the same one share it."""

    def __init__(self) -> None:
        super().__init__()
        self._devices: dict[tuple[object, str], Any] = {}

    def device(self, make: Callable[..., Any], name: str | int, *arguments: object) -> Any:
        if (key := (make, str(name))) not in self._devices:
            self._devices[key] = self.enter_context(closing(make(name, *arguments)))
        return self._devices[key]


@dataclass(kw_only=True, eq=False)
class Wiring:
    """One player's sources, as `Inputs` describes them."""

    port: str | None = None
    audio_in: str | None = None
    replay: str | Path | Any = None
    fast: bool = False
    osc_in: str | int | None = None
    channels: Collection[int] | None = None
    controls: Sequence[str] = ()
    control_port: str | None = None
    sample_rate: int | None = None
    kind: str = ""
    prefix: str = ""
    rig: Rig = field(default_factory=Rig)

    def check(self) -> None:
        sources = self.port, self.audio_in, self.replay, self.sample_rate
        if sum(source is not None for source in sources) > 1:
            raise InputError(
                "give one of a port, an audio input and a file to replay, not both; "
                "a footswitch comes by --control-port"
            )
        if self.fast and (self.replay is None or (self.osc_in, self.control_port) != (None, None)):
            raise InputError("--fast is for a replayed file alone; give --replay FILE and no input")
        if self.control_port is not None and not self.controls:
            raise InputError("--control-port needs to know its switches; add --control cc80=hold")


class LiveInput:
    """One kind of playing on its way in: the part ``input`` of the table of kinds.

    It `carries` events of some types, which a user sends in the way of its `hint`, and has a
    `count` of so many of its `unit`. One that `keeps_time` has a clock of its own, `now_seconds`.
    `level` is the recent peak, from 0 to 1, of playing that has one. A replay ends at
    `end_seconds`, as soon as that is known.
    """

    carries: ClassVar[Any]
    hint: ClassVar[str]
    unit: ClassVar[str] = "notes"
    keeps_time: ClassVar[bool] = False
    poll_seconds: ClassVar[float] = 0.005

    def __init__(self, name: str) -> None:
        self.name, self.connected, self.count = name, True, 0
        self.level: float | None = None
        self.now_seconds, self.end_seconds = 0.0, math.inf
        self._said_at: dict[str, float] = {}

    @staticmethod
    def is_named(wiring: Wiring) -> bool:
        """Whether one of these sources gives this kind alone. A file's extension tells its own."""
        return False

    @classmethod
    def open(cls: Any, wiring: Wiring) -> LiveInput:
        return cls(wiring)

    def receive(self, clock_seconds: float, cut_seconds: float) -> Timeline:
        """What it has for us by this time. A decision falls at `cut_seconds`."""
        raise NotImplementedError

    def admit(self, time_seconds: float, playing: Any) -> list[Any]:
        """What is heard of an event that it carries, wherever that came from."""
        return [playing]

    @staticmethod
    def channels_of(method: Any) -> Sequence[str]:
        """Those that a model's method has learned, if this kind names any."""
        return ()

    def expect(self, channels: Sequence[str]) -> None:
        """Take note of the channels that a model or a folder's takes have, if they name any."""

    def window_ends(self, window_seconds: float, hop_seconds: float) -> Sequence[int]:
        """In microseconds, if the windows of a replayed file do not start at time 0."""
        return ()

    def notice(self, text: str, time_seconds: float) -> list[Notice]:
        """Of trouble, unless it was told lately."""
        if time_seconds - self._said_at.get(text, -math.inf) <= REPEAT_SECONDS:
            return []
        self._said_at[text] = time_seconds
        return [Notice(text)]
