import sys

import pytest
from stage_rig import until

from stilema.devices.audio import AudioInput
from stilema.devices.audio_devices import AudioDevice
from stilema.devices.names import Identity, matching

USB = "USB Audio: - (hw:{},{})".format
# PortAudio as a worker would find it: its devices are the lines of a file, and each gives a level.
SOUNDDEVICE = """
import pathlib, threading, time
import numpy as np

FILE = pathlib.Path(__file__).with_name("devices")
LINES = FILE.read_text().splitlines()
PortAudioError = OSError
query_hostapis = lambda _: {"name": "ALSA"}

def query_devices():
    FILE.with_name("asked").touch()
    facts = {"max_input_channels": 1, "hostapi": 0, "default_samplerate": 8000}
    return [facts | {"name": line[4:], "index": n} for n, line in enumerate(LINES)]

def InputStream(rate, size, index, channels, callback):
    def play():
        while LINES[index] in FILE.read_text().splitlines():
            callback(np.full((size, 1), float(LINES[index][:3])), 0, 0, 0)
            time.sleep(0.02)
    return threading.Thread(target=play, daemon=True)
"""


@pytest.mark.parametrize(
    ("before", "after", "row"),
    [
        (["Microphone", "MacBook Pro Microphone"], ["MacBook Pro Microphone"], None),
        (["Microphone"], ["MacBook Pro Microphone", "Microphone"], 1),
        (["Mic", "Mic"], ["Mic"], None),
        ([USB(1, 0)], [USB(2, 1), USB(2, 0)], 1),
        ([USB(1, 0), USB(2, 0)], [USB(2, 0)], None),
        ([USB(1, 0), USB(2, 0)], [USB(2, 0), USB(3, 0)], 1),
        (["EWI:MIDI 24:0"], ["TD-17:MIDI 24:0", "EWI:MIDI 28:0"], 1),
        (["EWI:MIDI 24:0", "EWI:MIDI 28:0"], ["EWI:MIDI 28:0"], None),
        (["Hub:MIDI 24:1", "Hub:MIDI 24:0"], ["Hub:MIDI 28:0", "Hub:MIDI 28:1"], 1),
        (["a2j:EWI [24] (capture): MIDI 1"], ["a2j:EWI [28] (capture): MIDI 1"], 0),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="these are ALSA's names")
def test_a_lost_device_is_found_only_as_itself(before, after, row):
    assert Identity.at(0, before).find(after) == row


def test_a_card_is_named_by_its_number_or_by_a_name_that_it_once_had():
    assert matching("hw:2,0", [USB(1, 0), USB(2, 0)]) == [1]
    assert matching("(hw:3,0)", [USB(1, 0)]) == []
    assert matching(USB(3, 0), ["pulse", USB(1, 0)]) == [1]


def test_an_unplugged_microphone_is_waited_for_and_found_on_another_card(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text(SOUNDDEVICE)
    monkeypatch.syspath_prepend(tmp_path)
    devices, asked, levels = tmp_path / "devices", tmp_path / "asked", set()
    others = f"0.9 Studio {USB(1, 0)}\n0.8 {USB(2, 0)}\n"

    def hears(level):
        events = [event for _, event in microphone.receive(0, float("inf"))]
        blocks = [event.samples for event in events if hasattr(event, "samples")]
        levels.update(round(float(block.max()), 1) for block in blocks)
        return level in levels

    devices.write_text(f"0.1 {USB(1, 0)}\n{others}")
    device = AudioDevice(USB(1, 0), 2)
    device.feed(microphone := AudioInput(device.name, device.rate), None)
    try:
        until(lambda: hears(0.1))
        asked.unlink()
        devices.write_text(others)
        until(asked.exists)
        devices.write_text(f"{others}0.2 {USB(3, 0)}\n")
        until(lambda: hears(0.2))
    finally:
        device.close()
    assert (levels - {0}, microphone.name) == ({0.1, 0.2}, USB(3, 0))
