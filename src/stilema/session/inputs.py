"""Where playing comes from: ports, OSC, a microphone, a file or a program, on one clock."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import numpy as np

from stilema.devices.audio import AudioInput
from stilema.devices.events import Control, Notice, Release
from stilema.devices.midi_ports import InputPort, choose_port
from stilema.devices.osc import OscInput
from stilema.devices.switches import Switches
from stilema.devices.wiring import LiveInput, Timeline, Wiring
from stilema.errors import InputError
from stilema.formats.midi.messages import is_channel_message, through
from stilema.models.kinds import KINDS, kind_named, kind_of

MAX_WAITING = 100_000
# Past any port of a replayed file, so that no two sources share a channel.
OSC_PORT, PUSHED_PORT = 126, 127


@dataclass(kw_only=True, eq=False)
class Inputs(Wiring):
    """The sources of one performance. Time starts at the first `read`; a replay's is the file's.

    With no source it hears only what a program hands to `push`, `push_samples` or `push_frame`.

    Parameters
    ----------
    port : str, optional
        A MIDI input: its name, a part of it, its number in `ports` or ``"virtual"``.
    audio_in : str, optional
        An audio input, named in the same way, or ``"default"``.
    replay : str or Path, optional
        A MIDI, audio or CSV file that is played in.
    fast : bool
        Replay without waiting for the clock.
    osc_in : str or int, optional
        ``PORT`` or ``HOST:PORT``, at which notes, a stream and controls are taken.
    channels : collection of int, optional
        The channels that are heard, of MIDI, of the audio input or of a stream; from 1.
    controls : sequence of str
        MIDI messages that are controls, such as ``"cc80=hold"`` or ``"note36=record:2"``.
    control_port : str, optional
        A MIDI input that is heard for its `controls` alone, such as a pedal board.
    sample_rate : int, optional
        In Hz, if a program hands over sound.
    kind : str, optional
        The kind of music. By default the source tells, or else the model, the takes or what comes.
    prefix, rig
        A `Band` gives each player an OSC prefix, and all of them one set of devices.

    Examples
    --------
    >>> with stilema.Inputs() as inputs:
    ...     inputs.push([0x90, 60, 100])
    ...     [list(message) for _, message in inputs.read(0)]
    [[144, 60, 100]]
    """

    def __post_init__(self) -> None:
        self.check()
        self.now_seconds = 0.0
        self._switches = Switches(self.controls)
        self._origin: float | None = None
        self._waiting: deque[tuple[float, Any]] = deque(maxlen=MAX_WAITING)
        # The first source keeps its messages plain.
        is_first = self.port is None and self.replay is None
        self._osc_port = 0 if is_first else OSC_PORT
        self._pushed_port = 0 if is_first and self.osc_in is None else PUSHED_PORT
        self._ways = {name: k.part("input") for name, k in KINDS.items() if "input" in k.parts}
        self._is_settled = bool(named := self.kind or self._named_kind())
        with ExitStack() as opened:
            opened.push(self.rig)
            self._open(named if self.kind or named in self._ways else next(iter(self._ways)))
            pedals = osc = self._pedals = None
            if self.control_port is not None:
                pedals = self.rig.device(InputPort, self.control_port)
                self._pedals = pedals.tap()
            if self.osc_in is not None:
                osc = self.rig.device(OscInput, self.osc_in)
                osc.receivers[self.prefix] = self._from_osc
            opened.pop_all()
        self.name = " and ".join(s.name for s in (self.source, pedals, osc) if s and s.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.rig.close()

    @property
    def connected(self) -> bool:
        return self.source.connected

    @property
    def audio(self) -> AudioInput | None:
        return self.source if isinstance(self.source, AudioInput) else None

    def may_be(self, kind: str) -> bool:
        """Whether this is their kind, or nothing has yet told what is."""
        return kind == self.kind or (kind in self._ways and not self._is_settled)

    def expect(self, kind: str, channels: Sequence[str] = ()) -> None:
        """Hear only what suits a model or a folder of this kind, and with these channels."""
        if not self.may_be(kind):
            raise InputError(f"give it {self._ways[kind].hint} or --replay")
        if kind != self.kind:
            self._open(kind)
        self.source.expect(channels)
        self._is_settled = True

    def push(self, message: Sequence[int], *, age_seconds: float = 0) -> None:
        """Hand over a MIDI message played `age_seconds` ago, from any thread."""
        if is_channel_message(message):
            self._arrive(through(self._pushed_port, bytes(message)), age_seconds)

    def push_frame(self, numbers: Sequence[float], *, age_seconds: float = 0) -> None:
        """Hand over a number for each channel of a stream, from any thread."""
        self._arrive(np.array(numbers, float).ravel(), age_seconds)

    def push_samples(self, samples: Any) -> None:
        """Hand over the next samples, from -1 to 1 and at `sample_rate`, from any thread."""
        if not self.audio:
            raise InputError("these inputs take no sound; give them a sample_rate")
        self.audio.push(np.asarray(samples, np.float32))

    def release(self) -> None:
        """Let go of every key that was pushed, for a source that will never say so."""
        self._arrive(Release(self._pushed_port))

    def read(self, until_seconds: float) -> Timeline:
        """Let time pass, but not beyond `until_seconds` if that can be helped; give what came."""
        since, source = self.now_seconds, self.source
        self._origin = origin = self._origin or time.monotonic()
        if not self.fast:
            is_own_clock = source.keeps_time and self.replay is None
            left = math.inf if is_own_clock else origin + until_seconds - time.monotonic()
            time.sleep(min(max(left, 0), source.poll_seconds))
        now = until_seconds if self.fast else time.monotonic() - origin
        events = source.receive(now, until_seconds)
        if source.keeps_time:
            since = now = source.now_seconds
        for _ in range(len(self._waiting)):
            arrival, event = self._waiting.popleft()
            events.append((min(max(arrival - origin, since), now), event))
        for _, event in self._pedals() if self._pedals else ():
            if isinstance(event, bytes):
                events += [(now, control) for control in self._switches.meaning(event) or ()]
            elif isinstance(event, Notice):
                events.append((now, event))
        events.sort(key=itemgetter(0))
        self.now_seconds = now
        return [(at, meant) for at, event in events for meant in self._meaning(at, event)]

    def _named_kind(self) -> str:
        if isinstance(self.replay, str | Path):
            return kind_of(Path(self.replay)).name
        return next((kind for kind, way in self._ways.items() if way.is_named(self)), "")

    def _open(self, kind: str) -> None:
        self.source: LiveInput = kind_named(kind).part("input").open(self)
        self.kind = kind

    def _arrive(self, event: object, age_seconds: float = 0) -> None:
        self._waiting.append((time.monotonic() - age_seconds, event))

    def _from_osc(self, event: object) -> None:
        self._arrive(through(self._osc_port, event) if isinstance(event, bytes) else event)

    def _meaning(self, time_seconds: float, event: Any) -> Sequence[Any]:
        if isinstance(event, Control | Notice):
            return [event]
        if isinstance(event, bytes) and not self._pedals:
            # With a pedal board of their own, the controls take nothing from the instrument.
            controls = self._switches.meaning(event)
            if controls is not None:
                return controls
        if not isinstance(event, self.source.carries):
            kind = next(kind for kind, way in self._ways.items() if isinstance(event, way.carries))
            if self._is_settled:
                text = f"a {kind} is coming in, and is ignored; this is listening for {self.kind}s"
                return [] if isinstance(event, Release) else self.source.notice(text, time_seconds)
            self._open(kind)
        self._is_settled = True
        return self.source.admit(time_seconds, event)


def open_inputs(**options: Any) -> Inputs:
    """The `Inputs` that are named or, if none is, the only MIDI port there is."""
    sources = ("port", "audio_in", "replay", "osc_in", "sample_rate", "fast")
    if all(options.get(name) in (None, False) for name in sources):
        try:
            options["port"] = choose_port("input", None).name
        except InputError as error:
            cure = "Input comes by --port, --audio-in, --replay or --osc-in"
            raise InputError(f"{error}. {cure}") from error
    return Inputs(**options)
