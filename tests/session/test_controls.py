"""Hands-free control, and what patches are told."""

import json
import signal
from itertools import pairwise

import pytest
from stage_rig import (
    Patch,
    events_of,
    free_port,
    note,
    on_stage,
    sender,
    stilema_process,
    until,
    write_midi,
)

import stilema
from stilema.corpus.listing import list_corpus
from stilema.devices.events import Control
from stilema.playing.simulation import improvise, improvise_in_turn
from stilema.session.controls import Remote

WEKINATOR = "/wekinator/control/"


def press(seconds, controller):
    return [
        (seconds, bytes([0xBF, controller, 127])),
        (seconds + 0.1, bytes([0xBF, controller, 0])),
    ]


def replayed(listener, path, messages, *controls):
    decisions = []
    with stilema.Inputs(replay=write_midi(path, messages), fast=True, controls=controls) as inputs:
        listener.run(inputs, decisions.append)
    return decisions


@pytest.fixture
def stage(model_file, tmp_path):
    """A listener, a function that sends it OSC and waits until that is obeyed, and a patch."""
    listener = stilema.Listener(model_file, takes=tmp_path / "takes")
    with on_stage(listener) as (patch, send):
        yield listener, send, patch


def take(send, number, key):
    send(["/stilema/record", number], ["/note", key, 90], ["/note", key, 0])
    send()
    send(["/stilema/stop"])


def test_footswitches_record_and_discard_and_are_no_part_of_the_playing(model_file, tmp_path):
    notes = [timed for second in range(30) for timed in note(second + 0.5, 40 + second)]
    pedals = [*press(2, 80), *press(6, 80), *press(10, 81), *press(14, 80), *press(18, 80)]
    listener = stilema.Listener(model_file, takes=tmp_path / "takes")
    controls = ("cc80=record:2", "cc81=record:7", "note36=discard")
    replayed(listener, tmp_path / "a.mid", notes + pedals + note(20, 36), *controls)
    takes = [(e.style, events_of(e.path)) for e in list_corpus(tmp_path / "takes")]
    assert [(style, events.performance().pitch.tolist()) for style, events in takes] == [
        ("lyrical", [42, 43, 44, 45]),
        ("class 7", [50, 51, 52, 53]),
    ]
    assert not any(0xBF in events.status for _, events in takes)
    (binned,) = listener.takes.deleted_rows()
    assert events_of(listener.takes.path / binned["path"]).performance().pitch[0] == 54


def test_a_held_cue_stands_until_it_is_resumed_and_all_destinations_get_it(model_file, tmp_path):
    playing = improvise_in_turn(["frantic", "lyrical", "frantic"], 12, seed=50)
    listener = stilema.Listener(model_file)
    with Patch() as one, Patch() as other:
        listener.send_osc([one.port, other.port])
        pedal = press(10, 64) + press(34, 64)
        decisions = replayed(listener, tmp_path / "a.mid", playing + pedal, "cc64=hold")
        assert one.received("/wek/outputs") == other.received("/wek/outputs") == [[1], [0]]
    assert "lyrical" in {decision.style for decision in decisions}


def test_a_program_change_switches_the_model_and_renumbers_nothing(model_file, tmp_path):
    listener = stilema.Listener(model_file)
    listener.offer("drums")
    programs = [(9, bytes([0xC0, 1])), (12, bytes([0xC0, 5])), (15, bytes([0xC0, 0]))]
    playing = improvise("frantic", 20, seed=1) + programs
    decisions = replayed(listener, tmp_path / "a.mid", playing, "program=model")
    assert [9 < d.time_seconds <= 15 for d in decisions] == [
        "funk" in d.probabilities for d in decisions
    ]
    styles = [None, *(decision.style for decision in decisions)]
    assert [d.changed for d in decisions] == [a != b for a, b in pairwise(styles)]
    assert [listener.classes.number(style) for style in ("frantic", "lyrical", "funk")] == [1, 2, 3]


def test_a_stream_of_outputs_mislabels_no_take(stage):
    listener, send, _ = stage
    one, two = ([[f"{WEKINATOR}outputs", number]] * 40 for number in (1.0, 2.0))
    played = [["/note", 60, 90], ["/note", 60, 0]]
    # The patch's new class arrives only just after its recording began.
    send(*one, [f"{WEKINATOR}startRecording", 1], *played, *two, *played, *two)
    send([f"{WEKINATOR}stopRecording", 0], ["/stilema/record", 3], *one, *played, *one)
    send(["/stilema/stop", "bang"])
    found = [
        (e.style, len(events_of(e.path).performance())) for e in list_corpus(listener.takes.path)
    ]
    assert found == [("lyrical", 2), ("class 3", 1)]
    assert len(list(listener.takes.path.glob("*/*.mid"))) == 2


def test_deleting_examples_and_cancelling_lose_no_take(stage):
    listener, send, patch = stage
    for number in (1, 2, 2, 3):
        take(send, number, 60 + number)
    send(["/stilema/discard", 1.0], ["/stilema/discard", 0.0])
    assert listener.takes.styles() == ["frantic", "lyrical"]
    send([f"{WEKINATOR}train"], [f"{WEKINATOR}cancelTrain"])
    assert not listener.training and not patch.received("/stilema/error")
    send(["/stilema/forget", 2])
    assert listener.takes.styles() == ["frantic"]
    send([f"{WEKINATOR}deleteAllExamples", True])
    for row in listener.takes.deleted_rows():
        listener.takes.restore(row["path"])
    assert len(stilema.load_corpus(listener.takes.path).pieces) == 4


def test_an_output_is_a_class_only_in_a_folder_of_gestures(stage, model_file):
    listener, send, patch = stage
    delete, played = f"{WEKINATOR}deleteExamplesForOutput", [["/note", 60, 90], ["/note", 60, 0]]
    for number in (1, 2, 3):
        send([f"{WEKINATOR}startDtwRecording", number], *played)
    send([f"{WEKINATOR}stopDtwRecording"], [delete, 1])
    assert listener.takes.styles() == ["class 3", "lyrical"]
    next_day = stilema.Listener(model_file, takes=listener.takes.path)
    Remote(next_day).obey(Control("forget output", 3))
    assert listener.takes.styles() == ["lyrical"]
    send([f"{WEKINATOR}startRecording"], *played)
    send([f"{WEKINATOR}stopRecording"], [delete, 2])
    assert listener.takes.styles() == ["frantic", "lyrical"]
    assert "no output 2" in patch.received("/stilema/error")[0][0]
    send([delete, 1])
    assert (listener.takes.styles(), len(listener.takes.deleted_rows())) == ([], 4)


def test_a_listener_and_a_recorder_share_their_class_numbers(stage, tmp_path):
    listener, send, patch = stage
    folder, solo = (
        listener.takes.path,
        write_midi(tmp_path / "a.mid", improvise("frantic", 15, seed=1)),
    )
    stilema.record(folder, styles=["wild"], rounds=1, replay=solo, fast=True)
    take(send, "tender", 60)
    stilema.record(folder, styles=["angry"], rounds=1, replay=solo, fast=True)
    take(send, 5, 60)
    listener.offer("drums")
    rows = [(row["style"], row["class"]) for row in listener.takes.rows()]
    assert rows == [("wild", "3"), ("tender", "4"), ("angry", "5"), ("angry", "5")]
    assert json.loads((folder / "classes.json").read_text()) == listener.classes.numbers
    assert [listener.classes.number(style) for style in ("frantic", "funk")] == [1, 6]
    assert [3, "wild"] in patch.received("/stilema/class")


def test_what_is_not_supported_is_answered_once_and_status_on_request(stage):
    _, send, patch = stage
    unknown = [["/wek/inputs/bundle", 0.5, 0.5], [f"{WEKINATOR}selectInputsForOutput", 1, 1]]
    send(*unknown * 20, ["/stilema/hold"])
    errors = [text for (text,) in patch.received("/stilema/error")]
    assert [text.split()[0] for text in errors] == [address for address, *_ in unknown]
    assert dict(patch.received("/stilema/status")).items() >= {"model": "two", "held": 1}.items()
    assert patch.received("/stilema/class")[:2] == [[1, "frantic"], [2, "lyrical"]]


def test_ctrl_c_sends_a_last_silence(model_file, tmp_path):
    port, log = free_port(), tmp_path / "log"
    with Patch() as patch, sender(port) as client:
        arguments = ("--osc-in", port, "--osc", patch.port, "--hop", 0.1, "--json")
        with stilema_process("listen", model_file, *arguments, log=log) as process:
            until(lambda: patch.received("/stilema/heartbeat"))
            client.send_message("/note", [60, 90])
            until(lambda: len(patch.received("/stilema/state")) > 1)
            process.send_signal(signal.SIGINT)
            process.wait()
        assert patch.received("/stilema/style")[-1] == ["silence", 0]
        assert patch.received("/wek/outputs")[-1] == [0]
    lines = [json.loads(line) for line in log.read_text().splitlines() if line.startswith("{")]
    assert [line["state"] == "silence" for line in lines[-2:]] == [False, True]


@pytest.mark.parametrize("binding", ["cc=hold", "cc200=hold", "cc80=dance", "cc80=hold:2", "x"])
def test_a_bad_control_is_refused(binding):
    with pytest.raises(stilema.InputError, match="cc80=hold"):
        stilema.Inputs(controls=[binding])
