"""Listening to sound and recording it: from files, from a program and through PortAudio."""

import os
import re
import subprocess
import sys
import wave
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
import sound_samples
from sound_samples import RATE, hiss, phrase, write
from stage_rig import (
    Patch,
    free_port,
    in_background,
    jack_server,
    note,
    pure_data,
    running,
    server_name,
    stilema_process,
    until,
    write_midi,
)

import stilema
from stilema.corpus.listing import list_corpus
from stilema.devices import audio
from stilema.devices.audio import AudioInput
from stilema.devices.events import Notice

JACK_RATE = 48_000


@pytest.fixture(scope="module")
def sound_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    stilema.train(sound_samples.corpus(folder / "takes", takes=3)).save(folder / "wind.stilema")
    return folder / "wind.stilema"


def samples_of(path):
    return np.concatenate(list(stilema.read(path)[0].blocks()))


@contextmanager
def gear(folder, samples):
    """Gives a function that presses the pedal, and one that reads what the synthesizer got."""
    pytest.importorskip("jack")
    np.save(folder / "horn.npy", samples)
    command = [sys.executable, Path(sound_samples.__file__).with_name("jack_gear.py")]
    log = folder / "gear.log"
    with running([*command, folder / "horn.npy"], log, stdin=subprocess.PIPE) as process:
        until(lambda: "ready" in log.read_text())
        yield lambda: os.write(process.stdin.fileno(), b"\n"), log.read_text


def test_a_file_gives_the_decisions_that_its_samples_give_live(sound_model, tmp_path):
    played = np.concatenate([phrase("bright", 20, 7), phrase("dark", 21, 8), hiss(3, 3e-4)])
    samples, replayed, live = samples_of(write(tmp_path / "a.wav", played)), [], []
    stilema.listen(sound_model, replayed.append, replay=tmp_path / "a.wav", fast=True)
    listener = stilema.Listener(sound_model)
    with stilema.Inputs(sample_rate=RATE) as inputs:
        blocks = iter(np.array_split(samples, 401))
        inputs.push_samples(next(blocks))

        def push_another(*_):
            if (block := next(blocks, None)) is not None:
                inputs.push_samples(block)

        def keep(decision):
            live.append(decision)
            if decision.time_seconds >= replayed[-1].time_seconds:
                listener.stop()

        listener.run(inputs, keep, on_message=push_another)
    by_time = {decision.time_seconds: decision for decision in replayed}
    # A busy computer leaves out decisions, but not what they would have heard.
    assert len(live) > len(replayed) / 2
    for decision in live[:-1]:
        same = by_time[decision.time_seconds]
        assert decision[:3] == same[:3]
        assert decision.probabilities == pytest.approx(same.probabilities, abs=1e-5)
    assert [d.style for d in replayed if d.changed and d.style] == ["bright", "dark"]
    assert replayed[-1].state == "silence"


def test_takes_hold_every_sample_and_are_trained_on_in_their_span(tmp_path):
    source = write(tmp_path / "a.flac", phrase("dark", 1, 21, 22_050), 22_050)
    options = {"styles": ["a", "b"], "seconds": 10, "replay": source, "fast": True}
    takes = stilema.record(tmp_path / "t", **options).takes
    stored = [samples_of(tmp_path / "t" / take.path) for take in takes]
    assert np.array_equal(np.concatenate(stored), samples_of(source))
    assert [take.usable for take in takes] == [True, True, False]
    assert [entry.kept_seconds for entry in list_corpus(tmp_path / "t")] == [(2.67, 9.33)] * 2
    assert len(stilema.takes_to_rate(stilema.TakeFolder(tmp_path / "t"))[0].sound()[0]) == 146_852
    with pytest.raises(stilema.InputError, match="holds recordings"):
        stilema.record(tmp_path / "t", replay=write_midi(tmp_path / "a.mid", note(0, 60)))


def test_a_take_of_an_empty_room_goes_to_the_bin(tmp_path, caplog):
    room = write(tmp_path / "a.wav", hiss(15, 0.01))
    assert stilema.record(tmp_path / "t", styles=["a"], replay=room, fast=True).totals == {"a": 0}
    assert len(stilema.TakeFolder(tmp_path / "t").deleted_rows()) == 1
    assert "needs playing from second 4 to 9" in caplog.text


def test_notes_and_sound_are_not_taken_for_each_other(stilema_command, sound_model, tmp_path):
    files = write(tmp_path / "a.wav", hiss(1, 0.1)), write_midi(tmp_path / "a.mid", note(0, 60))
    for model, file, cure in zip(
        ("drums", sound_model), files, ("--port", "--audio-in"), strict=True
    ):
        status, _, errors = stilema_command("listen", model, "--replay", file)
        assert status == 2 and cure in errors and errors.count("\n") == 1


def test_clipping_a_dead_input_and_dropped_blocks_are_each_reported_once():
    source, sound = AudioInput("It", RATE), phrase("dark", 0, 1)
    for samples in (sound, 30 * sound, 30 * sound, *np.zeros((5, RATE), np.float32)):
        source.push(samples)
    source.push(sound, after_gap=True)
    notices = [
        (at, e.text.split(";")[0]) for at, e in source.receive(0, 0) if isinstance(e, Notice)
    ]
    assert notices == [
        (1, "It is clipping"),
        (5, "It gives no signal at all"),
        (8, "It dropped some sound"),
    ]


def test_a_microphone_that_stops_ends_the_cue_and_keeps_the_take(
    sound_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(audio, "GONE_SECONDS", 0.5)
    listener = stilema.Listener(sound_model, takes=tmp_path, hop_seconds=0.25)
    listener.start_take("dark")
    with Patch() as patch, in_background(listener, sample_rate=RATE) as (inputs, decisions):
        listener.send_osc(patch.port)
        inputs.push_samples(phrase("dark", 30))
        until(lambda: patch.received("/stilema/error") and decisions[-1].state == "silence")
        assert "has gone" in patch.received("/stilema/error")[0][0]
        assert listener.takes.styles() == ["dark"]


def test_a_take_through_portaudio_survives_a_kill(tmp_path):
    folder, log = tmp_path / "takes", tmp_path / "log"
    arguments = ("record", folder, "--audio-in", "gear", "--styles", "dark", "--keep-from", 0)

    def seconds_on_disk():
        for path in folder.glob("*/*.wav"):
            with wave.open(str(path)) as file:
                return file.getnframes() / file.getframerate()
        return 0

    ramp = np.linspace(-0.5, 0.5, JACK_RATE, endpoint=False, dtype=np.float32)
    with (
        jack_server(tmp_path),
        gear(tmp_path, ramp),
        stilema_process(*arguments, log=log) as process,
    ):
        until(lambda: seconds_on_disk() > 1)
        process.kill()
        until(lambda: b"PortAudio" not in subprocess.check_output("jack_lsp"))
    (path,) = folder.glob("*/*.wav")
    steps = np.diff(np.trim_zeros(samples_of(path))) % 1 * JACK_RATE
    assert len(steps) > 40_000 and np.mean(np.abs(steps - 1) < 0.1) > 0.999


def test_sound_pedals_and_outputs_come_back_with_a_restarted_server(sound_model, tmp_path):
    name, log, playing = server_name(), tmp_path / "log", phrase("bright", 40, 8, JACK_RATE)
    with Patch() as patch, ExitStack() as listening:

        def status(key):
            return dict(patch.received("/stilema/status")).get(key)

        for turn in (1, 2):
            with jack_server(tmp_path, name) as server, gear(tmp_path, playing) as (press, got):
                if turn == 1:
                    options = (
                        "--audio-in",
                        "gear",
                        "--control-port",
                        "pedal",
                        "--midi-out",
                        "synth",
                    )
                    options += ("--control", "cc80=hold", "--osc", patch.port, "--json")
                    listening.enter_context(
                        stilema_process("listen", sound_model, *options, log=log)
                    )
                until(lambda: status("connected") and status("class") == 1)
                until(lambda: "176 20 1" in got())
                for held in (1, 0):
                    press()
                    until(lambda: status("held") == held)  # noqa: B023
                server.kill() if turn == 1 else listening.close()
            if turn == 1:
                until(lambda: not status("connected") and status("class") == 0)
        gone = [text.split()[0] for (text,) in patch.received("/stilema/error") if "gone" in text]
        assert sorted(gone) == sorted(["gear", "gear:pedal", "gear:synth"])
        assert "Traceback" not in log.read_text()


def test_a_microphone_reaches_a_cue_in_pure_data_through_jack(sound_model, tmp_path):
    patch, port = stilema.copy_patches(tmp_path).folder / "cues.pd", free_port()
    manners = (phrase(manner, 41, 5, JACK_RATE) for manner in ("bright", "dark"))
    arguments = ("listen", sound_model, "--audio-in", "gear", "--osc", port)

    def cues():
        return "".join(re.findall(r"cue: (\d)", (tmp_path / "pd.log").read_text()))

    with (
        jack_server(tmp_path),
        gear(tmp_path, np.concatenate(list(manners))),
        pure_data(patch, to_pd=port),
    ):
        with stilema_process(*arguments, log=tmp_path / "log"):
            until(lambda: {"1", "2"} <= set(cues()))
        until(lambda: cues().endswith("0"))
    assert "error" not in (tmp_path / "pd.log").read_text()
    assert "Traceback" not in (tmp_path / "log").read_text()
