"""A WAV file that is whole at every moment while it is recorded."""

from __future__ import annotations

import os
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stilema.errors import blaming
from stilema.formats.atomic import write_atomically

_SAMPLE_BYTES, _FULL_SCALE = 3, 2**23


class Block(NamedTuple):
    """Some mono samples, from -1 to 1, as an input delivers them."""

    samples: np.ndarray
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


class GrowingWave:
    """Mono 24-bit PCM, with a comment ahead of the samples.

    Samples reach the disk before the header counts them, so a crash never leaves it cut off.
    """

    def __init__(self, path: Path, rate: int, *, comment: bytes) -> None:
        self._path = path
        form = struct.pack("<HHIIHH", 1, 1, rate, rate * _SAMPLE_BYTES, _SAMPLE_BYTES, 24)
        info = b"INFO" + _chunk(b"ICMT", comment + b"\0")
        self._chunks = b"WAVE" + _chunk(b"fmt ", form) + _chunk(b"LIST", info)
        self._unsaved = bytearray()
        self._saved_bytes = 0

    def add(self, samples: np.ndarray) -> None:
        whole = np.rint(samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i4")
        self._unsaved += whole.view(np.uint8).reshape(-1, 4)[:, :_SAMPLE_BYTES].tobytes()

    def save(self) -> None:
        size = self._saved_bytes + len(self._unsaved)
        header, tail = self._header(size), self._unsaved + bytes(size % 2)
        if self._saved_bytes:
            with blaming(self._path), self._path.open("r+b") as file:
                file.seek(len(header) + self._saved_bytes)
                file.write(tail)
                file.flush()
                os.fsync(file.fileno())
                file.seek(0)
                file.write(header)
        else:
            write_atomically(self._path, header + tail)
        self._saved_bytes, self._unsaved = size, bytearray()

    def _header(self, size: int) -> bytes:
        start = self._chunks + struct.pack("<4sI", b"data", size)
        return struct.pack("<4sI", b"RIFF", len(start) + size + size % 2) + start


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack("<4sI", name, len(content)) + content + bytes(len(content) % 2)
