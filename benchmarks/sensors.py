"""The command on a simulated sensor of 64 channels at 200 Hz, over OSC on this computer.

The peer is python-osc's own server, which takes the same messages and does nothing with them.
"""

import itertools
import select
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

import stilema
from benchmarks.figures import Figure
from tests.stage_rig import free_port, running, write_stream

CHANNELS, RATE, POSTURES, KNOBS = 64, 200, 4, 5
SETTLING_SECONDS, TURNS, TURN_SECONDS = 4, 20, 0.77
PEER = """import sys; from pythonosc import dispatcher, osc_server
place = "127.0.0.1", int(sys.argv[1])
osc_server.BlockingOSCUDPServer(place, dispatcher.Dispatcher()).serve_forever()"""
_random = np.random.default_rng(0)
_POSTURES = _random.uniform(0, 1000, (POSTURES, CHANNELS))


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peer, _ = played(lambda port, _: ["-c", PEER, port], folder)
        for title, has_styles, knobs in (
            ("styles", True, 0),
            (f"{KNOBS} knobs", False, KNOBS),
            (f"styles and {KNOBS} knobs", True, KNOBS),
        ):
            listen = ["-m", "stilema", "listen", model(folder / title, has_styles, knobs)]
            share, delays = played(lambda a, b: [*listen, "--osc-in", a, "--osc", b], folder)  # noqa: B023
            yield Figure(f"{title}, share of a core", share, "%", "python-osc alone", peer)
            for measure, of in (("median", np.median), ("slowest", np.max)) if knobs else ():
                name = f"{title}, from a new posture to nine tenths of the way, {measure}"
                yield Figure(name, 1000 * of(delays), "ms")


def frames(posture: int, count: int) -> np.ndarray:
    """A posture is never found again exactly, nor held quite still."""
    aim = _POSTURES[posture] + _random.normal(0, 10, CHANNELS)
    return aim + _random.normal(0, 10, (count, CHANNELS))


def model(folder: Path, has_styles: bool, knobs: int) -> Path:
    """The first knob is the posture's number."""
    takes = stilema.TakeFolder(folder)
    takes.prepare()
    settings = np.c_[range(POSTURES), _random.random((POSTURES, KNOBS))][:, :knobs]
    for posture, turn in itertools.product(range(POSTURES), range(2)):
        path = folder / f"{posture}-{turn}.csv"
        write_stream(path, np.arange(3 * RATE) / RATE, frames(posture, 3 * RATE))
        cells = {f"value_{n}": str(value) for n, value in enumerate(settings[posture])}
        takes.add(path, f"posture {posture}" if has_styles else "", cells)
    stilema.train(folder).save(folder / "model.stilema")
    return folder / "model.stilema"


def played(arguments, folder: Path) -> tuple[float, list[float]]:
    """A Python process's share of a core in percent, and its first knob's delay at each turn."""
    port, delays = free_port(), []
    with socket.socket(type=socket.SOCK_DGRAM) as patch:
        patch.bind(("127.0.0.1", 0))
        command = [sys.executable, *arguments(port, patch.getsockname()[1])]

        def hold(posture: int, seconds: float) -> list[tuple[float, float]]:
            rows = frames(posture, round(seconds * RATE)).tolist()
            packets = [build_msg("/wek/inputs", row).dgram for row in rows]
            start, heard = time.monotonic(), []
            for count, packet in enumerate(packets, start=1):
                patch.sendto(packet, ("127.0.0.1", port))
                while select.select(
                    [patch], [], [], max(start + count / RATE - time.monotonic(), 0)
                )[0]:
                    if (message := OscMessage(patch.recv(4096))).address == "/stilema/values":
                        heard.append((time.monotonic() - start, message.params[0]))
            return heard

        with running(command, folder / "log") as process:
            hold(0, SETTLING_SECONDS)
            meter, posture = psutil.Process(process.pid), 0
            meter.cpu_percent()
            for _ in range(TURNS):
                before, posture = posture, (posture + _random.integers(1, POSTURES)) % POSTURES
                heard = hold(posture, TURN_SECONDS)
                near = (
                    at for at, value in heard if abs(value - posture) <= abs(posture - before) / 10
                )
                delays.append(next(near, np.inf))
            return meter.cpu_percent(), delays
