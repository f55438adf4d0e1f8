"""Audio files to recordings, and one sample rate to another. FFmpeg does both, through PyAV."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np

from stilema.errors import InputError
from stilema.formats.audio.length import (
    CUT_OFF,
    SLACK_SECONDS,
    TAG,
    stated_end_seconds,
    unstated_seconds,
)
from stilema.music.recording import BLOCK_SECONDS, Downmix, Recording

# FFmpeg goes by content, and would otherwise follow a playlist to other files and hosts.
_CONTAINERS = "wav,w64,aiff,caf,flac,ogg,mp3,aac,mov,matroska"
# PyAV refuses tags that are not UTF-8 until version 19, which Python 3.11 cannot have.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__[:2]) < 19 else {}
_DAMAGED = "the file is damaged, cut off or not audio; export it again"
# Where two files were joined stands a tag, or the second one's header.
_JOINT = re.compile(TAG + rb"|Xing|Info")
_FRAMES_IN_A_ROW, _LONGEST_MP3_FRAME = 3, 2881


class Resampler:
    """A filter to another rate for one channel, which gives the same for blocks of any size."""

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
    with _opened(path) as stream, path.open("rb") as file:
        if file.read(4) == b"RIFX":  # FFmpeg would make noise of it.
            raise InputError("this is a big-endian WAV file; export it as an ordinary one")
        unstated = unstated_seconds(stream, file)
        if unstated and stream.container.format.name != "wav":
            raise InputError(
                f"its header leaves out the last {unstated:.1f} s, as when a recorder dies; "
                "import it as raw samples in an audio editor, and export it again"
            )
        seconds = (stream.container.duration or 0) / av.time_base + unstated
        rate = stream.codec_context.sample_rate
        blocks = partial(_blocks, path.absolute(), rate, ignore_length=bool(unstated))
        return Recording(blocks, rate, max(round(seconds * rate), 1))


@contextmanager
def _opened(path: Path, *, ignore_length: bool = False) -> Iterator[Any]:
    options = {"format_whitelist": _CONTAINERS} | ({"ignore_length": "1"} if ignore_length else {})
    try:
        with av.open(f"file:{path}", container_options=options, **_ANY_TAGS) as file:
            if not file.streams.audio or file.streams.audio[0].codec_context is None:
                raise InputError("the file holds no sound that can be decoded; export it as WAV")
            yield file.streams.audio[0]
    except av.FFmpegError as error:
        raise InputError(_DAMAGED) from error


def _blocks(path: Path, rate: int, *, ignore_length: bool) -> Iterator[np.ndarray]:
    """Files that were joined may differ in their rate and channels."""
    is_empty = True
    with _opened(path, ignore_length=ignore_length) as stream:
        for _, frames in groupby(_frames(stream), lambda f: (f.sample_rate, f.layout.name)):
            interleave, downmix = av.AudioResampler("flt", rate=rate), Downmix()
            for frame in _long_frames(frames, rate * BLOCK_SECONDS):
                is_empty = False
                for block in interleave.resample(frame):
                    yield downmix(block.to_ndarray().reshape(block.samples, -1))
    if is_empty:
        raise InputError("the file holds no sound; record or export it again")


def _frames(stream: Any) -> Iterator[Any]:
    """What cannot be decoded is no damage after the last frame, or where files were joined."""
    container, name = stream.container, stream.container.format.name
    held: list[Any] = []
    last_packets, undecoded, count = {}, b"", 0
    for packet in container.demux(*container.streams.audio, *container.streams.video):
        frames = _decoded(packet, name) if packet.stream is stream else []
        if frames is None:
            held, undecoded = [], undecoded or bytes(packet)
            continue
        if packet.pts is not None:
            last_packets[packet.stream] = packet
        held += frames
        # A picture in a tag may pass for a frame or two.
        if undecoded and len(held) < _FRAMES_IN_A_ROW:
            continue
        if undecoded and not _JOINT.search(undecoded):
            raise InputError(_DAMAGED)
        for frame in held:
            count += frame.samples
            yield frame
        held, undecoded = [], b""
    ends = [float((p.pts + (p.duration or 0)) * p.time_base) for p in last_packets.values()]
    # FLAC's times run on over a hole, whereas a video's sound may have gaps.
    end = count / stream.codec_context.sample_rate if name == "flac" else max(ends, default=0)
    if end < stated_end_seconds(container) - SLACK_SECONDS:
        raise InputError(f"at {end:.1f} s {CUT_OFF}")


def _decoded(packet: Any, container_name: str) -> list[Any] | None:
    # The decoder would skip the zeros that a broken download leaves.
    if container_name == "mp3" and packet.size > _LONGEST_MP3_FRAME:
        return None
    try:
        return packet.decode()
    except av.FFmpegError:
        return None


def _long_frames(frames: Iterator[Any], samples: int) -> Iterator[Any]:
    """A codec's frames last a fiftieth of a second, too little to be worth a call of NumPy."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= samples:
            yield queue.read()
    if queue.samples:
        yield queue.read()
