import io
import shutil
import sys
from pathlib import Path

import pytest
from stage_rig import Patch, note, write_midi

import stilema
from stilema.corpus.manifest import read_manifest
from stilema.devices import midi_ports as ports


@pytest.fixture
def takes(tmp_path):
    notes = [timed for second in range(60) for timed in note(second, 30 + second, seconds=0.9)]
    replay = write_midi(tmp_path / "in.mid", notes, 60)
    stilema.record(tmp_path / "t", styles=["calm", "wild"], replay=replay, fast=True, seed=0)
    return stilema.TakeFolder(tmp_path / "t")


@pytest.fixture
def rate(takes, stilema_command, monkeypatch):
    def run(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        with Patch() as patch:
            return stilema_command("rate", takes.path, "--osc", patch.port, "--seed", 1)

    return run


def ratings(takes):
    return {entry.path: entry.ratings for entry in read_manifest(takes.manifest) if entry.ratings}


def test_ratings_reach_training_and_a_later_run_goes_on(takes, rate):
    order = stilema.takes_to_rate(takes, seed=1)
    assert [take.name for take in order] != [row["path"] for row in takes.rows()]
    status, output, errors = rate("7", "1", "0,4", "a", "", "1", "q")
    assert status == 0 and "2 of 4" in output and "take-" not in errors
    assert ratings(takes) == {
        order[0].file: {"calm": 1, "wild": 0.4},
        order[1].file: {"calm": 0, "wild": 1},
    }
    assert [1, 0.4] in stilema.load_corpus(takes.path).labels.ratings.tolist()
    assert "4 of 4" in rate("1 0", "0 1")[1]
    assert ratings(takes)[order[0].file]["wild"] == 0.4


def test_going_back_undoes_a_deletion_and_corrects_a_rating(takes, rate):
    order = stilema.takes_to_rate(takes, seed=1)
    rate("1 0", "d", "b", "b", "0 1", "s", "d", "1")
    assert ratings(takes) == {order[0].file: {"calm": 0, "wild": 1}}
    assert {row["path"] for row in takes.rows()} == {order[index].name for index in (0, 1, 3)}


def test_the_kept_span_is_played_and_every_note_ends(takes):
    first = takes.rows()[0]["path"]
    (take,) = [take for take in stilema.takes_to_rate(takes) if take.name == first]
    messages = take.messages()
    assert messages[0] == (0, bytes([0x90, 34, 90]))
    assert messages[-1] == (10, bytes([0x80, 44, 0]))


def test_without_an_output_it_says_what_to_do(takes, stilema_command, monkeypatch):
    monkeypatch.setattr(ports, "list_ports", lambda direction: [])
    status, _, errors = stilema_command("rate", takes.path)
    assert status == 2 and "synthesizer" in errors and "spreadsheet" in errors


def test_a_take_that_was_moved_is_an_error_that_names_it(tmp_path, stilema_command):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/version-1/takes", tmp_path / "t")
    (take,) = folder.glob("frantic/*.mid")
    take.rename(folder / "lyrical" / take.name)
    for command in (["train", folder, "-o", tmp_path / "m.stilema"], ["rate", folder]):
        status, _, complaint = stilema_command(*command)
        assert status == 2
        assert f"{take}: this take is listed, but it is now in {folder / 'lyrical'}" in complaint
