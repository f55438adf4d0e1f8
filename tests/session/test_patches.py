"""The patches that come with the package, each in its real program."""

import re
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from stage_rig import (
    events_of,
    free_port,
    in_background,
    jack_server,
    pure_data,
    require,
    running,
    sender,
    until,
    write_midi,
)

import stilema
from stilema.corpus.listing import list_corpus
from stilema.playing.simulation import improvise_in_turn

HERTZ = {"frantic": 98, "lyrical": 147}


@pytest.fixture
def patches(tmp_path):
    return stilema.copy_patches(tmp_path / "patches").folder


def test_copying_overwrites_nothing(patches):
    (patches / "cues.pd").write_text("mine")
    (patches / "knobs.scd").unlink()
    again = stilema.copy_patches(patches)
    assert again.copied == ["knobs.scd"] and "cues.pd" in again.kept
    assert (patches / "cues.pd").read_text() == "mine"


def test_pure_data_plays_teaches_and_hears(model_file, patches, tmp_path):
    ports, log = {"to_stilema": free_port(), "to_pd": free_port()}, patches / "pd.log"
    listener = stilema.Listener(model_file, takes=tmp_path / "takes", hop_seconds=0.05)
    listener.send_osc(ports["to_pd"])
    sent = ("control record 2", "note 67 99 1", "control status", "control model 9")
    with ExitStack() as later:
        with in_background(listener, osc_in=ports["to_stilema"]):
            messages = (f"stilema-{message}" for message in sent)
            later.enter_context(pure_data(patches / "stilema.pd", *messages, **ports))
            until(lambda: "status: recording 2" in log.read_text())
            until(lambda: "there is no model 9" in log.read_text())
        until(lambda: "class: 0" in log.read_text())
    (entry,) = list_corpus(tmp_path / "takes")
    assert (entry.style, events_of(entry.path).performance().pitch.tolist()) == ("lyrical", [67])
    assert log.read_text().count("error") == 1 and "couldn't create" not in log.read_text()


@contextmanager
def supercollider(patch, script="", *, to_stilema=0, to_patch):
    """Run the patch, and then the script, at ports of the test's own. Gives its log's reader."""
    require("sclang")
    require("scsynth")
    server = free_port()
    code = patch.read_text().replace("6448", str(to_stilema)).replace("12000", str(to_patch))
    patch.write_text(code)
    patch.with_name("test.scd").write_text(f"""
        s.addr = NetAddr("127.0.0.1", {server});
        s.options.zeroConf = false;
        "{patch}".load;
        s.doWhenBooted {{
            {{ ZeroCrossing.ar(InFeedback.ar(0)).round.poll(5, "hertz"); Silent.ar }}.play;
            {script}
        }}""")
    settings = [
        "QT_QPA_PLATFORM=offscreen",
        "QTWEBENGINE_DISABLE_SANDBOX=1",
        f"HOME={patch.parent}",
    ]
    command = ["env", *settings, "sclang", "-u", free_port(), patch.with_name("test.scd")]
    log = patch.with_name("sclang.log")
    with jack_server(patch.parent), running(command, log, stdin=subprocess.PIPE):
        try:
            yield log.read_text
        finally:
            with sender(server) as client:
                client.send_message("/quit", [])
            until(lambda: "exited" in log.read_text())
    assert "ERROR" not in log.read_text() and "FAILURE" not in log.read_text()


def test_supercollider_sounds_a_drone_for_each_cue(model_file, patches, tmp_path):
    port, listener = free_port(), stilema.Listener(model_file)
    solo = write_midi(tmp_path / "a.mid", improvise_in_turn(["frantic", "lyrical"], 8, seed=50))
    with supercollider(patches / "cues.scd", to_patch=port) as log:
        until(lambda: "listening for cues" in log())
        listener.send_osc(port)

        def wait_for_the_drone(decision):
            if decision.changed:
                until(lambda: f"hertz: {HERTZ[decision.style]}" in log())

        with stilema.Inputs(replay=solo, fast=True) as inputs:
            listener.run(inputs, wait_for_the_drone)
        until(lambda: re.findall(r"cue: (\d)", log()) == ["1", "2", "0"])


def test_pure_data_teaches_knobs_and_is_played_by_them(patches, tmp_path):
    ports, log = {"to_stilema": free_port(), "to_pd": free_port()}, patches / "pd.log"
    listener = stilema.Listener(None, takes=tmp_path / "takes")
    listener.send_osc(ports["to_pd"])
    lesson = [
        f"knobs-x {n}; knobs-pitch {n}; knobs-brightness {1 - n}; 100 knobs-control "
        f"startRecording; 700 knobs-control stopRecording;"
        for n in (0, 1)
    ]
    with (patches / "knobs.pd").open("a") as patch:  # A hand for its sliders, and an eye on one.
        count = len(re.findall("#X (?!connect)", (patches / "knobs.pd").read_text()))
        for name in ("r hand", "qlist", "r knobs-pitch", "print pitch"):
            patch.write(f"#X obj 0 0 {name};\n")
        patch.writelines(f"#X connect {n} 0 {n + 1} 0;\n" for n in (count, count + 2))
    (patches / "lesson.txt").write_text(" ".join(lesson) + " knobs-control train; knobs-x 0;")
    with (
        in_background(listener, osc_in=ports["to_stilema"]),
        pure_data(patches / "knobs.pd", "hand read lesson.txt", "hand bang", **ports),
    ):
        until(
            lambda: re.search(
                r"done-training.*pitch: (0|0\.0\d*|\S+e-\d+)\n", log.read_text(), re.DOTALL
            )
        )
    taught = [list(entry.values.values()) for entry in list_corpus(tmp_path / "takes")]
    assert taught == [[0, 1], [1, 0]]
    assert "error" not in log.read_text() and "couldn't create" not in log.read_text()


def test_supercollider_teaches_knobs_and_is_played_by_them(patches, tmp_path):
    ports = {"to_stilema": free_port(), "to_patch": free_port()}
    listener = stilema.Listener(None, takes=tmp_path / "takes")
    listener.send_osc(ports["to_patch"])
    lesson = """fork({
        1.wait;
        [0, 1].do { |n|
            ~pad.x = n; ~sliders[0].valueAction = n; 0.1.wait;
            ~record.valueAction = 1; 0.7.wait; ~record.valueAction = 0
        };
        ~train.doAction; ~pad.x = 0
    }, AppClock)"""
    with (
        in_background(listener, osc_in=ports["to_stilema"]),
        supercollider(patches / "knobs.scd", lesson, **ports) as log,
    ):
        until(lambda: re.search(r"hertz: 8\d\d\n.*hertz: 11\d\n", log(), re.DOTALL))
        assert "trained" in log()
    taught = [list(entry.values.values()) for entry in list_corpus(tmp_path / "takes")]
    assert taught == [[0, 0], [1, 0]]
