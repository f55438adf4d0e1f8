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

import numpy as np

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

# Overlapping notes of one key end in the order they began. One that is this old when its key is
# struck again has lost its note-off, and would otherwise take that of every later note.
STALE_SECONDS = 5.0

# A note is a list of these, since an object each would double the time to read a file.
_ONSET, _RELEASE, _SILENT, _KEY, _VELOCITY, _BEND, _FOOT = range(7)
_WIDTH = 7
_Note = list[float]


@dataclass(slots=True, eq=False)
class _Channel:
    held: defaultdict[int, list[_Note]] = field(default_factory=lambda: defaultdict(list))
    pedalled: list[_Note] = field(default_factory=list)
    latest: _Note | None = None
    pedal: bool = False
    foot: int = 0
    wheel: float = 0.0
    bend_range: float = DEFAULT_RANGE_SEMITONES
    bend: float = 0.0
    parameter: tuple[int, int] = NO_PARAMETER
    manager: _Channel | None = None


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
    """Follows messages in time order, and never changes what was true at an earlier time."""

    def __init__(self) -> None:
        self._channels: defaultdict[int, _Channel] = defaultdict(_Channel)
        self._notes: list[_Note] = []
        self._bends, self._bent_pitches, self._volumes = _Samples(), _Samples(), _Samples()

    def follow(self, messages: Iterable[tuple[float, int, int, int]]) -> None:
        """Take channel messages as (time in seconds, status, first and second data byte)."""
        channels, notes, never = self._channels, self._notes, math.inf
        for time, status, first, second in messages:
            channel = channels[status & 15]
            if status >= KEY_PRESSURE:
                self._control(time, status & 0xF0, channel, first, second)
                continue
            held = channel.held[first]
            if second and status >= NOTE_ON:
                while held and time - held[0][_ONSET] > STALE_SECONDS:
                    _release(held.pop(0), time, channel)
                channel.latest = note = [
                    time,
                    never,
                    never,
                    first,
                    second,
                    channel.bend,
                    channel.foot,
                ]
                held.append(note)
                notes.append(note)
            elif held:
                _release(held.pop(0), time, channel)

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

    def performance(self, now_seconds: float) -> Performance:
        """What has been played; notes that still sound are cut off at `now_seconds`."""
        table = np.fromiter(chain.from_iterable(self._notes), float, _WIDTH * len(self._notes))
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
            self._set_zone(channel, min(value, 15))

    def _set_zone(self, manager: _Channel, size: int) -> None:
        if manager is self._channels[0]:
            members = range(1, 1 + size)
        elif manager is self._channels[15]:
            members = range(15 - size, 15)
        else:
            return
        for channel in self._reach(manager):
            channel.manager, channel.bend_range = None, DEFAULT_RANGE_SEMITONES
        for number in members:
            self._channels[number].manager = manager
            self._channels[number].bend_range = MPE_RANGE_SEMITONES


def _release(note: _Note, time: float, channel: _Channel) -> None:
    note[_RELEASE] = time
    if channel.pedal:
        channel.pedalled.append(note)
    else:
        note[_SILENT] = time


def _release_held(time: float, channel: _Channel) -> None:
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
