"""The values that takes are to teach, as Wekinator's outputs, the command and Python set them."""

import json

import numpy as np
import pytest
from stage_rig import Patch, on_stage, write_stream

import stilema
from stilema.corpus.listing import list_corpus
from stilema.devices.midi_ports import OutputPort
from stilema.session import controls

WEKINATOR = "/wekinator/control/"
START, STOP, FRAME = (
    [f"{WEKINATOR}startRecording"],
    [f"{WEKINATOR}stopRecording"],
    ["/wek/inputs", 0.5],
)


def outputs(*numbers):
    return [f"{WEKINATOR}outputs", *map(float, numbers)]


def labels(folder):
    return [(entry.style, entry.values) for entry in list_corpus(folder)]


def taught(folder, *settings, first=(), **options):
    with on_stage(stilema.Listener(None, takes=folder, **options)) as (patch, send):
        send(*first)
        for numbers in settings:
            send(outputs(*numbers), START, FRAME, outputs(*numbers), STOP)
    return [text for (text,) in patch.received("/stilema/error")]


def test_several_outputs_are_values_in_their_own_order_and_names(tmp_path):
    names = [f"{WEKINATOR}setOutputNames", "Size", "Hue"]
    assert not taught(tmp_path, (0, 1), (0.2, -300), first=[names])
    (complaint,) = taught(tmp_path, (1, 1), (1, 2, 3, 4))
    assert "one for each of Size, Hue" in complaint
    settings = [(0, 1), (0.2, -300), (1, 1)]
    assert labels(tmp_path) == [("", {"Size": size, "Hue": hue}) for size, hue in settings]


def test_a_lone_slider_that_began_at_its_ends_was_no_class(tmp_path):
    taught(tmp_path, [0], [1])
    assert labels(tmp_path) == [("class 0", {}), ("class 1", {})]
    taught(tmp_path, [0.5], [1])
    assert labels(tmp_path) == [("", {"1": value}) for value in (0, 1, 0.5, 1)]


def test_named_values_may_be_whole_numbers_and_follow_a_class(tmp_path):
    named = [outputs(60), ["/stilema/record", "calm"], FRAME, STOP]
    taught(tmp_path, [2], (3, 0.5), first=named, values=["key"])
    assert labels(tmp_path) == [("calm", {"key": 60}), ("", {"key": 2}), ("class 3", {"key": 0.5})]


def test_a_slider_that_moves_while_recording_makes_few_takes(tmp_path, monkeypatch):
    with on_stage(stilema.Listener(None, takes=tmp_path)) as (_, send):
        send(outputs(0.5), START, FRAME)
        monkeypatch.setattr(controls, "LATE_CLASS_SECONDS", 0)
        send(outputs(0.6))
        monkeypatch.setattr(controls, "LATE_CLASS_SECONDS", 60)
        send(*(message for n in range(61, 91) for message in (outputs(n / 100), FRAME)), STOP)
    assert labels(tmp_path) == [("", {"1": 0.5}), ("", {"1": 0.9})]
    assert sorted(len(stilema.read(path)[0]) for path in tmp_path.glob("*/*.csv")) == [1, 30]


@pytest.fixture
def record(stilema_command, tmp_path):
    played = write_stream(
        tmp_path / "a.csv", [n / 10 for n in range(100)], [[n] for n in range(100)]
    )
    options = ("--replay", played, "--fast", "--seconds", 2, "--rounds", 1)
    return lambda *arguments: stilema_command("record", tmp_path / "takes", *options, *arguments)


def test_the_command_prompts_each_setting_and_lost_rows_keep_their_values(record, tmp_path):
    status, _, prompts = record("--values", "pitch=0.2,gain=-6", "--values", "Pitch = 1, gain=0")
    assert status == 0 and "play pitch = 0.2, gain = -6" in prompts
    assert "as in --values" in record()[2]
    record("--values", "GAIN=3", "--styles", "wild")
    expected = [
        ("", {"pitch": 0.2, "gain": -6}),
        ("", {"pitch": 1, "gain": 0}),
        ("wild", {"gain": 3}),
    ]
    for _ in range(2):
        assert sorted(labels(tmp_path / "takes"), key=str) == expected
        (tmp_path / "takes" / "manifest.csv").unlink()
        stilema.TakeFolder(tmp_path / "takes").prepare()


@pytest.mark.parametrize("setting", ["pitch", "pitch=high", "a=1,a=2", "a=nan", "=1", "a=0,5"])
def test_a_bad_setting_is_refused_before_anything_is_made(record, tmp_path, setting):
    status, _, complaint = record("--values", setting)
    assert status == 2 and complaint.count("\n") == 1 and not (tmp_path / "takes").exists()


def test_taught_knobs_go_out_everywhere_and_stand_in_silence(
    stilema_command, tmp_path, monkeypatch
):
    times, folder = np.arange(400) / 100, tmp_path / "takes"
    noise = np.random.default_rng(0).normal(0, 1, (400, 2))
    for level, setting in ((100, {"z": 10, "a": 1}), (500, {"z": 30, "a": -1})):
        take = write_stream(tmp_path / "a.csv", times, level + noise)
        stilema.record(folder, values=setting, rounds=1, seconds=4, replay=take, fast=True)
    stilema.train(folder).save(model := tmp_path / "arm.stilema")
    # Low, then high, then a gap.
    played = noise + np.where(times < 2, 100, 500)[:, None]
    write_stream(take, np.r_[times[:-1], 9], played)
    midi = {}
    monkeypatch.setattr(OutputPort, "__init__", lambda *_: None)
    for name in ("check", "close"):
        monkeypatch.setattr(OutputPort, name, lambda _: [])
    monkeypatch.setattr(OutputPort, "send", lambda _, m: midi.setdefault(m[1], []).append(m[2]))
    with Patch() as patch:
        options = ("--replay", take, "--fast", "--hop", 0.2)
        output = stilema_command(
            "listen", model, *options, "--json", "--osc", patch.port, "--midi-out", "x"
        )[1]
    lines = [json.loads(line) for line in output.splitlines()]
    values = np.array([[line["values"]["z"], line["values"]["a"]] for line in lines])
    assert values[[8, 18]] == pytest.approx(np.array([[10, 1], [30, -1]]), abs=0.2)
    assert lines[-2]["state"] == "silence" and len({*values[-10:-1, 0]}) == 1
    assert np.array(patch.received("/stilema/values")) == pytest.approx(values, abs=1e-5)
    sounding = values[[line["state"] != "silence" for line in lines]]
    assert np.array(patch.received("/wek/outputs")) == pytest.approx(sounding, abs=1e-5)
    assert midi.keys() == {21, 22} and min(midi[21]) < 3 and midi[21][-1] > 124 and midi[22][-1] < 3
    assert "z = " in stilema_command("listen", model, *options)[1]
