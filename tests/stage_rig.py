"""The gear of the live tests: a patch's UDP socket, a JACK server and stilema as a process."""

import shutil
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

import stilema
from stilema.devices import midi_ports
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.formats.stream import header_line, sample_line

PATIENCE_SECONDS = 60


def until(condition):
    """Wait for a true value, and give it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def note(onset, key, *, seconds=0.2, channel=1):
    status = 0x8F + channel
    return [(onset, bytes([status, key, 90])), (onset + seconds, bytes([status, key, 0]))]


def write_midi(path, messages, seconds=0):
    path.write_bytes(midi_file(sorted(messages, key=lambda timed: timed[0]), seconds))
    return path


def events_of(path):
    return read_midi_events(path.read_bytes())


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sender(port):
    return SimpleUDPClient("127.0.0.1", port)


class Patch:
    """Receives OSC as a performer's patch would."""

    def __enter__(self):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.port = self._socket.getsockname()[1]
        self._messages = []
        return self

    def __exit__(self, *_):
        self.received("")
        self._socket.close()

    def received(self, address):
        try:
            while True:
                self._messages.append(OscMessage(self._socket.recv(65_535)))
        except OSError:  # Nothing more has come, or will.
            return [message.params for message in self._messages if message.address == address]


@contextmanager
def running(command, log, *, stdin=subprocess.DEVNULL):
    """A process whose output and errors go to the file `log`."""
    with log.open("w") as file:
        process = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate(timeout=PATIENCE_SECONDS)


@contextmanager
def in_background(listener, **options):
    decisions = []
    with stilema.Inputs(**options) as inputs:
        thread = threading.Thread(target=listener.run, args=(inputs, decisions.append))
        thread.start()
        try:
            yield inputs, decisions
        finally:
            listener.stop()
            thread.join()


def stilema_process(*arguments, log):
    return running([sys.executable, "-m", "stilema", *arguments], log)


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def server_name():
    return f"stilema-{uuid.uuid4().hex[:8]}"


@contextmanager
def jack_server(folder, name=None):
    """A dummy JACK server of our own, which this process and its children use."""
    require("jackd")
    pytest.importorskip("jack")

    def answers():
        return subprocess.run(["jack_lsp"], capture_output=True, check=False).returncode == 0

    name = name or server_name()
    # In synchronous mode a busy computer delays messages instead of dropping them.
    command = ["jackd", "-n", name, "--no-realtime", "--sync", "-t", "5000", "-d", "dummy"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JACK_DEFAULT_SERVER", name)
        patch.setenv("JACK_NO_START_SERVER", "1")
        patch.setenv("JACK_NO_AUDIO_RESERVATION", "1")
        with running(command, folder / "jack.log") as server:
            until(answers)
            yield server


@contextmanager
def device(name, *, sends):
    """A JACK instrument that `sends`, or else a synthesizer. It is unplugged as the block ends."""
    binding = midi_ports._binding()
    make = binding.MidiOut if sends else binding.MidiIn
    client = make(binding.get_compiled_api_by_name("jack"), name)
    client.open_virtual_port("midi")
    try:
        yield client
    finally:
        client.close_port()
        client.delete()


def write_stream(path, times, samples, names=None):
    names = names or [f"input_{n + 1}" for n in range(len(samples[0]))]
    path.write_text(header_line(names) + "".join(map(sample_line, times, samples)))
    return path


@contextmanager
def on_stage(listener, **options):
    """Gives a patch, and a function that sends the listener OSC and waits until that is obeyed."""
    port = free_port()
    with Patch() as patch, sender(port) as client:
        listener.send_osc(patch.port)

        def answers():
            return [key for key, _ in patch.received("/stilema/status")].count("model")

        def send(*messages):
            for address, *values in messages:
                client.send_message(address, values)
            # The status comes unasked too, but then never all of it twice running.
            for _ in range(2):
                asked = answers()
                client.send_message("/stilema/status", [])
                until(lambda: answers() > asked)  # noqa: B023

        with in_background(listener, osc_in=port, **options):
            until(answers)
            yield patch, send


def pure_data(patch, *messages, to_stilema=0, to_pd):
    """The patch at ports of the test's own. Its log is beside it."""
    require("pd")
    patch.write_text(
        patch.read_text().replace("6448", str(to_stilema)).replace("12000", str(to_pd))
    )
    command = ["pd", "-nogui", "-noprefs", "-noaudio", "-nomidi", "-nrt", "-stderr", "-open", patch]
    sent = [word for message in messages for word in ("-send", message)]
    return running(command + sent, patch.with_name("pd.log"))
