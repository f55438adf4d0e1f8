"""A sensor as it is played: its way in, and its takes as CSV files."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from stilema.corpus.takes import Player, Span, Take, label_beside
from stilema.devices.events import ChannelNames, Notice
from stilema.devices.osc import WEKINATOR_INPUTS, OscOutput
from stilema.devices.playback import Replay, playing
from stilema.devices.wiring import LiveInput, Timeline, Wiring
from stilema.errors import InputError, blaming
from stilema.formats.atomic import write_atomically
from stilema.formats.files import read_streams
from stilema.formats.limits import MAX_BYTES
from stilema.formats.stream import header_line, read_stream, sample_line
from stilema.music.stream import GAP_SECONDS, LARGEST_VALUE, MOST_CHANNELS, numbered_channels
from stilema.results import counted

# No spreadsheet takes such a name for a formula, and it needs no quotes.
_PLAIN_NAME = re.compile(r'\w[^,;|"\x00-\x1f]{0,99}')


class StreamInput(LiveInput):
    """Frames of a number for each of `channels`, at any rate, by OSC, from a file or a program.

    The model or the takes tell the channels, or else the first frame does. While only frames of
    another width come, it is not `connected`, so that nobody is prompted to play for nothing.
    """

    carries = (np.ndarray, ChannelNames)
    hint = f"a stream, on {WEKINATOR_INPUTS} by --osc-in"
    unit = "samples"
    poll_seconds = 0.05  # Frames are dated as they arrive, and only a decision needs them.

    def __init__(self, wiring: Wiring) -> None:
        super().__init__("")
        self.channels: Sequence[str] = ()
        self._columns = [number - 1 for number in wiring.channels or ()]
        if min(self._columns, default=0) < 0:
            raise InputError("a stream's channels count from 1; choose among them")
        self._sent_names: Sequence[str] = ()
        self._heard_at, self._is_flowing = -math.inf, False
        self._replay: Replay | None = None
        if wiring.replay is not None:
            (stream,) = read_streams(path := Path(wiring.replay))
            count, times = len(stream.channels), stream.time_seconds.tolist()
            if max(self._columns, default=0) >= count:
                raise InputError(f"{path}: has channels 1 to {count}; choose among them")
            self._columns = self._columns or list(range(count))
            self.channels = [stream.channels[column] for column in self._columns]
            self.name, self.end_seconds = path.name, math.nextafter(times[-1], math.inf)
            self._replay = Replay(zip(times, stream.samples, strict=True))

    @staticmethod
    def channels_of(method: Any) -> Sequence[str]:
        return method.channels

    def expect(self, channels: Sequence[str]) -> None:
        if channels and (count := len(self.channels or self._columns)) not in (0, len(channels)):
            had = counted(len(channels), "channel")
            raise InputError(f"it has {had}, but {count} come in; give it the same")
        if self._replay and sorted(channels) == sorted(self.channels):
            self._columns = [self._columns[self.channels.index(name)] for name in channels]
        self.channels = channels or self.channels

    def receive(self, clock_seconds: float, cut_seconds: float) -> Timeline:
        if self._replay:
            return self._replay.until(clock_seconds)
        if not (self._is_flowing and clock_seconds - self._heard_at > GAP_SECONDS):
            return []
        self._is_flowing = False
        text = f"the stream has a gap: nothing came for {GAP_SECONDS:g} s, which counts as silence"
        notices = self.notice(f"{text}; send while a posture is held too", clock_seconds)
        return [(clock_seconds, notice) for notice in notices]

    def admit(self, time_seconds: float, playing: Any) -> list[Any]:
        if isinstance(playing, ChannelNames):
            self._sent_names = playing
            return []
        frame = (
            playing[[c for c in self._columns if c < len(playing)]] if self._columns else playing
        )
        count = len(self.channels or self._columns) or min(max(len(frame), 1), MOST_CHANNELS)
        if len(frame) != count:
            self.connected = time_seconds - self._heard_at <= GAP_SECONDS
            return self.notice(
                f"a frame of {counted(len(playing), 'number')} was dropped, since the stream has "
                f"{counted(count, 'channel')}; send as many, or start anew with another folder",
                time_seconds,
            )
        self.channels = self.channels or self._names(len(playing))
        if not (is_usable := np.abs(frame) <= LARGEST_VALUE).all():
            name = self.channels[is_usable.argmin()]
            text = f"a frame was dropped, since {name} was no finite number; check the sensor"
            return self.notice(text, time_seconds)
        news = [] if self.connected else [Notice.of_device("the stream", connected=True)]
        self._heard_at, self._is_flowing, self.connected = time_seconds, True, True
        self.count += 1
        return [*news, frame]

    def _names(self, count: int) -> list[str]:
        names = self._sent_names if len(self._sent_names) == count else numbered_channels(count)
        return [names[column] for column in self._columns or range(count)]


class TableTake(Take):
    """A plain CSV file that grows by whole lines, with its label in a hidden file beside it."""

    suffix = ".csv"

    def begin(self, state: Sequence[bytes]) -> None:
        self._unsaved: Timeline = []
        self._saved_bytes = 0

    def add(self, time_seconds: float, playing: np.ndarray) -> None:
        self._unsaved.append((time_seconds - self._origin_seconds, playing))
        self.count, self.is_empty = self.count + 1, False

    def save(self, now_seconds: float) -> None:
        lines = "".join(sample_line(at, frame.tolist()) for at, frame in self._unsaved).encode()
        if not self._saved_bytes:
            lines = _header(self.source.channels) + lines
            write_atomically(label_beside(self.path), self._text)
            write_atomically(self.path, lines)
        elif lines:
            self._append(lines)
        self._unsaved, self._saved_bytes = [], self._saved_bytes + len(lines)
        self.is_full = self._saved_bytes > MAX_BYTES / 2

    def _append(self, lines: bytes) -> None:
        with blaming(self.path):
            try:
                with self.path.open("ab") as file:
                    file.write(lines)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:
                os.truncate(self.path, self._saved_bytes)  # A full disk leaves no half line.
                raise

    @staticmethod
    def played_until(path: Path, start: float, end: float) -> float:
        times = np.loadtxt(path, delimiter=",", skiprows=1, usecols=0, ndmin=1, encoding="utf-8")
        # The last sample stands for as long as the others do, unless all came at once.
        step = min(np.diff(times).max(initial=0) or GAP_SECONDS, GAP_SECONDS)
        return min(end, times[-1] + step) if ((times >= start) & (times < end)).any() else start

    @staticmethod
    def channels_of(path: Path) -> Sequence[str]:
        with suppress(InputError):  # Training will name a damaged take.
            return read_streams(path)[0].channels
        return ()

    @staticmethod
    @contextmanager
    def player(midi_out: str | None, osc: str | None) -> Iterator[Player]:
        if osc is None or midi_out is not None:
            raise InputError(
                f"takes of a stream are played to a patch, on {WEKINATOR_INPUTS}; give --osc PORT "
                "alone, or fill in the manifest's rating_STYLE columns in a spreadsheet"
            )
        with closing(OscOutput(osc)) as output:
            yield lambda path, span: playing(
                _frames(path, span), lambda frame: output.say(WEKINATOR_INPUTS, *frame)
            )


def _frames(path: Path, span_seconds: Span) -> Timeline:
    start, end = span_seconds or (0, math.inf)
    part = read_streams(path)[0].between(start, end)
    return list(zip((part.time_seconds - start).tolist(), part.samples.tolist(), strict=True))


def _header(channels: Sequence[str]) -> bytes:
    """With the channels' own names, unless they would not be read back as they are."""
    with suppress(InputError):
        table = header_line(channels) + sample_line(0, [0] * len(channels))
        read = read_stream(table.encode(), source=Path()).channels
        if read == tuple(channels) and all(map(_PLAIN_NAME.fullmatch, channels)):
            return header_line(channels).encode()
    return header_line(numbered_channels(len(channels))).encode()
