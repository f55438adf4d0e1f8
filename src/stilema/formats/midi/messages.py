"""MIDI messages as ports deliver them: whole, as bytes, each with its time in seconds."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence

from stilema.formats.midi.smf import DATA_BYTES, END_OF_TRACK, META, PORT, SYSEX
from stilema.music.note_tracker import NOTE_OFF, NOTE_ON, PortMessage

Timed = tuple[float, bytes]

PROGRAM = 0xC0
TEXT = 0x01
# At the default 120 beats a minute, a tick is half a millisecond.
TICKS_PER_BEAT = 1000
TICKS_PER_SECOND = 2 * TICKS_PER_BEAT


def is_channel_message(message: Sequence[int]) -> bool:
    """Whether this is one whole note, controller, program, pressure or bend message."""
    return (
        len(message) > 1
        and NOTE_OFF <= message[0] < SYSEX
        and len(message) == 1 + DATA_BYTES[message[0]]
        and 0 <= message[1] < 128
        and 0 <= message[-1] < 128
    )


def is_onset(message: bytes) -> bool:
    return message[0] & 0xF0 == NOTE_ON and message[2] > 0


def port_of(message: bytes) -> int:
    return getattr(message, "port", 0)


def through(port: int, message: bytes) -> bytes:
    """The message as it comes through this port. Each port has 16 channels of its own."""
    return PortMessage(message, port) if port else message


class GrowingFile:
    """A Standard MIDI File that is encoded as it grows, so that saving it often costs little."""

    def __init__(self, *, text: bytes = b"") -> None:
        self._events = bytearray()
        self._tick = self._port = 0
        if text:
            self._events += bytes([0, META, TEXT]) + _quantity(len(text)) + text

    def add(self, time_seconds: float, message: bytes) -> None:
        if (port := port_of(message)) != self._port:
            # A track's first port event also covers all that came before it.
            self._events += bytes([0, META, PORT, 1, self._port, 0, META, PORT, 1, port])
            self._port = port
        ticks = self._ticks_until(time_seconds)
        self._events += _quantity(ticks) + message
        self._tick += ticks

    def content(self, seconds: float) -> bytes:
        """The file as it is now, made to last `seconds`."""
        ending = _quantity(self._ticks_until(seconds)) + bytes([META, END_OF_TRACK, 0])
        header = struct.pack(">4sIHHH", b"MThd", 6, 0, 1, TICKS_PER_BEAT)
        track = self._events + ending
        return header + struct.pack(">4sI", b"MTrk", len(track)) + track

    def _ticks_until(self, time_seconds: float) -> int:
        return max(0, round(time_seconds * TICKS_PER_SECOND) - self._tick)


def midi_file(messages: Iterable[Timed], seconds: float) -> bytes:
    """A Standard MIDI File of one track that lasts `seconds`."""
    file = GrowingFile()
    for time_seconds, message in messages:
        file.add(time_seconds, message)
    return file.content(seconds)


def _quantity(number: int) -> bytes:
    leading = range(7 * ((number.bit_length() - 1) // 7), 0, -7)
    return bytes([*(number >> shift & 127 | 128 for shift in leading), number & 127])
