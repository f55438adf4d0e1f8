"""A MIDI file as the timed messages that a port would deliver, and as a performance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stilema.errors import InputError
from stilema.formats.midi.messages import Timed, through
from stilema.formats.midi.smf import DATA_BYTES, read_smf
from stilema.music.note_tracker import CONTROL, FOOT, HEEDED_CONTROLS, PORT_STEP, Tracker
from stilema.music.performance import Performance

MAX_HOURS = 24

_IS_IGNORED_CONTROL = ~np.isin(np.arange(128), HEEDED_CONTROLS)


@dataclass(frozen=True, eq=False)
class Events:
    """Channel messages in time order. `end_seconds` is where the file's longest track ends.

    `status` is the status byte, plus `PORT_STEP` for each port after the first.
    """

    time_seconds: np.ndarray
    status: np.ndarray
    data1: np.ndarray
    data2: np.ndarray
    end_seconds: float

    def __len__(self) -> int:
        return len(self.status)

    def messages(self) -> Iterator[Timed]:
        for time_seconds, status_on_port, first, second in self._rows(slice(None)):
            port, status = divmod(status_on_port, PORT_STEP)
            message = bytes((status, first, second)[: 1 + DATA_BYTES[status]])
            yield time_seconds, through(port, message)

    def performance(self) -> Performance:
        """The notes and controllers. A note that is never released lasts until the file ends."""
        is_control = self.status & 0xF0 == CONTROL
        ignored = is_control & _IS_IGNORED_CONTROL[self.data1]
        # A hi-hat pedal can send most of a file's messages, and only the last of a run counts.
        foot = is_control & (self.data1 == FOOT)
        ignored[:-1] |= foot[:-1] & foot[1:] & (self.status[:-1] == self.status[1:])
        tracker = Tracker()
        tracker.follow(self._rows(~ignored))
        tracker.finish()
        return tracker.performance(self.time_seconds.max(initial=self.end_seconds))

    def _rows(self, chosen: slice | np.ndarray) -> Iterator[tuple[float, int, int, int]]:
        time, status = self.time_seconds[chosen].tolist(), self.status[chosen].tolist()
        first, second = self.data1[chosen].tolist(), self.data2[chosen].tolist()
        return zip(time, status, first, second, strict=True)


def read_midi_events(content: bytes) -> Events:
    file = read_smf(content)
    seconds = file.seconds(np.append(file.tick, file.end_tick))
    time_seconds, end_seconds = seconds[:-1], min(float(seconds[-1]), MAX_HOURS * 3600)
    if len(time_seconds) and time_seconds[-1] > MAX_HOURS * 3600:
        raise InputError(f"lasts more than {MAX_HOURS} hours; split it, or check its tempo")
    status = file.status + PORT_STEP * file.port
    return Events(time_seconds, status, file.data1, file.data2, end_seconds)
