"""Audio inputs through PortAudio, kept connected.

PortAudio runs in a worker. It looks for devices only as it starts, and may hang or abort when one
goes, so a fresh process is the one sure way to find a device again.
"""

from __future__ import annotations

import os
import queue
import signal
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import numpy as np

from stilema.devices.audio import GONE_SECONDS, AudioInput
from stilema.devices.names import Identity, matching, the_only
from stilema.errors import InputError
from stilema.parallel.jobs import Worker

DEFAULT = "default"
BLOCK_SECONDS = 0.02
RETRY_SECONDS = CLOSING_SECONDS = 1.0


def list_audio_inputs() -> list[str]:
    with closing(Worker(patient=False)) as worker:
        return list(worker.run(_names))


class AudioDevice:
    """An audio input, of which the first `count` channels are captured: at most `most_channels`."""

    def __init__(self, wanted: str, most_channels: int) -> None:
        self._fed: list[tuple[AudioInput, list[int]]] = []
        self._closing, self._replacing = threading.Event(), threading.Lock()
        self._worker = Worker(patient=False)
        try:
            blocks = self._worker.run(_capture, wanted, max(most_channels, 1), None)
            self.name, self.rate, self.count, self._identity = next(blocks)
        except BaseException:
            self._worker.close()
            raise
        threading.Thread(target=self._relay, args=[blocks], daemon=True).start()

    def feed(self, source: AudioInput, channels: Collection[int] | None) -> None:
        """Push these channels (from 1) into `source` from now on; by default the first two."""
        columns = sorted(number - 1 for number in channels or (1, 2)[: self.count])
        if not 0 <= columns[0] <= columns[-1] < self.count:
            raise InputError(f"{self.name}: has channels 1 to {self.count}; choose among them")
        source.has_begun = True
        self._fed.append((source, columns))

    def close(self) -> None:
        with self._replacing:
            self._closing.set()
            self._worker.close()

    def _relay(self, blocks: Iterator[Any] | None) -> None:
        while True:
            with suppress(InputError):
                if blocks is None:
                    blocks = self._worker.run(_capture, self._identity, self.count, self.rate)
                    self.name = next(blocks)[0]
                for frames, overflowed in blocks:
                    for source, columns in self._fed:
                        if source.is_heard and columns[-1] < frames.shape[1]:
                            source.name = self.name
                            source.push(frames[:, columns], after_gap=overflowed)
            self._worker.close()
            self._closing.wait(RETRY_SECONDS)
            with self._replacing:
                if self._closing.is_set():
                    return
                self._worker = Worker(patient=False)
            blocks = None


@contextmanager
def sounding(samples: np.ndarray, rate: int) -> Iterator[None]:
    """Play through the usual output until the block ends."""
    with closing(Worker(patient=False)) as worker:
        list(worker.run(_play, samples, rate))
        yield


def _leave(*_: object) -> None:
    """Let PortAudio close, since a client that just vanishes stalls a JACK server, but not hang."""
    last_resort = threading.Timer(CLOSING_SECONDS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()
    sys.exit()


def _portaudio() -> Any:
    signal.signal(signal.SIGTERM, _leave)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # ALSA and JACK print whatever they try.
    try:
        import sounddevice
    except ModuleNotFoundError as error:
        cure = "run: pip install 'stilema[ports]'"
        raise InputError(f"audio devices need an extra package; {cure}") from error
    except OSError as error:
        raise InputError(f"{error}; on Linux, install it (libportaudio2)") from error
    return sounddevice


def _inputs() -> dict[str, Any]:
    """By name. Windows offers a device through several systems, which then join the name."""
    portaudio, found = _portaudio(), {}
    for device in portaudio.query_devices():
        if device["max_input_channels"]:
            system = portaudio.query_hostapis(device["hostapi"])["name"]
            full_name = f"{device['name']} ({system})"
            name = full_name if device["name"] in found else device["name"]
            found[name] = device | {"full_name": full_name}
    return found


def _names() -> Iterator[str]:
    yield from _inputs()


def _choose(wanted: str | Identity) -> tuple[str, Any, Identity]:
    devices = _inputs()
    names, full_names = list(devices), [device["full_name"] for device in devices.values()]
    if not names:
        raise InputError("there is no audio input; plug in a microphone or start JACK")
    if isinstance(wanted, Identity):
        row, wanted = wanted.find(full_names), wanted.name
        rows = [] if row is None else [row]
    elif wanted.lower() == DEFAULT:
        usual = _portaudio().default.device[0]
        rows = [row for row, name in enumerate(names) if devices[name]["index"] == usual] or [0]
    else:
        rows = matching(wanted, names)
    row = the_only("audio input", wanted, rows, names)
    return names[row], devices[names[row]], Identity.at(row, full_names)


def _play(samples: np.ndarray, rate: int) -> Iterator[None]:
    from stilema.formats.audio.reader import Resampler

    portaudio = _portaudio()
    try:
        own_rate = round(portaudio.query_devices(kind="output")["default_samplerate"])
        portaudio.play(Resampler(rate, own_rate)(samples), own_rate)
    except portaudio.PortAudioError as error:
        raise InputError("there is no audio output; plug one in, or rate in the studio") from error
    yield None


def _capture(wanted: str | Identity, most_channels: int, rate: int | None) -> Iterator[Any]:
    """The device's name, rate, channels and identity; then each block, and if any went missing."""
    portaudio, (name, device, identity) = _portaudio(), _choose(wanted)
    count = min(device["max_input_channels"], most_channels)
    rate = rate or round(device["default_samplerate"])
    blocks: queue.SimpleQueue[tuple[Any, bool]] = queue.SimpleQueue()
    try:
        stream = portaudio.InputStream(
            rate,
            round(rate * BLOCK_SECONDS),
            device["index"],
            count,
            callback=lambda frames, _, __, status: blocks.put((frames.copy(), bool(status))),
        )
        stream.start()
    except portaudio.PortAudioError as error:
        cure = "close the program that is using it"
        raise InputError(f"{name}: cannot be opened ({error.args[0]}); {cure}") from error
    yield name, rate, count, identity
    with suppress(queue.Empty):
        while True:
            yield blocks.get(timeout=2 * GONE_SECONDS)
