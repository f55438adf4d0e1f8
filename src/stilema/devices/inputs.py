"""Where playing comes from: ports, OSC, a microphone, a file or a program, on one clock."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import numpy as np

from stilema.devices.audio import AudioInput
from stilema.devices.audio_devices import AudioDevice
from stilema.devices.events import Control, Notice
from stilema.devices.instrument import InstrumentState, Playing
from stilema.devices.midi_ports import InputPort, choose_port
from stilema.devices.osc import OscInput
from stilema.devices.switches import Switches
from stilema.errors import InputError, blaming
from stilema.formats.extensions import AUDIO_EXTENSIONS
from stilema.formats.files import read_events, read_recordings
from stilema.formats.midi.messages import is_channel_message, is_onset, through
from stilema.formats.midi.performance import Events

POLL_SECONDS = 0.005
MAX_WAITING = 100_000
# Past any port of a replayed file, so that no two sources share a channel.
OSC_PORT, PUSHED_PORT = 126, 127
Event = Playing | Control | Notice
_RELEASE = Control("release")


class Inputs:
    """The sources of one performance. Time starts at the first `read`; a replay's is the file's.

    With no source it hears only what a program hands to `push` or `push_samples`.

    Parameters
    ----------
    port : str, optional
        A MIDI input: its name, a part of it, its number in `ports` or ``"virtual"``.
    audio_in : str, optional
        An audio input, named in the same way, or ``"default"``.
    replay : str or Path, optional
        A MIDI or audio file that is played in.
    fast : bool
        Replay without waiting for the clock.
    osc_in : str or int, optional
        ``PORT`` or ``HOST:PORT``, at which notes and controls are taken.
    channels : collection of int, optional
        The MIDI channels, or the channels of the audio input, that are heard; from 1.
    controls : sequence of str
        MIDI messages that are controls, such as ``"cc80=hold"`` or ``"note36=record:2"``.
    control_port : str, optional
        A MIDI input that is heard for its `controls` alone, such as a pedal board.
    sample_rate : int, optional
        In Hz, if a program hands over sound.

    Examples
    --------
    >>> with stilema.Inputs() as inputs:
    ...     inputs.push([0x90, 60, 100])
    ...     [list(message) for _, message in inputs.read(0)]
    [[144, 60, 100]]
    """

    def __init__(
        self,
        *,
        port: str | None = None,
        audio_in: str | None = None,
        replay: str | Path | Events | None = None,
        fast: bool = False,
        osc_in: str | int | None = None,
        channels: Collection[int] | None = None,
        controls: Sequence[str] = (),
        control_port: str | None = None,
        sample_rate: int | None = None,
    ) -> None:
        if sum(source is not None for source in (port, audio_in, replay, sample_rate)) > 1:
            raise InputError(
                "give one of a port, an audio input and a file to replay, not both; "
                "a footswitch comes by --control-port"
            )
        if fast and (replay is None or osc_in is not None or control_port is not None):
            raise InputError("--fast is for a replayed file alone; give --replay FILE and no input")
        if control_port is not None and not controls:
            raise InputError("--control-port needs to know its switches; add --control cc80=hold")
        self._channels = {number - 1 for number in channels or range(1, 17)}
        if audio_in is None and not self._channels <= set(range(16)):
            raise InputError("MIDI channels run from 1 to 16; choose among them")
        self.fast = fast
        self.now_seconds, self.notes_heard = 0.0, 0
        self._switches, self._state = Switches(controls), InstrumentState()
        self._origin: float | None = None
        self._waiting: deque[tuple[float, Event]] = deque(maxlen=MAX_WAITING)
        # The first source keeps its messages plain.
        is_first = port is None and replay is None
        self._osc_port = 0 if is_first else OSC_PORT
        self._pushed_port = 0 if is_first and osc_in is None else PUSHED_PORT
        self.replay: Events | None = None
        self.audio = AudioInput("The microphone", sample_rate) if sample_rate else None
        if isinstance(replay, str | Path) and Path(replay).suffix.lower() in AUDIO_EXTENSIONS:
            self.audio = _audio_file(Path(replay))
        elif replay is not None:
            self.replay = self._heard_part(replay)
        self._unplayed = self.replay.messages() if self.replay else iter(())
        self._next = next(self._unplayed, None)
        with ExitStack() as opened:

            def kept(source: Any) -> Any:
                return opened.enter_context(closing(source))

            self._port = None if port is None else kept(InputPort(port))
            self._pedals = None if control_port is None else kept(InputPort(control_port))
            osc = None if osc_in is None else kept(OscInput(osc_in, self._from_osc))
            device = None if audio_in is None else kept(AudioDevice(audio_in, channels))
            self._opened = opened.pop_all()
        self.audio = self.audio or device
        self.is_replay = replay is not None
        names = [Path(replay).name] if isinstance(replay, str | Path) else []
        names += [source.name for source in (self._port, device, self._pedals, osc) if source]
        self.name = " and ".join(names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def kind(self) -> str:
        """The kind of music that comes in, as a model names it."""
        return "recording" if self.audio else "performance"

    @property
    def connected(self) -> bool:
        return all(source.connected for source in (self._port, self.audio) if source)

    @property
    def end_seconds(self) -> float:
        """Where a replay ends, as soon as that is known."""
        source = self.replay or self.audio
        return source.end_seconds if source else math.inf

    def push(self, message: Sequence[int], *, age_seconds: float = 0) -> None:
        """Hand over a MIDI message played `age_seconds` ago, from any thread."""
        if is_channel_message(message):
            pushed = through(self._pushed_port, bytes(message))
            self._waiting.append((time.monotonic() - age_seconds, pushed))

    def push_samples(self, samples: Any) -> None:
        """Hand over the next samples, from -1 to 1 and at `sample_rate`, from any thread."""
        if not self.audio:
            raise InputError("these inputs take notes; for sound, give them a sample_rate")
        self.audio.push(np.asarray(samples, np.float32))

    def release(self) -> None:
        """Let go of every key that was pushed, for a source that will never say so."""
        self._waiting.append((time.monotonic(), _RELEASE))

    def read(self, until_seconds: float) -> list[tuple[float, Event]]:
        """Let time pass, but not beyond `until_seconds` if that can be helped; give what came."""
        since = self.now_seconds
        self._origin = origin = self._origin or time.monotonic()
        if not self.fast:
            is_own_clock = self.audio and not self.is_replay
            left = math.inf if is_own_clock else origin + until_seconds - time.monotonic()
            time.sleep(min(max(left, 0), POLL_SECONDS))
        now = until_seconds if self.fast else time.monotonic() - origin
        events: list[tuple[float, Any]] = []
        if self.audio:
            events += self.audio.receive(now, until_seconds)
            since = now = self.audio.now_seconds
        while self._next and self._next[0] <= now:
            events.append(self._next)
            self._next = next(self._unplayed, None)
        for _ in range(len(self._waiting)):
            arrival, event = self._waiting.popleft()
            events.append((min(max(arrival - origin, since), now), event))
        if self._port:
            events += [(at, bytes(message)) for at, message in self._port.receive(since, now)]
        if self._pedals:
            pressed = filter(is_channel_message, (m for _, m in self._pedals.receive(since, now)))
            events += [(now, c) for m in pressed for c in self._switches.meaning(bytes(m)) or ()]
            events += [(now, notice) for notice in self._pedals.check()]
        events.sort(key=itemgetter(0))
        events = [(at, meant) for at, event in events for meant in self._meaning(event)]
        for notice in self._port.check() if self._port else ():
            # A device that is unplugged never says that its keys were let go.
            events += [(now, event) for event in (*self._let_go(0), notice)]
        self.now_seconds = now
        return events

    def _from_osc(self, event: bytes | Control | Notice) -> None:
        event = through(self._osc_port, event) if isinstance(event, bytes) else event
        self._waiting.append((time.monotonic(), event))

    def _meaning(self, event: Event) -> Sequence[Event]:
        if not isinstance(event, bytes):
            return self._let_go(self._pushed_port) if event is _RELEASE else [event]
        if not is_channel_message(event):
            return []
        # With a pedal board of their own, the controls take nothing from the instrument.
        if not self._pedals and (controls := self._switches.meaning(event)) is not None:
            return controls
        if self.audio or event[0] & 15 not in self._channels:
            return []
        self._state.follow(event)
        self.notes_heard += is_onset(event)
        return [event]

    def _let_go(self, port: int) -> list[bytes]:
        messages = self._state.releases(port)
        for message in messages:
            self._state.follow(message)
        return messages

    def _heard_part(self, replay: str | Path | Events) -> Events:
        events = replay if isinstance(replay, Events) else read_events(Path(replay))
        heard = np.isin(events.status & 15, list(self._channels))
        columns = ("time_seconds", "status", "data1", "data2")
        part = replace(events, **{name: getattr(events, name)[heard] for name in columns})
        if not len(part.performance()):
            where = "" if heard.all() else " on these channels"
            name = "the replay" if isinstance(replay, Events) else replay
            raise InputError(f"{name}: has no notes{where}; check that it is the right file")
        return part


def open_inputs(**options: Any) -> Inputs:
    """The `Inputs` that are named or, if none is, the only MIDI port there is."""
    if all(options.get(name) in (None, False) for name in _SOURCES):
        try:
            options["port"] = choose_port("input", None).name
        except InputError as error:
            cure = "Input comes by --port, --audio-in, --replay or --osc-in"
            raise InputError(f"{error}. {cure}") from error
    return Inputs(**options)


_SOURCES = ("port", "audio_in", "replay", "osc_in", "fast")


def _audio_file(path: Path) -> AudioInput:
    (recording,) = read_recordings(path)

    def blocks() -> Iterator[np.ndarray]:
        size = recording.rate // 50
        with blaming(path):
            for block in recording.blocks():
                yield from np.split(block, range(size, len(block), size))

    return AudioInput(path.name, recording.rate, file=blocks())
