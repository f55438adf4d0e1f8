"""Recordings as tables of window features, in one pass over their samples."""

from __future__ import annotations

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stilema.music.recording import Recording
from stilema.sound.alterations import spoiled, varied
from stilema.sound.frames import frames_of
from stilema.sound.notes import Line, LineNotes
from stilema.sound.windows import windows_of
from stilema.windows.lesson import Allowance, Copies, WindowTable
from stilema.windows.method import WindowMethod

# From the frames of any number of windows to windows × features.
Extractor = Callable[[Iterable[np.ndarray]], np.ndarray]

# Windows overlap, so one is varied only after this share of a window, and a third of those are
# spoiled. The first, which may be all, is varied twice.
VARIED_SHARE_OF_WINDOW, VARIED_PER_SPOILED = 0.8, 3
_OWN, _VARIED, _SPOILED = range(3)


@dataclass(frozen=True, eq=False)
class Heard:
    """What is kept of a recording besides its features, which is far less than its samples."""

    line: Line
    copies: Copies

    @cached_property
    def notes(self) -> LineNotes:
        return LineNotes(self.line)


class Copying(NamedTuple):
    """The numbers of the windows that get a `varied` and a `spoiled` copy."""

    varied: range = range(0)
    spoiled: range = range(0)

    @classmethod
    def usual(cls, method: WindowMethod) -> Copying:
        step = max(int(VARIED_SHARE_OF_WINDOW * method.window_seconds / method.hop_seconds), 1)
        return cls(range(0, sys.maxsize, step), range(0, sys.maxsize, VARIED_PER_SPOILED * step))

    @classmethod
    def allowed(cls, method: WindowMethod, recording: Recording, allowance: Allowance) -> Copying:
        """No more than a lesson would keep."""
        seconds = np.ptp(recording.kept_seconds or (0, len(recording) / recording.rate))
        count, usual = (seconds - method.window_seconds) / method.hop_seconds, cls.usual(method)
        varied = range(0, sys.maxsize, max(usual.varied.step, int(count / allowance.varied)))
        if not allowance.spoiled:
            return cls(varied)
        step = max(usual.spoiled.step, int(count / allowance.spoiled))
        return cls(varied, range(allowance.seed[1] % step, sys.maxsize, step))

    def of(self, frames: np.ndarray, number: int) -> Iterator[tuple[int, np.ndarray]]:
        if number in self.varied or number in self.spoiled:
            samples = frames["samples"].ravel()
            # The same sound always gets the same copies, and other sounds get others.
            rng = np.random.default_rng(zlib.crc32(samples.data))
            for _ in range((number in self.varied) + (number == 0)):
                yield _VARIED, varied(samples, rng)[: len(frames)]
            if number in self.spoiled:
                yield _SPOILED, spoiled(samples, rng)[: len(frames)]


def describe(
    recording: Recording, method: WindowMethod, features: Extractor, copying: Copying
) -> WindowTable:
    lines: list[Line] = []
    starts: list[float] = []
    rows: list[tuple[int, int]] = []

    def blocks() -> Iterator[np.ndarray]:
        for frames in frames_of(recording):
            lines.append(Line.of(frames))
            yield frames

    def windows() -> Iterator[np.ndarray]:
        found = windows_of(
            blocks(),
            recording.kept_seconds,
            window_seconds=method.window_seconds,
            hop_seconds=method.hop_seconds,
        )
        for number, (start, frames) in enumerate(found):
            starts.append(start)
            for role, window in ((_OWN, frames), *copying.of(frames, number)):
                rows.append((role, number))
                yield window

    table = features(windows())
    role, number = np.array(rows).T
    place = number[role == _VARIED] / len(starts)
    copies = Copies(place, table[role == _VARIED], table[role == _SPOILED])
    heard = Heard(Line.joined(lines), copies)
    return WindowTable(
        np.array(starts), table[role == _OWN] if role.any() else table, recording, heard
    )
