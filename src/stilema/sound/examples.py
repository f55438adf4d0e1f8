"""Recordings as tables of window features, in one pass over their samples."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from stilema.learn.windows.training_set import Example
from stilema.music.recording import Recording
from stilema.sound.alterations import spoiled, varied
from stilema.sound.frames import frames_of
from stilema.sound.notes import Line
from stilema.sound.windows import windows_of

# From the frames of any number of windows to windows × features.
Extractor = Callable[[Iterable[np.ndarray]], np.ndarray]

# Windows overlap, so only one in so many is altered. The first, which may be all, is twice.
WINDOWS_PER_VARIED, WINDOWS_PER_SPOILED = 4, 12
_OWN, _VARIED, _SPOILED = range(3)


class Source(NamedTuple):
    """What is kept of a recording besides its features, which is far less than its samples.

    `varied` and `spoiled` are the features of altered windows, and `place` is where in the
    recording each varied one lies, from 0 up to 1.
    """

    line: Line
    place: np.ndarray
    varied: np.ndarray
    spoiled: np.ndarray


def describe(
    recording: Recording, features: Extractor, *, window_seconds: float, hop_seconds: float
) -> Example:
    """Altered copies are made only of a recording that `is_example`."""
    lines: list[Line] = []
    starts: list[float] = []
    rows: list[tuple[int, int]] = []

    def blocks() -> Iterator[np.ndarray]:
        for frames in frames_of(recording):
            lines.append(Line.of(frames))
            yield frames

    def windows() -> Iterator[np.ndarray]:
        kept = recording.kept_seconds
        found = windows_of(blocks(), kept, window_seconds=window_seconds, hop_seconds=hop_seconds)
        for number, (start, frames) in enumerate(found):
            starts.append(start)
            copies = _copies(frames, number) if recording.is_example else ()
            for role, window in ((_OWN, frames), *copies):
                rows.append((role, number))
                yield window

    table = features(windows())
    role, number = np.array(rows).T
    place = number[role == _VARIED] / len(starts)
    source = Source(Line.joined(lines), place, table[role == _VARIED], table[role == _SPOILED])
    return Example(np.array(starts), table[role == _OWN] if role.any() else table, source)


def _copies(frames: np.ndarray, number: int) -> Iterator[tuple[int, np.ndarray]]:
    count = (number % WINDOWS_PER_VARIED == 0) + (number == 0)
    if count:
        samples = frames["samples"].ravel()
        # The same sound always gets the same copies, and other sounds get others.
        rng = np.random.default_rng(zlib.crc32(samples.data))
        yield from ((_VARIED, varied(samples, rng)[: len(frames)]) for _ in range(count))
        if number % WINDOWS_PER_SPOILED == 0:
            yield _SPOILED, spoiled(samples, rng)[: len(frames)]
