"""Audio files to recordings, and one sample rate to another. FFmpeg does both, through PyAV."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np

from stilema.errors import InputError
from stilema.music.recording import BLOCK_SECONDS, Recording, mono

# FFmpeg goes by content, and would otherwise follow a playlist to other files and hosts.
_CONTAINERS = "wav,w64,aiff,caf,flac,ogg,mp3,aac,mov,matroska"
# PyAV refuses tags that are not UTF-8 until version 19, which Python 3.11 cannot have.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__[:2]) < 19 else {}
_CUT_OFF = "the file is cut off; copy or export it again"
# Encoders count their padding in different ways.
_SLACK_SECONDS = 0.2
# A program that writes to a pipe cannot know the size, and declares about 2 or 4 GB.
_UNKNOWN_SIZES = (range(0x7E00_0000, 0x8000_1000), range(0xFFFF_0000, 1 << 32))
_LONGEST_OGG_PAGE = 65_307


class Resampler:
    """Changes the rate of one channel. What comes out does not depend on the blocks' sizes."""

    def __init__(self, rate: int, new_rate: int) -> None:
        self._rate = rate
        self._filter = av.AudioResampler("flt", "mono", new_rate)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        if not len(samples):
            return samples
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = self._rate
        blocks = [block.to_ndarray()[0] for block in self._filter.resample(frame)]
        return np.concatenate([samples[:0], *blocks])


def read_audio(path: Path) -> Recording:
    """The file's first audio stream. It is decoded, and found damaged, only as it is used."""
    with path.open("rb") as file:
        if _ends_early(file):
            raise InputError(_CUT_OFF)
    with _opened(path) as stream:
        seconds = (stream.container.duration or 0) / av.time_base
        rate = stream.codec_context.sample_rate
        blocks = partial(_blocks, path.absolute(), rate)
        return Recording(blocks, rate, max(round(seconds * rate), 1))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    options = {"format_whitelist": _CONTAINERS}
    try:
        with av.open(f"file:{path}", container_options=options, **_ANY_TAGS) as file:
            if not file.streams.audio or file.streams.audio[0].codec_context is None:
                raise InputError("the file holds no sound that can be decoded; export it as WAV")
            yield file.streams.audio[0]
    except av.FFmpegError as error:
        raise InputError("the file is damaged, cut off or not audio; export it again") from error


def _blocks(path: Path, rate: int) -> Iterator[np.ndarray]:
    count = 0
    with _opened(path) as stream:
        interleave = av.AudioResampler("flt")
        for frame in _long_frames(stream, rate):
            count += frame.samples
            for block in interleave.resample(frame):
                yield mono(block.to_ndarray().reshape(block.samples, -1))
        if count / rate < _declared_seconds(stream) - _SLACK_SECONDS:
            raise InputError(f"at {count / rate:.1f} s {_CUT_OFF}")
    if not count:
        raise InputError("the file holds no sound; record or export it again")


def _long_frames(stream: Any, rate: int) -> Iterator[Any]:
    """A codec's frames last a fiftieth of a second, too little to be worth a call of NumPy."""
    queue = av.AudioFifo()
    for frame in stream.container.decode(stream):
        frame.pts = None
        try:
            queue.write(frame)
        except ValueError as error:
            place = f"at {queue.samples_written / rate:.1f} s"
            raise InputError(f"{place} the rate or the channels change; export it again") from error
        if queue.samples >= rate * BLOCK_SECONDS:
            yield queue.read()
    if queue.samples:
        yield queue.read()


def _declared_seconds(stream: Any) -> float:
    """The length that a header states, or 0 where FFmpeg only estimates it."""
    name = stream.container.format.name
    # An MP3 file has a length only in the encoder's tag, which also gives the delay at its start.
    is_stated = name == "flac" or name.startswith("mov") or (name == "mp3" and stream.start_time)
    return float((stream.duration or 0) * stream.time_base) if is_stated else 0


def _ends_early(file: BinaryIO) -> bool:
    """Whether a WAV, AIFF or Ogg file is incomplete, which FFmpeg passes over in silence."""
    head, size = file.read(8), file.seek(0, os.SEEK_END)
    if head[:4] in (b"RIFF", b"FORM"):
        declared = int.from_bytes(head[4:], "little" if head[:4] == b"RIFF" else "big")
        # Some programs count the first eight bytes too, or leave out a last byte of padding.
        return size + 1 < declared and not any(declared in sizes for sizes in _UNKNOWN_SIZES)
    if head[:4] == b"OggS":
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        page = file.read().rpartition(b"OggS\0")[2]
        # After the version come the flags, 20 bytes, and a table of the segments' sizes.
        if len(page) < 22:
            return True
        return len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
    return False
