"""Sound as it is played: its way in, and its takes as WAV files."""

from __future__ import annotations

import wave
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from stilema.corpus.takes import Player, Span, Take
from stilema.devices.audio import AudioInput
from stilema.devices.audio_devices import AudioDevice, sounding
from stilema.devices.wiring import Wiring
from stilema.errors import InputError, blaming
from stilema.formats.audio.growing_wave import Block, GrowingWave
from stilema.formats.files import read_recordings

BLOCKS_A_SECOND = 50


class SoundInput(AudioInput):
    """Sound from a device, a file or a program."""

    hint = "sound, by --audio-in"

    @staticmethod
    def is_named(wiring: Wiring) -> bool:
        return (wiring.audio_in, wiring.sample_rate) != (None, None)

    @classmethod
    def open(cls, wiring: Wiring) -> Self:
        if wiring.replay is not None:
            (recording,) = read_recordings(path := Path(wiring.replay))
            return cls(path.name, recording.rate, file=_small_blocks(path, recording))
        if wiring.sample_rate is not None:
            return cls("The microphone", wiring.sample_rate)
        if wiring.audio_in is None:
            raise InputError(f"give it {cls.hint} or --replay")
        device = wiring.rig.device(AudioDevice, wiring.audio_in, max(wiring.channels or [2]))
        source = cls(device.name, device.rate)
        device.feed(source, wiring.channels)
        return source


class WaveTake(Take):
    """A WAV file at the input's own rate, with the label as its comment."""

    suffix = ".wav"

    def begin(self, state: Sequence[bytes]) -> None:
        self._wave = GrowingWave(self.path, self.source.rate, comment=self._text)

    def add(self, time_seconds: float, playing: Block) -> None:
        self._wave.add(playing.samples)
        self.is_empty = self.is_empty and not playing.samples.any()

    def save(self, now_seconds: float) -> None:
        self._wave.save()

    def holds_playing(self) -> bool:
        from stilema.sound.frames import frames_of

        return any(frames["sounding"].any() for frames in frames_of(*read_recordings(self.path)))

    @staticmethod
    def played_until(path: Path, start: float, end: float) -> float:
        try:
            with wave.open(str(path)) as sound:
                return min(end, sound.getnframes() / sound.getframerate())
        except (EOFError, wave.Error):
            return start

    @staticmethod
    @contextmanager
    def player(midi_out: str | None, osc: str | None) -> Iterator[Player]:
        if osc is not None or midi_out is not None:
            cure = "leave out --midi-out and --osc"
            raise InputError(f"takes of sound go to the audio output; {cure}")
        yield lambda path, span: sounding(*samples_in(path, span))


def samples_in(path: Path, span_seconds: Span) -> tuple[np.ndarray, int]:
    """The samples of a span, or of all, and their rate."""
    (recording,) = read_recordings(path)
    with blaming(path):
        samples = np.concatenate(list(recording.blocks()))
    start, end = (round(s * recording.rate) for s in span_seconds or (0, len(samples)))
    return samples[start:end], recording.rate


def _small_blocks(path: Path, recording: Any) -> Iterator[np.ndarray]:
    size = recording.rate // BLOCKS_A_SECOND
    with blaming(path):
        for block in recording.blocks():
            yield from np.split(block, range(size, len(block), size))
