"""MIDI messages as ports deliver them: whole, as bytes, each with its time in seconds."""

from __future__ import annotations

import io
from collections.abc import Iterable

Timed = tuple[float, bytes]

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
# At the default 120 beats a minute, a tick is half a millisecond.
TICKS_PER_BEAT = 1000
TICKS_PER_SECOND = 2 * TICKS_PER_BEAT


def midi_file(messages: Iterable[Timed], seconds: float) -> bytes:
    """A Standard MIDI File of one track that lasts `seconds`."""
    import mido

    track = mido.MidiTrack()
    now = 0
    for time_seconds, message in messages:
        tick = max(now, round(time_seconds * TICKS_PER_SECOND))
        track.append(mido.Message.from_bytes(message, time=tick - now))
        now = tick
    rest = max(0, round(seconds * TICKS_PER_SECOND) - now)
    track.append(mido.MetaMessage("end_of_track", time=rest))
    buffer = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(file=buffer)
    return buffer.getvalue()
