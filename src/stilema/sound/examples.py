"""Recordings as tables of window features, in one pass over their samples."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stilema.music.recording import Recording
from stilema.sound.alterations import spoiled, varied
from stilema.sound.frames import frames_of
from stilema.sound.notes import Line, Notes
from stilema.sound.windows import windows_of
from stilema.windows.lesson import Copies, WindowTable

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
    def notes(self) -> Notes:
        return Notes(self.line)


def describe(
    recording: Recording, features: Extractor, *, window_seconds: float, hop_seconds: float
) -> WindowTable:
    """Altered copies are made only of a recording that `is_example`."""
    lines: list[Line] = []
    starts: list[float] = []
    rows: list[tuple[int, int]] = []
    per_varied = max(int(VARIED_SHARE_OF_WINDOW * window_seconds / hop_seconds), 1)

    def blocks() -> Iterator[np.ndarray]:
        for frames in frames_of(recording):
            lines.append(Line.of(frames))
            yield frames

    def windows() -> Iterator[np.ndarray]:
        kept = recording.kept_seconds
        found = windows_of(blocks(), kept, window_seconds=window_seconds, hop_seconds=hop_seconds)
        for number, (start, frames) in enumerate(found):
            starts.append(start)
            altered = _copies(frames, number, per_varied) if recording.is_example else ()
            for role, window in ((_OWN, frames), *altered):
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


def _copies(frames: np.ndarray, number: int, per_varied: int) -> Iterator[tuple[int, np.ndarray]]:
    count = (number % per_varied == 0) + (number == 0)
    if count:
        samples = frames["samples"].ravel()
        # The same sound always gets the same copies, and other sounds get others.
        rng = np.random.default_rng(zlib.crc32(samples.data))
        yield from ((_VARIED, varied(samples, rng)[: len(frames)]) for _ in range(count))
        if number % (VARIED_PER_SPOILED * per_varied) == 0:
            yield _SPOILED, spoiled(samples, rng)[: len(frames)]
