import gc
import json
import sys

import numpy as np
import pytest
from stage_rig import (
    Patch,
    events_of,
    free_port,
    in_background,
    note,
    sender,
    until,
    write_midi,
)

import stilema
from stilema.cli.stage import demo_live
from stilema.corpus.listing import list_corpus
from stilema.formats.midi.messages import midi_file
from stilema.formats.midi.performance import read_midi_events
from stilema.learn.calibration import softmax
from stilema.playing.simulation import improvise, improvise_in_turn


@pytest.fixture
def solo(tmp_path):
    return write_midi(tmp_path / "solo.mid", improvise_in_turn(["frantic", "lyrical"], 12, seed=50))


def decisions_of(model, replay, **options):
    decisions = []
    stilema.listen(model, decisions.append, replay=replay, fast=True, **options)
    return decisions


def test_decisions_fall_on_the_windows_of_the_file(model_file, tmp_path):
    notes = note(0.7, 60) + note(9.7, 62, seconds=2.5) + note(0.1, 36, seconds=20, channel=10)
    replay = write_midi(tmp_path / "a.mid", notes, 30)
    decisions = decisions_of(model_file, replay, channels=[1], steady=False)
    assert [d.time_seconds for d in decisions] == [5.7, 6.7, 7.7, 8.7, 9.7, 10.7, 11.7]
    assert [d.state == "silence" for d in decisions] == [0, 1, 1, 1, 1, 0, 0]
    short = write_midi(tmp_path / "b.mid", note(2, 60))
    assert [d.time_seconds for d in decisions_of(model_file, short, steady=False)] == [7]
    other = decisions_of(model_file, tmp_path / "a.mid", hop_seconds=7, steady=False)
    assert [d.time_seconds for d in other] == [5.1, 12.1]


def test_the_tracker_decides_four_times_a_second_to_the_end_of_a_replay(model_file, tmp_path):
    decisions = decisions_of(model_file, write_midi(tmp_path / "a.mid", note(0.7, 60), 5))
    assert [d.time_seconds for d in decisions] == [n / 4 for n in range(1, 21)]
    assert [d.time_seconds for d in decisions if d.state != "silence"][::11] == [0.75, 3.5]


def test_a_replay_without_steadying_equals_batch_scoring(model_file, solo):
    model = stilema.load_model(model_file)
    example = model.method.prepare(events_of(solo).performance())
    batch = softmax(model.classifier.windows.classifier.judge_windows(example.features).logits)
    live = decisions_of(model, solo, steady=False)
    assert [d.time_seconds - 5 for d in live] == pytest.approx(example.start_seconds.tolist())
    assert np.array([list(d.probabilities.values()) for d in live]) == pytest.approx(batch)


def test_messages_are_passed_on_and_a_threshold_outlives_the_model(model_file, solo):
    listener, messages = stilema.Listener(model_file), []
    listener.set_threshold(0.9)
    assert listener.recognizer.threshold == 0.9
    listener.use(model_file)
    assert listener.recognizer.threshold == 0.9
    with stilema.Inputs(replay=solo, fast=True) as inputs:
        listener.run(inputs, on_message=lambda *timed: messages.append(timed))
    assert messages[:100] == list(events_of(solo).messages())[:100]


def test_the_command_prints_json_lines_and_sends_osc(stilema_command, model_file, solo):
    with Patch() as patch:
        arguments = ("--replay", solo, "--fast", "--json", "--hop", 1, "--osc", patch.port)
        status, output, errors = stilema_command("listen", model_file, *arguments)
        classes, named = patch.received("/wek/outputs"), patch.received("/stilema/style")
        shares = patch.received("/stilema/probability")
        together = patch.received("/stilema/probabilities")
    lines = [json.loads(line) for line in output.splitlines()]
    assert (status, errors) == (0, "")
    assert lines[0].keys() >= {"time_seconds", "state", "style", "probabilities", "compute_ms"}
    assert {"frantic", "lyrical"} <= {line["style"] for line in lines}
    cues = [line["style"] for line in lines if line["changed"]]
    assert len(cues) < len(lines) / 3
    assert classes == [[{None: 0, "frantic": 1, "lyrical": 2}[cue]] for cue in [*cues, None]]
    assert all(isinstance(number, float) for (number,) in classes)
    *named, (last, _) = named
    assert [name if share else None for name, share in named] == cues and last == "silence"
    assert together[:-1] == [pytest.approx(list(line["probabilities"].values())) for line in lines]
    assert dict(shares[-4:-2]) == pytest.approx(lines[-1]["probabilities"], abs=1e-6)


def test_a_model_swapped_in_has_heard_the_last_window(model_file, solo):
    listener, swapped = stilema.Listener(model_file, steady=False), []

    def swap(decision):
        swapped.append(decision)
        listener.use(listener.model)

    with stilema.Inputs(replay=solo, fast=True) as inputs:
        listener.run(inputs, swap)
    for after, usual in zip(swapped, decisions_of(model_file, solo, steady=False), strict=True):
        assert after.probabilities == pytest.approx(usual.probabilities)


def test_the_last_seconds_are_filed_under_a_style(model_file, tmp_path):
    notes = [timed for second in range(30) for timed in note(second + 0.5, 30 + second)]
    listener = stilema.Listener(model_file, takes=tmp_path / "takes")

    def correct(decision):
        if decision.time_seconds == 20.5:
            listener.file_recent("rising", seconds=6)

    with stilema.Inputs(replay=write_midi(tmp_path / "a.mid", notes), fast=True) as inputs:
        listener.run(inputs, correct)
    (entry,) = list_corpus(tmp_path / "takes")
    assert entry.style == "rising"
    assert events_of(entry.path).performance().pitch.tolist() == [44, 45, 46, 47, 48, 49]


def test_memory_is_flat_through_eight_simulated_hours(model_file):
    minute = improvise("pointillistic", 60, seed=0)[::2]  # Many notes lose their note-off.
    hours = [(60 * turn + time, message) for turn in range(480) for time, message in minute]
    blocks = {}

    def count_blocks(decision):
        if (hour := int(decision.time_seconds // 3600)) not in blocks:
            gc.collect()
            blocks[hour] = sys.getallocatedblocks()

    replay = read_midi_events(midi_file(hours, 0))
    stilema.listen(model_file, count_blocks, replay=replay, fast=True, hop_seconds=10)
    assert blocks[7] - blocks[1] < 500


def test_wekinator_records_and_trains_while_decisions_go_on(model_file, tmp_path):
    old_model, port, folder = model_file.read_bytes(), free_port(), tmp_path / "takes"
    listener = stilema.Listener(model_file, takes=folder, hop_seconds=0.05)
    with (
        Patch() as patch,
        in_background(listener, osc_in=port) as (_, decisions),
        sender(port) as client,
    ):
        listener.send_osc(patch.port)

        def control(name, *values):
            client.send_message(f"/wekinator/control/{name}", list(values))

        def teach(number, key, listed):
            control("outputs", number)
            control("startRecording")
            for step in range(8):
                client.send_message("/stilema/note", [key + step, 80])
                client.send_message("/stilema/note", [key + step, 0])
                heard = len(decisions)
                until(lambda: len(decisions) > heard)  # noqa: B023
            control("stopRecording")
            until(lambda: len(listener.takes.rows()) == listed)

        control("train")
        assert "no new model" in until(lambda: patch.received("/stilema/error"))[0][0]
        teach(2.0, 40, 1)
        assert listener.model.styles == ["frantic", "lyrical"]
        teach(5.0, 90, 2)
        control("train")
        until(lambda: listener.training)
        before = len(decisions)
        until(lambda: patch.received("/wekinator/status/done-training"))
        assert decisions[before].probabilities.keys() == {"frantic", "lyrical"}
        until(lambda: decisions[-1].probabilities.keys() == {"class 5", "frantic", "lyrical"})
    assert model_file.read_bytes() == old_model
    next_day = stilema.Listener(None, takes=folder)
    assert stilema.Listener(next((folder / "models").iterdir())).takes.path == folder
    assert next_day.model.method_name == "linear"
    assert [next_day.classes.number(style) for style in next_day.model.styles] == [5, 1, 2]


def test_a_running_take_is_stored_when_listening_ends(model_file, tmp_path):
    listener = stilema.Listener(model_file, takes=tmp_path)
    with in_background(listener) as (inputs, _):
        listener.start_take("new")
        inputs.push([0x90, 60, 80])
        until(lambda: inputs.source.count)
        heard_at = inputs.now_seconds
        until(lambda: listener.now_seconds > heard_at + 0.05)
    assert listener.takes.styles() == ["new"]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["--hop", "0"], "hop"),
        (["--cc", "20"], "--midi-out"),
        (["--port", "x"], "not both"),
        (["--osc", "loud"], "HOST:PORT"),
    ],
)
def test_bad_options_get_one_line(stilema_command, model_file, solo, arguments, cure):
    status, output, errors = stilema_command("listen", model_file, "--replay", solo, *arguments)
    assert (status, output) == (2, "") and cure in errors and errors.count("\n") == 1


def test_the_demo_follows_the_simulated_player(capsys):
    demo_live(fast=True, seed=0, json=False)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert all("simulated" in line for line in lines)
    assert len({line[-1] for line in lines if line[2] == line[-1]}) >= 3
