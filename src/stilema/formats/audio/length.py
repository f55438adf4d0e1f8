"""Whether an audio file holds as much sound as it states. FFmpeg passes over either mismatch."""

from __future__ import annotations

import os
import re
import struct
from typing import Any, BinaryIO

from stilema.errors import InputError

CUT_OFF = "the file is cut off; copy or export it again"
# Encoders count their padding in different ways.
SLACK_SECONDS = 0.2
TAG = rb"ID3|TAG|APETAGEX|LYRICSBEGIN"
# What lies just before the first sample: a size, and how many bytes of header it counts.
_SIZE_FIELDS = {"wav": ("<I", 0), "w64": ("<Q", 24), "aiff": (">I8x", 8), "caf": (">Q4x", 4)}
# A program that writes to a pipe cannot know the size, and states 0, 2 or 4 GB, or all it can.
_UNKNOWN_SIZES = (
    *(range(1), range(0x7E00_0000, 0x8000_1000)),
    *(range(0xFFFF_0000, 1 << 32), range(1 << 62, 1 << 64)),
)
# A chunk has a name, then a size whose first or last byte is 0 or 1, or the rest of a Wave64 GUID.
_CHUNK = rb"[\w (][\w )]{3}(?:[\0\1]|...[\0\1])|.{6}[\xd2\xd3]\x11"
_NO_SAMPLES = re.compile(rb"\0{0,7}(?:%b|%b)" % (TAG, _CHUNK), re.DOTALL)
_LONGEST_OGG_PAGE = 65_307


def unstated_seconds(stream: Any, file: BinaryIO) -> float:
    """How much sound follows the stated end, as when a recorder died. A cut-off file is refused."""
    name, size = stream.container.format.name, file.seek(0, os.SEEK_END)
    if name == "ogg" and _ends_in_mid_page(file, size):
        raise InputError(CUT_OFF)
    start = next(stream.container.demux(stream)).pos
    bytes_a_second = (stream.codec_context.bit_rate or 0) / 8
    if name not in (*_SIZE_FIELDS, "mp3") or start is None or not bytes_a_second:
        return 0
    # Where nothing states a length, FFmpeg estimates one that fills the file.
    length = round((stream.duration or 0) * stream.time_base * bytes_a_second)
    end = start + (_stated_size(name, file, start) or length)
    seconds = (size - end) / bytes_a_second
    if seconds < -SLACK_SECONDS:
        raise InputError(CUT_OFF)
    return seconds if seconds > SLACK_SECONDS and name != "mp3" and _has_samples(file, end) else 0


def stated_end_seconds(container: Any) -> float:
    """When a file that keeps its own time says that its sound and picture end, or else 0."""
    if not container.format.name.startswith(("flac", "mov", "matroska")):
        return 0
    streams = (*container.streams.audio, *container.streams.video)
    ends = [s.duration * s.time_base for s in streams if s.duration]
    return float(min(ends, default=(container.duration or 0) / 1e6))


def _stated_size(name: str, file: BinaryIO, start: int) -> int | None:
    if name not in _SIZE_FIELDS:
        return None
    layout, header = _SIZE_FIELDS[name]
    file.seek(start - struct.calcsize(layout))
    (size,) = struct.unpack(layout, file.read(struct.calcsize(layout)))
    return None if any(size in sizes for sizes in _UNKNOWN_SIZES) else size - header


def _has_samples(file: BinaryIO, position: int) -> bool:
    """Whether the rest of the file is neither a further chunk, a tag nor padding."""
    file.seek(position)
    if re.match(rb"\0?(RIFF|RF64|FORM|riff|caff)", start := file.read(16)):
        raise InputError("two files were joined in it; join them in an audio editor instead")
    if _NO_SAMPLES.match(start):
        return False
    return any(block.strip(b"\0") for block in iter(lambda: file.read(1 << 20), b""))


def _ends_in_mid_page(file: BinaryIO, size: int) -> bool:
    file.seek(max(size - _LONGEST_OGG_PAGE, 0))
    _, found, page = file.read().rpartition(b"OggS\0")
    # After the version come the flags, 20 bytes, and a table of the segments' sizes.
    return bool(found) and (
        len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
    )
