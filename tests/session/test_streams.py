"""Sensors on stage: /wek/inputs, takes as CSV files, and what may be wrong with either."""

import csv
import io
import json
import math
import sys

import numpy as np
import pytest
from stage_rig import (
    Patch,
    free_port,
    note,
    on_stage,
    sender,
    stilema_process,
    until,
    write_midi,
    write_stream,
)
from stream_samples import WAND, stream, trained

import stilema
from stilema.corpus.takes import Label
from stilema.streams import live

WEKINATOR = "/wekinator/control/"
MANNERS = ("flat", "shaken")


@pytest.fixture(scope="module")
def wand(tmp_path_factory):
    takes = [stream(WAND[manner], seed) for seed, manner in enumerate(MANNERS * 3)]
    trained(takes, MANNERS * 3).save(path := tmp_path_factory.mktemp("wand") / "wand.stilema")
    return path


@pytest.fixture
def concert(tmp_path):
    """Six seconds of each manner."""
    first, second = (stream(WAND[manner], 20, seconds=6) for manner in MANNERS)
    times = np.r_[first.time_seconds, 6 + second.time_seconds]
    return write_stream(tmp_path / "concert.csv", times, np.r_[first.samples, second.samples])


def frames(*rows):
    return [["/wek/inputs", *row] for row in rows]


def table(path):
    with path.open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return header, [[float(cell) for cell in row[1:]] for row in rows]


def errors(patch):
    return [text for (text,) in patch.received("/stilema/error")]


def cues(stilema_command, *arguments):
    status, output, complaints = stilema_command("listen", *arguments, "--fast", "--json")
    assert (status, complaints) == (0, "")
    return [line["style"] for line in map(json.loads, output.splitlines()) if line["changed"]]


def test_a_replayed_table_is_followed_in_any_order_of_columns(stilema_command, wand, concert):
    assert cues(stilema_command, wand, "--replay", concert) == list(MANNERS)
    (played,) = stilema.read(concert)
    wider = np.c_[played.samples[:, ::-1], played.time_seconds]
    write_stream(concert, played.time_seconds, wider, [*played.channels[::-1], "battery"])
    assert cues(stilema_command, wand, "--replay", concert, "--channel", "1-3") == list(MANNERS)
    status, _, complaint = stilema_command("listen", wand, "--replay", concert)
    assert status == 2 and "3 channels, but 4 come in" in complaint


def test_prompted_takes_hold_every_sample_and_can_be_rated(stilema_command, concert, monkeypatch):
    folder = concert.with_name("takes")
    takes = stilema.record(folder, styles="a,b", seconds=6, replay=concert, fast=True).takes
    stored = [stilema.read(folder / take.path)[0].samples for take in takes]
    assert np.array_equal(np.concatenate(stored), stilema.read(concert)[0].samples)
    rows = stilema.TakeFolder(folder).rows()
    assert [(row["keep_from_seconds"], row["keep_to_seconds"]) for row in rows] == [
        ("1.6", "5.6")
    ] * 2
    (folder / "manifest.csv").unlink()
    with Patch() as patch:

        class Listening(io.StringIO):
            def readline(self):
                until(lambda: patch.received("/wek/inputs"))
                return super().readline()

        monkeypatch.setattr(sys, "stdin", Listening("1 0\nq\n"))
        assert "1 of 2" in stilema_command("rate", folder, "--osc", patch.port)[1]
        heard = patch.received("/wek/inputs")[0]
    assert np.abs(np.concatenate(stored) - heard).max(axis=1).min() < 1e-6
    assert "--osc PORT" in stilema_command("rate", folder)[2]


def test_bad_frames_and_a_gap_are_named_and_cost_the_take_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "GAP_SECONDS", 0.3)
    listener = stilema.Listener(None, takes=tmp_path)
    with on_stage(listener) as (patch, send):
        send([f"{WEKINATOR}setInputNames", "tilt", "größe"], ["/stilema/record", "held"])
        send(*frames([1.5, 2.0], [1.0], [math.nan, 2.0], [3, True], [1.0, math.inf], ["a", 1.0]))
        until(lambda: "gap" in errors(patch)[-1])
        send(["/note", 60, 90], *frames([-16777216.0, 6.0]), ["/stilema/stop"])
    causes = ["1 number was dropped", "tilt was no finite", "größe was no finite"]
    causes += ["does not take", "has a gap", "performance is coming in"]
    assert all(cause in text for cause, text in zip(causes, errors(patch), strict=True))
    (row,) = listener.takes.rows()
    header, rows = table(tmp_path / row["path"])
    assert header == ["time_seconds", "tilt", "größe"]
    assert rows == [[1.5, 2], [3, 1], [-16777216, 6]]


@pytest.mark.parametrize("names", [["a", "a"], ["=1+1", "b"], ["a,b", "c"], ["path", "b"], ["a"]])
def test_names_that_a_table_could_not_keep_are_numbers_instead(tmp_path, names):
    listener = stilema.Listener(None, takes=tmp_path)
    with on_stage(listener) as (_, send):
        send([f"{WEKINATOR}setInputNames", *names], ["/stilema/record", 1], *frames([1.0, 2.0]))
    assert table(next(tmp_path.glob("*/*.csv"))) == (
        ["time_seconds", "input_1", "input_2"],
        [[1, 2]],
    )


def test_prompts_wait_while_the_sensor_has_other_channels_than_the_takes(concert):
    folder = concert.with_name("takes")
    stilema.record(folder, styles=["a"], rounds=1, seconds=6, replay=concert, fast=True)
    listener, prompts = stilema.Listener(None, takes=folder), []
    with on_stage(listener) as (patch, send):
        send(*frames([1.0, 2.0]))
        listener.prompt_for(["b"], rounds=1, seconds=9, on_prompt=prompts.append)
        send()
        assert prompts[-1].paused and "has 3 channels" in errors(patch)[0]
        send(*frames([1.0, 2.0, 3.0]))
        assert not prompts[-1].paused


def test_other_kinds_and_widths_cannot_join_a_folder(stilema_command, wand, concert):
    folder, notes = concert.with_name("takes"), write_midi(concert.with_name("a.mid"), note(0, 60))
    stilema.record(folder, styles=["a"], rounds=1, seconds=6, replay=concert, fast=True)
    for arguments, cure in [
        (["record", folder, "--replay", notes], "holds streams"),
        (["record", folder, "--replay", concert, "--channel", "1,2"], "3 channels, but 2"),
        (["record", folder, "--replay", concert, "--channel", "4"], "has channels 1 to 3"),
        (["listen", wand, "--replay", notes], "/wek/inputs by --osc-in"),
        (["listen", "drums", "--replay", concert], "MIDI, by --port"),
    ]:
        status, _, complaint = stilema_command(*arguments)
        assert status == 2 and cure in complaint and complaint.count("\n") == 1


def test_a_take_is_whole_when_the_recorder_is_killed(tmp_path):
    port, folder, log = free_port(), tmp_path / "takes", tmp_path / "log"
    arguments = ("record", folder, "--osc-in", port, "--styles", "a", "--keep-from", 0)
    with stilema_process(*arguments, log=log) as process, sender(port) as client:
        until(lambda: "Take 1" in log.read_text())
        sizes = set()

        def has_grown():
            client.send_message("/wek/inputs", [0.25] * 100)
            sizes.update(path.stat().st_size for path in folder.glob("*/*.csv"))
            return len(sizes) > 1

        until(has_grown)
        process.kill()
    (take,) = stilema.read(next(folder.glob("*/*.csv")))
    assert take.samples.shape[1] == 100 and set(take.samples.flat) == {0.25}


def test_a_full_disk_leaves_whole_lines_and_loses_none(tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(28, "full")

    source = stilema.Inputs(kind="stream").source
    source.expect(["a"])
    take = live.TableTake(tmp_path, Label("a"), 0, source)
    take.begin([])
    for second in range(3):
        take.add(second, np.array([second]))
        with monkeypatch.context() as disk:
            if second == 1:
                disk.setattr(live.os, "fsync", refuse)
                with pytest.raises(stilema.InputError, match="disk is full"):
                    take.save(second)
            else:
                take.save(second)
    assert table(take.path)[1] == [[0], [1], [2]]


def test_frames_that_all_come_at_once_are_a_take(tmp_path):
    path = tmp_path / "burst.csv"
    path.write_text("time_seconds,a\n0,1\n0,2\n")
    assert live.TableTake.played_until(path, 0, 1) == 1
