"""A Standard MIDI File as columns, with nothing lost.

We parse it ourselves because no library is both whole and fast: mido builds an object per message
and rejects unknown chunks and odd key signatures; symusic drops channels and channel pressure.
"""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.formats.limits import check_limit

MAX_MIDI_BYTES = 20_000_000
MAX_PORTS = 256

TRACK_NAME, END_OF_TRACK, TEMPO = 0x03, 0x2F, 0x51
TIME_SIGNATURE, KEY_SIGNATURE = 0x58, 0x59
DEVICE_NAME, PORT = 0x09, 0x21
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF

# How many data bytes follow each status byte.
DATA_BYTES = bytes(
    1 if 0xC0 <= status < 0xE0 or status in (0xF1, 0xF3) else 2 if status <= 0xF2 else 0
    for status in range(256)
)
_DEFAULT_MICROSECONDS_PER_QUARTER = 500_000
_CUT_OFF = "the MIDI file is cut off; save or fetch it again"


class Meta(NamedTuple):
    """A meta event of type `kind`, or a system message whose status byte is `kind`.

    `row` counts the channel messages that stand before it in the file.
    """

    tick: int
    track: int
    kind: int
    data: bytes
    row: int


@dataclass(frozen=True, eq=False)
class MidiFile:
    """Channel messages in playing order, and all other events in `metas`, also in that order.

    The tracks of a type 2 file follow one another. `data2` is 0 where a message has none. With
    SMPTE division `ticks_per_second` is set, and a quarter is taken to last half a second.
    `port` numbers the outputs that the tracks name, from 0; each has 16 channels of its own.
    """

    tick: np.ndarray
    track: np.ndarray
    port: np.ndarray
    status: np.ndarray
    data1: np.ndarray
    data2: np.ndarray
    metas: list[Meta]
    end_tick: int
    ticks_per_quarter: float
    ticks_per_second: float | None

    def of_kind(self, kind: int) -> list[Meta]:
        return [meta for meta in self.metas if meta.kind == kind]

    def system_exclusive(self) -> list[tuple[Meta, int]]:
        """Each such message, with its port."""
        signs, numbers = _port_signs(self.metas)
        ports = {sign.track: numbers[sign.data] for sign in reversed(signs)}
        found = []
        for meta in self.metas:
            if signs and meta.kind == signs[0].kind:
                ports[meta.track] = numbers[meta.data]
            elif meta.kind == SYSEX:
                found.append((meta, ports.get(meta.track, 0)))
        return found

    def tempos(self) -> list[tuple[int, int]]:
        """Tick and microseconds per quarter, from every track."""
        found = ((m.tick, int.from_bytes(m.data)) for m in self.of_kind(TEMPO) if len(m.data) == 3)
        return [(tick, tempo) for tick, tempo in found if tempo]

    def time_signatures(self) -> list[tuple[int, int, int]]:
        """Tick, numerator and denominator of those that make sense."""
        found = (meta for meta in self.of_kind(TIME_SIGNATURE) if len(meta.data) >= 2)
        return [(m.tick, m.data[0], 2 ** m.data[1]) for m in found if m.data[0] and m.data[1] < 8]

    def key_signatures(self) -> list[tuple[int, int, bool]]:
        """Tick, sharps (flats are negative) and whether it is minor, of those that make sense."""
        found = (meta for meta in self.of_kind(KEY_SIGNATURE) if len(meta.data) == 2)
        keys = ((meta.tick, *struct.unpack("bB", meta.data)) for meta in found)
        return [(tick, n, bool(minor)) for tick, n, minor in keys if abs(n) <= 7 and minor <= 1]

    def seconds(self, ticks: np.ndarray) -> np.ndarray:
        """The clock time of ticks, to the microsecond."""
        if self.ticks_per_second:
            return np.rint(ticks * (1e6 / self.ticks_per_second)) / 1e6
        changes = [(0, _DEFAULT_MICROSECONDS_PER_QUARTER), *self.tempos(), (self.end_tick + 1, 0)]
        at, tempo = np.array(changes, float).T
        elapsed = np.zeros(len(at))
        (tempo[:-1] * (at[1:] - at[:-1])).cumsum(out=elapsed[1:])
        return np.rint(np.interp(ticks, at, elapsed / self.ticks_per_quarter)) / 1e6


class _Scanned(NamedTuple):
    """The events met so far: the tick and place of each channel message, and all the others."""

    ticks: array[int]
    positions: array[int]
    metas: list[Meta]


def read_smf(content: bytes) -> MidiFile:
    """Parse a MIDI file of type 0, 1 or 2, bare or wrapped as RMID."""
    check_limit(len(content), MAX_MIDI_BYTES, "bytes of MIDI")
    chunks = _chunks(content, _header_position(content))
    _, start, end = next(chunks)
    if end - start < 6:
        raise InputError(_damaged(start))
    file_type, track_count, division = struct.unpack_from(">HHh", content, start)
    ticks_per_second = _ticks_per_second(division)

    ticks, positions, metas = scanned = _Scanned(array("q"), array("q"), [])
    ends = [0]
    counts: list[int] = []
    while len(counts) < track_count or content.startswith(b"MTrk", end):
        name, start, end = next(chunks)
        if name == b"MTrk":
            before, first_tick = len(ticks), ends[-1] if file_type == 2 else 0
            ends.append(_scan(content, range(start, end), len(counts), first_tick, scanned))
            counts.append(len(ticks) - before)

    tick = np.frombuffer(ticks, np.int64)
    track = np.arange(len(counts)).repeat(counts)
    closed = {meta.track for meta in metas if meta.kind == END_OF_TRACK}
    position = np.frombuffer(positions, np.int64)
    status, data1, data2 = _messages(content, position)
    columns = [tick, track, _ports(metas, counts), status, data1, data2]
    if ((data1 | data2) > 127).any():
        # Old sequencers let values overflow. No key does, and a lost byte derails its track.
        wrong = (data1 > 127) & (status < 0xB0)
        wrong |= ((data1 | data2) > 127) & ~np.isin(track, list(closed))
        if wrong.any():
            raise InputError(_damaged(int(position[wrong.argmax()])))
        known = (data1 < 128) | (status >= 0xC0)
        columns[-2:] = data1.clip(max=127), data2.clip(max=127)
        columns = [column[known] for column in columns]
    if len(counts) - counts.count(0) > 1:
        order = columns[0].argsort(kind="stable")
        columns = [column[order] for column in columns]
    metas.sort(key=lambda meta: meta.tick)
    ticks_per_quarter = ticks_per_second / 2 if ticks_per_second else division
    tick, track, port, status, data1, data2 = columns
    timing = max(ends), ticks_per_quarter, ticks_per_second
    return MidiFile(tick, track, port, status, data1, data2, metas, *timing)


def _ports(metas: list[Meta], counts: list[int]) -> np.ndarray:
    """The port of each message, in the file's order. A track that names none is on the first."""
    port = np.zeros(sum(counts), np.int32)
    signs, numbers = _port_signs(metas)
    ends = list(accumulate(counts))
    for track, in_track in groupby(signs, key=attrgetter("track")):
        own = list(in_track)
        # Programs name the port after a track's first settings.
        bounds = [ends[track] - counts[track], *(sign.row for sign in own[1:]), ends[track]]
        for sign, (start, end) in zip(own, pairwise(bounds), strict=True):
            port[start:end] = numbers[sign.data]
    return port


def _port_signs(metas: list[Meta]) -> tuple[list[Meta], dict[bytes, int]]:
    """The events that name a port, and the number of each name."""
    signs = [m for m in metas if m.kind == PORT] or [m for m in metas if m.kind == DEVICE_NAME]
    names = {sign.data for sign in signs} | ({b"\0"} if signs and signs[0].kind == PORT else set())
    check_limit(len(names), MAX_PORTS, "MIDI ports")
    return signs, {name: number for number, name in enumerate(sorted(names))}


def _header_position(content: bytes) -> int:
    position = 0
    if content.startswith(b"RIFF") and content.startswith(b"RMID", 8):
        position = 12
        while position < len(content) and not content.startswith(b"data", position):
            size = int.from_bytes(content[position + 4 : position + 8], "little")
            position += 8 + size + size % 2
        position += 8
    if not content.startswith(b"MThd", position):
        raise InputError("this is not a MIDI file; export it again as a Standard MIDI File")
    return position


def _chunks(content: bytes, position: int) -> Iterator[tuple[bytes, int, int]]:
    """The name, start and end of each chunk. Asking for one that is not whole is an error."""
    while True:
        start = position + 8
        end = start + int.from_bytes(content[position + 4 : start])
        if end > len(content):
            raise InputError(_CUT_OFF)
        yield content[position : position + 4], start, end
        position = end


def _ticks_per_second(division: int) -> float | None:
    if not (division if division >= 0 else division & 0xFF):
        raise InputError("the MIDI file has no time division; export it again")
    if division > 0:
        return None
    frames = -(division >> 8)
    return (30_000 / 1001 if frames == 29 else frames) * (division & 0xFF)


def _scan(content: bytes, chunk: range, track: int, tick: int, scanned: _Scanned) -> int:
    """Note the tick and the place of each event in a track, and give its last tick.

    This loop is most of the reading time, so the messages' bytes are left to `_messages`.
    """
    ticks, positions, metas = scanned
    position, end, sizes, running_size = chunk.start, chunk.stop, DATA_BYTES, 0
    try:
        while position < end:
            delta = content[position]
            position += 1
            if delta > 127:
                if content[position] < 128:
                    delta = (delta - 128) * 128 + content[position]
                    position += 1
                else:
                    delta, position = _number(content, position - 1)
            tick += delta
            status = content[position]
            if status < 240:
                ticks.append(tick)
                positions.append(position)
                if status > 127:
                    running_size = sizes[status]
                    position += 1
                elif not running_size:
                    raise InputError(_damaged(position))
                position += running_size
                continue
            kind, data, position = _system_event(content, position)
            metas.append(Meta(tick, track, kind, data, len(ticks)))
            if kind == END_OF_TRACK:
                break
    except IndexError:
        raise InputError(_CUT_OFF) from None
    if position > end:
        raise InputError(_CUT_OFF)
    return tick


def _system_event(content: bytes, position: int) -> tuple[int, bytes, int]:
    """The kind and data of the event at `position`, and where the next begins."""
    kind = content[position]
    if kind == META:
        kind = content[position + 1]
        size, start = _number(content, position + 2)
    elif kind in (SYSEX, ESCAPE):
        size, start = _number(content, position + 1)
    else:
        size, start = DATA_BYTES[kind], position + 1
    return kind, content[start : start + size], start + size


def _number(content: bytes, start: int) -> tuple[int, int]:
    """A variable-length quantity, and the position after it."""
    value = 0
    for position in range(start, start + 4):
        value = value << 7 | content[position] & 127
        if content[position] < 128:
            return value, position + 1
    raise InputError(_damaged(start))


def _messages(content: bytes, position: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Status and data bytes of the channel messages that begin at these positions."""
    raw = np.frombuffer(content + b"\0", np.uint8)
    has_status = raw[position] > 127
    status = raw[np.maximum.accumulate(position * has_status)]
    first = position + has_status
    data1 = raw[first]
    data2 = raw[first + 1] * (status & 0xE0 != 0xC0)
    return status.astype(np.int16), data1.astype(np.int16), data2.astype(np.int16)


def _damaged(position: int) -> str:
    return f"the MIDI file is damaged at byte {position:,}; export it again"
