"""Frames cut into windows: all of them for a file, or the latest one live."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from stilema.errors import InputError
from stilema.music.recording import BLOCK_SECONDS
from stilema.parallel.threads import one_thread
from stilema.sound.contours import FRAME_RATE, decibels
from stilema.sound.frames import FRAME, STEP, Analyser
from stilema.sound.room import NOTHING_DB

# An attack has begun this long before it stands out from the room.
LEAD_FRAMES = 10
# A frame is known only when the sound around it has come.
DELAY_SECONDS = 0.05
# How far sound may be fed ahead of the decisions.
MOST_AHEAD_SECONDS = 120


class Window(NamedTuple):
    """The frames of one window of sound."""

    start_seconds: float
    frames: np.ndarray


def windows_of(
    blocks: Iterable[np.ndarray],
    kept: tuple[float, float] | None,
    *,
    window_seconds: float,
    hop_seconds: float,
) -> Iterator[Window]:
    """Each window that has sound: over the `kept` span, or else from the first sound to the last.

    A shorter span is one window, and so is a file of nothing but steady noise.
    """
    length = round(window_seconds * FRAME_RATE)
    first, end = (round(seconds * FRAME_RATE) for seconds in kept) if kept else (None, 0)
    frames, offset, number, count = np.zeros(0, FRAME), 0, 0, 0
    # Windows that reach beyond the latest sound count only if more follows.
    waiting: list[tuple[int, np.ndarray]] = []
    for block in chain(blocks, [None]):
        if block is not None:
            frames = _joined(frames, block)
        if not kept and len(sounding := offset + np.flatnonzero(frames["sounding"])):
            first = max(sounding[0] - LEAD_FRAMES, 0) if first is None else first
            end = sounding[-1] + 1
        start = known = offset + len(frames)
        while first is not None:
            start = first + round(number * hop_seconds * FRAME_RATE)
            if start + length > known and (block is not None or number):
                break
            window = frames[start - offset : start - offset + length]
            window = window[: max(end - start, 0)] if kept else window
            if window["sounding"].any():
                waiting.append((start, window))
            number += 1
        while waiting and waiting[0][0] + length <= end:
            at, window = waiting.pop(0)
            count += 1
            yield Window(at / FRAME_RATE, window)
        spent = max(min(start, known - length - LEAD_FRAMES) - offset, 0)
        frames, offset = frames[spent:], offset + spent
    if not count:
        yield _only_window(waiting[:1] or [(offset, frames[: 0 if kept else length])])


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As bytes, which NumPy copies many times faster than it does field by field."""
    return np.concatenate((first.view(np.uint8), second.view(np.uint8))).view(FRAME)


def _only_window(candidates: list[tuple[int, np.ndarray]]) -> Window:
    start, frames = candidates[0]
    if not (decibels(frames["bands"].sum(axis=1)) > NOTHING_DB).any():
        raise InputError("nothing sounds in it, or in the part that is kept; record it again")
    return Window(start / FRAME_RATE, frames)


class LiveFrames:
    """The frames of the last `seconds` of an input whose first sample came at `start_seconds`."""

    def __init__(self, rate: int, *, start_seconds: float, seconds: float) -> None:
        self.rate = rate
        self._analyser = Analyser(rate)
        self._start_seconds = start_seconds
        self._length = round(seconds * FRAME_RATE)
        self._frames, self._offset = np.zeros(0, FRAME), 0
        self._queue: list[np.ndarray] = []
        self._queued = 0

    def feed(self, samples: np.ndarray) -> None:
        """Small blocks wait, as a second's sound is analysed much faster in one piece."""
        self._queue.append(np.array(samples, np.float32))
        self._queued += len(samples)
        if self._queued > self.rate * BLOCK_SECONDS:
            with one_thread():
                self._analyse()
            self._forget(len(self._frames) - self._length - MOST_AHEAD_SECONDS * FRAME_RATE)

    def until(self, time_seconds: float) -> np.ndarray:
        """The frames known by this time, however much more was fed. Time must not go back."""
        self._analyse()
        known = (time_seconds - self._start_seconds - DELAY_SECONDS) * FRAME_RATE
        end = int(round(known, 3) // STEP) * STEP
        self._forget(end - self._length - self._offset)
        count = max(end - self._offset, 0)
        # Where the input has stopped, there is silence.
        lacking = np.zeros(min(max(count - len(self._frames), 0), self._length), FRAME)
        return _joined(self._frames[:count], lacking)[-self._length :]

    def _analyse(self) -> None:
        if self._queue:
            new = self._analyser.feed(np.concatenate(self._queue))
            self._frames, self._queue, self._queued = _joined(self._frames, new), [], 0

    def _forget(self, count: int) -> None:
        count = min(max(count, 0), len(self._frames))
        self._frames, self._offset = self._frames[count:], self._offset + count
