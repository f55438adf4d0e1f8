"""Sound as an input: blocks of samples, which are also its clock, and what is wrong with them."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterator

import numpy as np

from stilema.devices.events import Notice
from stilema.devices.wiring import LiveInput, Timeline
from stilema.errors import InputError
from stilema.formats.audio.growing_wave import Block
from stilema.music.recording import Downmix

RATE_RANGE = (8_000, 384_000)
GONE_SECONDS = 1.5
DEAD_SECONDS = 3.0
CLIPPING_LEVEL, CLIPPED_SAMPLES = 0.995, 4
# Any converter's own noise is wider than this, which is a third of a step at 16 bits.
DEAD_RANGE = 1e-5
METER_FALL_PER_SECOND = 0.05
MAX_WAITING_BLOCKS = 10_000


class AudioInput(LiveInput):
    """Sound that is pushed as it comes, or drawn from the blocks of a `file`.

    Time is counted in samples, so the same samples always give the same decisions. While none come,
    silence stands in for them.
    """

    carries, keeps_time = Block, True
    level: float

    def __init__(self, name: str, rate: int, *, file: Iterator[np.ndarray] | None = None) -> None:
        if not RATE_RANGE[0] <= rate <= RATE_RANGE[1]:
            raise InputError(f"{name}: has {rate} samples a second; set it to 44100 or 48000")
        super().__init__(name)
        self.rate, self.level = rate, 0.0
        self._file, self._downmix = file, Downmix()
        self._waiting: deque[tuple[np.ndarray, bool]] = deque()
        self._count = 0
        self._came_at: float | None = None
        self.has_begun, self._is_dead, self._alive_seconds = False, False, 0.0

    @property
    def is_heard(self) -> bool:
        """Whether its time has started."""
        return self._came_at is not None

    def push(self, samples: np.ndarray, *, after_gap: bool = False) -> None:
        """Hand over frames of one channel or more, from any thread."""
        if len(samples) and len(self._waiting) < MAX_WAITING_BLOCKS:
            is_last = len(self._waiting) == MAX_WAITING_BLOCKS - 1
            self._waiting.append((np.nan_to_num(samples).clip(-1, 1), after_gap or is_last))

    def receive(self, clock_seconds: float, cut_seconds: float) -> Timeline:
        """What came, or the file up to `clock_seconds`. No block straddles `cut_seconds`."""
        if self._file is not None:
            return self._from_file(self._file, clock_seconds, cut_seconds)
        if self._came_at is None:  # Time starts now.
            self._came_at = time.monotonic()
        events: Timeline = []
        was_connected, had_begun = self.connected, self.has_begun
        if self._waiting:
            self._came_at, self.connected, self.has_begun = time.monotonic(), True, True
            for _ in range(len(self._waiting)):
                events += self._heard(*self._waiting.popleft(), cut_seconds)
        elif (away := time.monotonic() - self._came_at) > GONE_SECONDS or not self.connected:
            self._came_at, self.connected, self.level = time.monotonic(), False, 0.0
            events += self._silence(min(away, 2 * GONE_SECONDS), cut_seconds)
        # A source that has yet to begin has not gone.
        if self.connected != was_connected and had_begun:
            events.append((self.now_seconds, Notice.of_device(self.name, self.connected)))
        return events

    def _from_file(self, file: Iterator[np.ndarray], clock_seconds: float, cut: float) -> Timeline:
        events: Timeline = []
        while (wanted := math.ceil(round(clock_seconds * self.rate, 3)) - self._count) > 0:
            samples = self._waiting.pop()[0] if self._waiting else next(file, None)
            if samples is None:
                self.end_seconds = min(self.end_seconds, self.now_seconds)
                return events + self._silence(wanted / self.rate, cut)
            if len(samples) > wanted:
                self._waiting.append((samples[wanted:], False))
            if len(samples):
                events += self._heard(samples[:wanted], False, cut)
        return events

    def _heard(self, frames: np.ndarray, after_gap: bool, cut_seconds: float) -> Timeline:
        size, now = np.abs(frames), self.now_seconds
        fall = METER_FALL_PER_SECOND ** (len(frames) / self.rate)
        self.level = min(max(float(size.max()), self.level * fall), 1.0)
        if np.ptp(frames) > DEAD_RANGE or not self._alive_seconds:
            self._alive_seconds = now + len(frames) / self.rate
        was_dead = self._is_dead
        self._is_dead = now + len(frames) / self.rate - self._alive_seconds >= DEAD_SECONDS
        notices = [Notice(f"{self.name} {_DEAD}")] if self._is_dead and not was_dead else []
        if np.count_nonzero(size >= CLIPPING_LEVEL) >= CLIPPED_SAMPLES:
            notices += self.notice(f"{self.name} {_CLIPPING}", now)
        if after_gap:
            notices += self.notice(f"{self.name} {_DROPPED}", now)
        events: Timeline = [(now, notice) for notice in notices]
        return events + self._blocks(self._downmix(frames), cut_seconds)

    def _silence(self, seconds: float, cut_seconds: float) -> Timeline:
        return self._blocks(np.zeros(round(seconds * self.rate), np.float32), cut_seconds)

    def _blocks(self, samples: np.ndarray, cut_seconds: float) -> Timeline:
        cut = math.ceil(min(max(round(cut_seconds * self.rate, 3) - self._count, 0), len(samples)))
        events: Timeline = []
        for part in filter(len, (samples[:cut], samples[cut:])):
            events.append((self.now_seconds, Block(part, self.rate)))
            self._count += len(part)
            self.now_seconds = self._count / self.rate
        return events


_CLIPPING = "is clipping; turn its gain down"
_DEAD = "gives no signal at all; check its cable, its mute and the system's permission to record"
_DROPPED = "dropped some sound; close other programs, or give it a larger buffer"
