"""Notes as they are played: their way in, and their takes as MIDI files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from stilema.corpus.takes import Player, Take
from stilema.devices.events import Release
from stilema.devices.instrument import InstrumentState
from stilema.devices.midi_ports import InputPort, OutputPort
from stilema.devices.osc import OscOutput
from stilema.devices.playback import Replay, excerpt, playing
from stilema.devices.wiring import LiveInput, Timeline, Wiring
from stilema.errors import InputError
from stilema.formats.atomic import write_atomically
from stilema.formats.files import read_events
from stilema.formats.midi.messages import GrowingFile, is_onset
from stilema.formats.midi.performance import Events, read_midi_events
from stilema.playing.windows import MICROSECONDS, window_starts


class NoteInput(LiveInput):
    """The MIDI messages of some channels, from a port or a file, by OSC or from a program."""

    carries = (bytes, Release)
    hint = "MIDI, by --port"

    def __init__(self, wiring: Wiring) -> None:
        super().__init__("")
        self._channels = {number - 1 for number in wiring.channels or range(1, 17)}
        if wiring.osc_in is None:  # Or else a stream may yet come, which has more.
            self.expect(())
        self._state = InstrumentState()
        self._file = None if wiring.replay is None else self._heard_part(wiring.replay)
        messages = self._file.messages() if self._file else ()
        self._replay = Replay(messages)
        self._port = None if wiring.port is None else wiring.rig.device(InputPort, wiring.port)
        if self._port:
            self.name, self._tap = self._port.name, self._port.tap()

    @staticmethod
    def is_named(wiring: Wiring) -> bool:
        return wiring.port is not None or isinstance(wiring.replay, Events)

    def receive(self, clock_seconds: float, cut_seconds: float) -> Timeline:
        if not self._port:
            return self._replay.until(clock_seconds)
        since, self.now_seconds = self.now_seconds, clock_seconds
        events = [(max(clock_seconds - age, since), event) for age, event in self._tap()]
        self.connected = self._port.connected
        return events

    def admit(self, time_seconds: float, playing: bytes | Release) -> list[bytes]:
        messages = self._state.releases(playing.port) if isinstance(playing, Release) else [playing]
        heard = [message for message in messages if message[0] & 15 in self._channels]
        for message in heard:
            self._state.follow(message)
            self.count += is_onset(message)
        return heard

    def expect(self, channels: Sequence[str]) -> None:
        if not self._channels <= set(range(16)):
            raise InputError("MIDI channels run from 1 to 16; choose among them")

    def window_ends(self, window_seconds: float, hop_seconds: float) -> Sequence[int]:
        if not self._file:
            return ()
        notes = self._file.performance()
        starts = window_starts(notes, window_seconds=window_seconds, hop_seconds=hop_seconds)
        return (starts + round(window_seconds * MICROSECONDS)).tolist()

    def _heard_part(self, replay: str | Path | Events) -> Events:
        if isinstance(replay, Events):
            events, name = replay, "the replay"
        else:
            events, name, self.name = read_events(Path(replay)), str(replay), Path(replay).name
        heard = np.isin(events.status & 15, list(self._channels))
        columns = ("time_seconds", "status", "data1", "data2")
        part = replace(events, **{column: getattr(events, column)[heard] for column in columns})
        if not len(part.performance()):
            where = "" if heard.all() else " on these channels"
            raise InputError(f"{name}: has no notes{where}; check that it is the right file")
        self.end_seconds = part.end_seconds
        return part


class MidiTake(Take):
    """A Standard MIDI File, with the label as its first text."""

    suffix = ".mid"
    lead_seconds = 0.01

    def begin(self, state: Sequence[bytes]) -> None:
        self._midi = GrowingFile(text=self._text)
        for message in state:
            self._midi.add(0, message)

    def add(self, time_seconds: float, playing: bytes) -> None:
        self._midi.add(time_seconds - self._origin_seconds, playing)
        self.count += is_onset(playing)
        self.is_empty = not self.count

    def save(self, now_seconds: float) -> None:
        write_atomically(self.path, self._midi.content(now_seconds - self._origin_seconds))

    @staticmethod
    def played_until(path: Path, start: float, end: float) -> float:
        events = read_midi_events(path.read_bytes())
        end, onsets = min(end, events.end_seconds), events.performance().onset_seconds
        return end if ((onsets >= start) & (onsets < end)).any() else start

    @staticmethod
    @contextmanager
    def player(midi_out: str | None, osc: str | None) -> Iterator[Player]:
        if osc is not None and midi_out is not None:
            raise InputError("give --midi-out or --osc, not both")
        try:
            output = OutputPort(midi_out) if osc is None else OscOutput(osc)
        except InputError as error:
            if osc is not None or midi_out is not None:
                raise
            raise InputError(
                f"{error}. To hear the takes, start a synthesizer such as FluidSynth and name it "
                "with --midi-out, or play them to a patch with --osc PORT; or fill in the "
                "manifest's rating_STYLE columns in a spreadsheet"
            ) from error
        with closing(output):
            yield lambda path, span: playing(excerpt(read_events(path), span), output.send)
