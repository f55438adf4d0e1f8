"""MIDI channel messages to notes, bend, volume and pedal: the same code for files and ports."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Self

import numpy as np

from stilema.music.note_offs import LEGATO_SECONDS, unreleased
from stilema.music.performance import NO_MESSAGES, Curve, Performance

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, CHANNEL_PRESSURE, BEND = 128, 144, 160, 176, 208, 224
VOLUME_CONTROLS = (2, 7, 11)
FOOT, SUSTAIN, ALL_SOUND_OFF, RESET_CONTROLS = 4, 64, 120, 121
ALL_NOTES_OFF = (123, 124, 125, 126, 127)
DATA_COARSE, DATA_FINE, NRPN_FINE, NRPN_COARSE, RPN_FINE, RPN_COARSE = 6, 38, 98, 99, 100, 101
PARAMETER_CONTROLS = (DATA_COARSE, DATA_FINE, NRPN_FINE, NRPN_COARSE, RPN_FINE, RPN_COARSE)
HEEDED_CONTROLS = (
    *VOLUME_CONTROLS,
    *PARAMETER_CONTROLS,
    *ALL_NOTES_OFF,
    FOOT,
    SUSTAIN,
    ALL_SOUND_OFF,
    RESET_CONTROLS,
)
BEND_RANGE, MPE_ZONE, NO_PARAMETER = (0, 0), (0, 6), (127, 127)
DEFAULT_RANGE_SEMITONES, MPE_RANGE_SEMITONES = 2.0, 48.0
DRUM_CHANNEL, MPE_MANAGERS = 9, (0, 15)
PORT_STEP = 256  # Added to a status byte for each port after the first.

# A note that is this old when its key is struck again has lost its note-off.
STALE_SECONDS = 5.0

# A note is a list of these, since an object each would double the time to read a file.
_ONSET, _RELEASE, _SILENT, _KEY, _VELOCITY, _BEND, _FOOT = range(7)
_WIDTH = 7
_Note = list[float]


class PortMessage(bytes):
    """A message that came through a further port, whose channels are its own."""

    port: int

    def __new__(cls, message: bytes, port: int = 0) -> Self:
        self = super().__new__(cls, message)
        self.port = port
        return self


@dataclass(slots=True, eq=False)
class _Channel:
    """One MIDI channel's held notes and controllers."""

    number: int
    held: defaultdict[int, list[_Note]] = field(default_factory=lambda: defaultdict(list))
    # For each key struck again while held, its notes since it was last up.
    runs: dict[int, list[_Note]] = field(default_factory=dict)
    pedalled: list[_Note] = field(default_factory=list)
    latest: _Note | None = None
    pedal: bool = False
    foot: int = 0
    wheel: float = 0.0
    bend_range: float = DEFAULT_RANGE_SEMITONES
    bend: float = 0.0
    parameter: tuple[int, int] = NO_PARAMETER
    manager: _Channel | None = None


class _Channels(dict[int, _Channel]):
    """The channels by number, each made when first heard."""

    def __missing__(self, number: int) -> _Channel:
        return self.setdefault(number, _Channel(number))


class _Samples:
    """A curve that is still growing."""

    def __init__(self) -> None:
        self._times, self._values = array("d"), array("d")

    def add(self, time: float, value: float) -> None:
        self._times.append(time)
        self._values.append(value)

    def forget(self, before: float) -> None:
        if count := bisect_left(self._times, before):
            del self._times[:count], self._values[:count]

    def curve(self) -> Curve:
        return Curve(np.array(self._times), np.array(self._values)) if self._times else NO_MESSAGES


class Tracker:
    """Follows messages in time order. Only a note-off found to be lost changes the past."""

    def __init__(self) -> None:
        self._channels = _Channels()
        self._notes: list[_Note] = []
        self._bends, self._bent_pitches, self._volumes = _Samples(), _Samples(), _Samples()

    def follow(self, messages: Iterable[tuple[float, int, int, int]]) -> None:
        """Take channel messages as (time in seconds, status, first and second data byte)."""
        channels, notes, never = self._channels, self._notes, math.inf
        for time, status, first, second in messages:
            channel, kind = channels[status & ~0xF0], status & 0xF0
            if kind >= KEY_PRESSURE:
                self._control(time, kind, channel, first, second)
                continue
            held = channel.held[first]
            if second and kind == NOTE_ON:
                channel.latest = note = [
                    time,
                    never,
                    never,
                    first,
                    second,
                    channel.bend,
                    channel.foot,
                ]
                if held:
                    _strike_again(note, first, channel)
                held.append(note)
                notes.append(note)
            elif held:
                _release(held.pop(0), time, channel)
                if channel.runs and not held:
                    channel.runs.pop(first, None)

    def finish(self) -> None:
        """Take it that no more note-offs will come, as at the end of a file."""
        for channel in self._channels.values():
            for key in list(channel.runs):
                _settle(key, channel)

    def release_all(self, time_seconds: float) -> None:
        """End every note and centre every controller, as when the instrument is unplugged."""
        for channel in self._channels.values():
            _reset(time_seconds, channel)
            _release_held(time_seconds, channel)

    def forget(self, before_seconds: float) -> None:
        """Drop the notes and messages that began before this time."""
        del self._notes[: bisect_left(self._notes, before_seconds, key=itemgetter(_ONSET))]
        for samples in (self._bends, self._bent_pitches, self._volumes):
            samples.forget(before_seconds)
        for channel in self._channels.values():
            if channel.pedalled:
                channel.pedalled = [n for n in channel.pedalled if n[_ONSET] >= before_seconds]
            for key, run in channel.runs.items():
                old = bisect_left(run, before_seconds, key=itemgetter(_ONSET))
                # Enough old notes stay to stand for the note-offs that are missing.
                del run[: max(old - len(channel.held[key]) - 2, 0)]

    def performance(self, now_seconds: float) -> Performance:
        """What has been played; notes that still sound are cut off at `now_seconds`."""
        # A key struck again after a note-off that left it held has most likely lost one.
        mended = {
            id(note): better
            for channel in self._channels.values()
            for run in channel.runs.values()
            if run[0][_RELEASE] < run[-1][_ONSET]
            for note, better in zip(run, _mended(run, channel), strict=True)
        }
        notes = [mended.get(id(note), note) for note in self._notes] if mended else self._notes
        table = np.fromiter(chain.from_iterable(notes), float, _WIDTH * len(notes))
        onset = table[_ONSET::_WIDTH]
        release = np.minimum(table[_RELEASE::_WIDTH], now_seconds)
        return Performance(
            onset,
            release - onset,
            table[_KEY::_WIDTH].astype(np.int64),
            table[_VELOCITY::_WIDTH].astype(np.int64),
            pedalled_seconds=np.minimum(table[_SILENT::_WIDTH], now_seconds) - release,
            bend_semitones=table[_BEND::_WIDTH],
            foot=table[_FOOT::_WIDTH],
            bends=self._bends.curve(),
            bent_pitches=self._bent_pitches.curve(),
            volumes=self._volumes.curve(),
            _checked=True,
        )

    def _control(self, time: float, kind: int, channel: _Channel, first: int, second: int) -> None:
        if kind == BEND:
            self._bend(time, channel, (second * 128 + first - 8192) / 8192)
        elif kind == CHANNEL_PRESSURE:
            self._volumes.add(time, first)
        elif kind != CONTROL:
            return
        elif first == FOOT:
            channel.foot = second
        elif first in VOLUME_CONTROLS:
            self._volumes.add(time, second)
        elif first in PARAMETER_CONTROLS:
            self._set_parameter(channel, first, second)
        else:
            for reached in self._reach(channel):
                if first == SUSTAIN:
                    _set_pedal(time, reached, down=second >= 64)
                elif first == RESET_CONTROLS:
                    _reset(time, reached)
                elif first in ALL_NOTES_OFF or first == ALL_SOUND_OFF:
                    _release_held(time, reached)
                    if first == ALL_SOUND_OFF:
                        _damp(time, reached)

    def _reach(self, channel: _Channel) -> list[_Channel]:
        """The channel, and the members of the MPE zone that it manages."""
        return [c for c in self._channels.values() if c is channel or c.manager is channel]

    def _bend(self, time: float, channel: _Channel, wheel: float) -> None:
        channel.wheel = wheel
        self._bends.add(time, wheel * channel.bend_range)
        for reached in self._reach(channel):
            reached.bend = reached.wheel * reached.bend_range
            if reached.manager:
                reached.bend += reached.manager.wheel * reached.manager.bend_range
            if reached.latest and reached.latest[_SILENT] > time:
                self._bent_pitches.add(time, reached.latest[_KEY] + reached.bend)

    def _set_parameter(self, channel: _Channel, control: int, value: int) -> None:
        if control == RPN_COARSE:
            channel.parameter = (value, channel.parameter[1])
        elif control == RPN_FINE:
            channel.parameter = (channel.parameter[0], value)
        elif control in (NRPN_COARSE, NRPN_FINE):
            channel.parameter = NO_PARAMETER
        elif channel.parameter == BEND_RANGE:
            semitones = value if control == DATA_COARSE else int(channel.bend_range) + value / 100
            # All members of a zone share one range.
            for other in self._channels.values():
                if other is channel or (channel.manager and other.manager is channel.manager):
                    other.bend_range = semitones
        elif channel.parameter == MPE_ZONE and control == DATA_COARSE:
            self._set_zone(channel, value)

    def _set_zone(self, manager: _Channel, size: int) -> None:
        if manager.number & 15 not in MPE_MANAGERS:
            return
        for channel in self._reach(manager):
            channel.manager, channel.bend_range = None, DEFAULT_RANGE_SEMITONES
        for number in zone_members(manager.number, size):
            self._channels[number].manager = manager
            self._channels[number].bend_range = MPE_RANGE_SEMITONES


def zone_members(manager: int, size: int) -> range:
    """The channels of an MPE zone, which lie next to the first or the last of a port."""
    step = -1 if manager & 15 else 1
    return range(manager + step, manager + step * (min(size, 15) + 1), step)


def _release(note: _Note, time: float, channel: _Channel) -> None:
    note[_RELEASE] = time
    if channel.pedal:
        channel.pedalled.append(note)
    else:
        note[_SILENT] = time


def _strike_again(note: _Note, key: int, channel: _Channel) -> None:
    """Make room for a note whose key is still held."""
    held, time = channel.held[key], note[_ONSET]
    if time - held[0][_ONSET] > STALE_SECONDS:
        if key in channel.runs and channel.runs[key][0] is not held[0]:
            _settle(key, channel)
        channel.runs.pop(key, None)
        while held and time - held[0][_ONSET] > STALE_SECONDS:
            _release(held.pop(0), time, channel)
    if held:
        channel.runs.setdefault(key, held.copy()).append(note)


def _mended(run: list[_Note], channel: _Channel) -> list[_Note]:
    """Copies of a run's notes, in which each that got no note-off ends at the next strike."""
    ends = [note[_RELEASE : _SILENT + 1] for note in run if note[_RELEASE] < math.inf]
    strikes = [note[_ONSET] for note in run]
    # A pad's note may be as short as its module likes.
    legato = 0 if channel.number & 15 == DRUM_CHANNEL else LEGATO_SECONDS
    lost = unreleased(strikes, [release for release, _ in ends], legato=legato)
    in_order, following = iter(ends), [*strikes[1:], math.inf]
    return [
        [note[_ONSET], *([following[row]] * 2 if row in lost else next(in_order)), *note[_KEY:]]
        for row, note in enumerate(run)
    ]


def _settle(key: int, channel: _Channel) -> None:
    """Give up waiting for a key's missing note-offs."""
    run = channel.runs.pop(key)
    for note, better in zip(run, _mended(run, channel), strict=True):
        note[:] = better
    channel.held[key][:] = [note for note in run if note[_RELEASE] == math.inf]
    channel.pedalled = [n for n in channel.pedalled + run if n[_RELEASE] < n[_SILENT] == math.inf]


def _release_held(time: float, channel: _Channel) -> None:
    for key in list(channel.runs):
        _settle(key, channel)
    for note in chain.from_iterable(channel.held.values()):
        _release(note, time, channel)
    channel.held.clear()


def _damp(time: float, channel: _Channel) -> None:
    for note in channel.pedalled:
        note[_SILENT] = time
    channel.pedalled.clear()


def _set_pedal(time: float, channel: _Channel, *, down: bool) -> None:
    channel.pedal = down
    if not down:
        _damp(time, channel)


def _reset(time: float, channel: _Channel) -> None:
    _set_pedal(time, channel, down=False)
    channel.wheel = channel.bend = 0.0
    channel.parameter = NO_PARAMETER
