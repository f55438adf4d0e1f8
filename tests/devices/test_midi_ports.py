import json
import sys
import threading

import pytest
from stage_rig import (
    device,
    events_of,
    free_port,
    in_background,
    jack_server,
    note,
    sender,
    stilema_process,
    until,
    write_midi,
)

import stilema
from stilema import InputError
from stilema.devices import midi_ports as ports
from stilema.devices.midi_ports import PortName, choose_port
from stilema.session.outputs import Occasion


@pytest.fixture(scope="module")
def jack(tmp_path_factory):
    with jack_server(tmp_path_factory.mktemp("jack")):
        yield


def received(synthesizer, count):
    messages = []

    def enough():
        if waiting := synthesizer.get_message():
            messages.append(waiting[0])
        return len(messages) >= count

    until(enough)
    return messages


def test_a_port_is_chosen_by_name_part_or_number(monkeypatch):
    names = ["Midi Through:Port-0 14:0", "EWI:EWI MIDI 1 24:0", "TD-17:TD-17 MIDI 1 28:0"]
    monkeypatch.setattr(ports, "list_ports", lambda _: [PortName(name, 0) for name in names])
    for wanted in ("ewi", "2", names[1], "EWI:EWI MIDI 1 20:0"):
        assert choose_port("input", wanted).name == names[1]
    for wanted, problem in ((None, "several"), ("midi", "several"), ("piano", "is called")):
        with pytest.raises(InputError, match=f"{problem}.*TD-17"):
            choose_port("input", wanted)
    names[2] = "stilema:output"
    assert choose_port("input", None).name == names[1]


def test_without_the_extra_one_line_says_how_to_get_it(stilema_command, monkeypatch):
    for name in ("rtmidi", "supriya_midi"):
        monkeypatch.setitem(sys.modules, name, None)
    status, _, errors = stilema_command("listen", "drums", "--port", "horn")
    assert status == 2 and "stilema[ports]" in errors and errors.count("\n") == 1
    assert "stilema[ports]" in stilema.ports().troubles["inputs"]


def test_ports_are_listed_without_the_drivers_noise(jack, tmp_path):
    with (
        device("horn", sends=True),
        device("synth", sends=False),
        stilema_process("ports", "--json", log=tmp_path / "log") as process,
    ):
        assert process.wait() == 0
    listed = json.loads((tmp_path / "log").read_text())
    assert "horn:midi" in listed["inputs"] and "synth:midi" in listed["outputs"]
    assert "system" in listed["audio_inputs"]


def test_a_device_that_goes_has_its_notes_ended_and_is_heard_again(jack):
    heard = []

    def hears(message):
        heard.extend(event for _, event in inputs.read(float("inf")))
        return bytes(message) in heard

    with device("horn", sends=True) as horn:
        inputs = stilema.Inputs(port="horn", channels=[1])
        for message in ([0xF8], [0x99, 36, 90], [0x90, 60, 90]):
            horn.send_message(message)
        until(lambda: hears([0x90, 60, 90]))
    with inputs:
        until(lambda: hears([0x80, 60, 0]))
        assert not inputs.connected
        with device("horn", sends=True) as horn:
            until(lambda: not hears([0x90, 62, 90]) and inputs.connected)
            horn.send_message([0x90, 62, 90])
            until(lambda: hears([0x90, 62, 90]))
    assert [len(e) if isinstance(e, bytes) else e.is_trouble for e in heard] == [3, 3, 1, 0, 3]


def test_the_class_goes_out_when_it_changes_and_to_a_device_that_returns(jack):
    outputs = (listener := stilema.Listener("drums")).outputs
    occasion = Occasion(listener.classes, {})
    quiet = stilema.Decision(0, "silence", None, {"funk": 0, "jazz": 0}, 0)
    jazz = stilema.Decision(1, "sure", "jazz", {"funk": 0, "jazz": 1}, 0)
    cue = [[0xB1, 31, 127], [0xB1, 21, 2], [0xC1, 2]]
    with device("synth", sends=False) as synthesizer:
        listener.send_midi("synth", controller=21, program=True, channel=2, probabilities=30)
        for decision in (quiet, quiet, jazz, jazz):
            outputs.announce(decision, occasion)
        start = [[0xB1, 30, 0], [0xB1, 31, 0], [0xB1, 21, 0], [0xC1, 0]]
        assert received(synthesizer, 7) == start + cue
    until(lambda: outputs.check() or not outputs.ports[0].connected)
    with device("synth", sends=False) as synthesizer:
        until(lambda: outputs.check() or outputs.ports[0].connected)
        outputs.announce(jazz, occasion)
        listener.close()
        assert received(synthesizer, 7) == start[:1] + cue + start[1:]


def test_a_port_and_osc_notes_share_no_channel_even_in_a_take(jack, tmp_path):
    listener, port = stilema.Listener(None, takes=tmp_path), free_port()
    listener.start_take("duet")
    with (
        device("horn", sends=True) as horn,
        in_background(listener, port="horn", osc_in=port) as (inputs, _),
        sender(port) as client,
    ):
        for message in ([0xE0, 127, 127], [0x90, 60, 90]):
            horn.send_message(message)
        until(lambda: inputs.source.count == 1)
        client.send_message("/stilema/note", [64, 90])
        until(lambda: inputs.source.count == 2)
    (take,) = tmp_path.glob("*/*.mid")
    assert events_of(take).performance().bend_semitones.round().tolist() == [2, 0]


def test_recording_plays_a_backing_and_waits_for_a_pulled_cable(jack, tmp_path):
    backing = write_midi(tmp_path / "backing.mid", note(0, 36, channel=10), 0.5)
    prompts = []
    options = {"styles": ["calm"], "rounds": 1, "seconds": 2, "keep_from_seconds": 0}
    options |= {"port": "horn", "backing": backing, "midi_out": "synth"}
    options |= {"on_prompt": prompts.append}
    thread = threading.Thread(target=stilema.record, args=[tmp_path], kwargs=options, daemon=True)
    with device("synth", sends=False) as synthesizer:
        with device("horn", sends=True) as horn:
            thread.start()
            until(lambda: prompts)
            horn.send_message([0x90, 60, 90])
            until(lambda: prompts[-1].notes)
        until(lambda: prompts[-1].paused)
        with device("horn", sends=True) as horn:
            until(lambda: not prompts[-1].paused)
            horn.send_message([0x90, 72, 90])
            thread.join()
        assert received(synthesizer, 3) == [[0x99, 36, 90], [0x99, 36, 0], [0x99, 36, 90]]
    keys = {path: events_of(path).performance().pitch.tolist() for path in tmp_path.glob("*/*.mid")}
    assert sorted(keys.values()) == [[60], [72]]
    assert [keys[tmp_path / row["path"]] for row in stilema.TakeFolder(tmp_path).rows()] == [[72]]


def test_a_server_that_cannot_be_watched_is_not_said_to_be_off(jack, monkeypatch):
    monkeypatch.setitem(sys.modules, "jack", None)
    monkeypatch.setattr(ports, "_jack", ports._JackWatch())
    monkeypatch.setattr(ports, "_is_jack", lambda _: True)  # So that ALSA does not answer instead.
    with pytest.raises(InputError, match=r"JACK was tried.*jack.*stilema\[ports\]"):
        ports.list_ports("input")


def test_two_players_share_one_port_and_each_hears_a_channel(jack):
    band, heard = stilema.Band(), {"low": [], "high": []}
    for channel, name in enumerate(heard, start=1):
        band.add(name, stilema.Listener("drums"), port="hub", channels=[channel])

    def have_heard():
        for name, inputs in band.inputs.items():
            heard[name] += [message[1] for _, message in inputs.read(float("inf"))]
        return all(heard.values())

    with device("hub", sends=True) as hub, band.connected():
        for message in ([0x90, 40, 90], [0x91, 80, 90]):
            hub.send_message(message)
        until(have_heard)
        assert sum("stilema" in port.name for port in ports.list_ports("output")) == 1
    assert heard == {"low": [40], "high": [80]}


def test_a_pedal_board_that_goes_ends_no_note_of_the_instrument(jack):
    with device("board", sends=True):
        inputs = stilema.Inputs(control_port="board", controls=["cc80=hold"])
    with inputs:
        inputs.push([0x90, 60, 90])
        heard = []
        until(lambda: heard.extend(e for _, e in inputs.read(float("inf"))) or len(heard) > 1)
    assert [type(event).__name__ for event in heard] in (["bytes", "Notice"], ["Notice", "bytes"])
