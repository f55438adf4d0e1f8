import itertools
import json

import pytest
from stage_rig import events_of, free_port, note, sender, stilema_process, until, write_midi

import stilema
from stilema.corpus.listing import list_corpus
from stilema.playing.windows import window_starts


@pytest.fixture
def scale(tmp_path):
    """A minute in which each note's key tells its second."""
    notes = [timed for second in range(60) for timed in note(second + 0.25, 30 + second)]
    return write_midi(tmp_path / "scale.mid", notes, 60)


def test_each_take_holds_what_was_played_under_its_prompt(tmp_path, scale):
    prompts = []
    stilema.record(tmp_path / "takes", replay=scale, fast=True, seed=1, on_prompt=prompts.append)
    corpus = stilema.load_corpus(tmp_path / "takes")
    assert corpus.styles == ["frantic", "lyrical", "pointillistic", "syncopated"]
    for number, (prompt, piece) in enumerate(zip(prompts, corpus.pieces, strict=True)):
        assert piece.entry.style == prompt.style
        assert piece.music.pitch.tolist() == list(range(30 + 15 * number, 45 + 15 * number))
        starts = window_starts(piece.music, window_seconds=5, hop_seconds=1)
        assert (starts / 1e6).tolist() == [4, 5, 6, 7, 8, 9]


def test_a_later_run_adds_to_the_folder_in_its_spelling(tmp_path, scale):
    folder = tmp_path / "takes"
    stilema.record(folder, styles=["Calm", "wild"], rounds=1, replay=scale, fast=True)
    before = {path: path.read_bytes() for path in folder.glob("*/*.mid")}
    stilema.record(folder, styles=["calm "], rounds=1, replay=scale, fast=True)
    last = stilema.record(folder, rounds=1, replay=scale, fast=True)
    assert last.totals == {"Calm": 3, "wild": 2}
    assert len(before) == 2 and all(path.read_bytes() == old for path, old in before.items())


def test_rounds_are_shuffled_without_a_style_twice_running(tmp_path, scale):
    recording = stilema.record(
        tmp_path / "t", styles="a,b,c", seconds=4, replay=scale, fast=True, seed=0
    )
    order = "".join(take.style for take in recording.takes)
    rounds = [order[start : start + 3] for start in range(0, 15, 3)]
    assert all(sorted(turn) == ["a", "b", "c"] for turn in rounds) and len(set(rounds)) > 1
    assert all(first != second for first, second in itertools.pairwise(order))


def test_a_take_starts_with_the_held_notes_and_controllers(tmp_path):
    setup = [
        (0, bytes([0xB0, *data])) for data in ((101, 0), (100, 0), (6, 12), (7, 33), (64, 127))
    ]
    played = [*note(14, 50, seconds=3), (19, bytes([0xE0, 0, 96])), *note(20, 70)]
    backing = note(21, 36, channel=10)
    replay = write_midi(tmp_path / "in.mid", setup + played + backing, 30)
    recording = stilema.record(tmp_path / "t", replay=replay, fast=True, channels=[1])
    second = events_of(tmp_path / "t" / recording.takes[1].path).performance()
    assert second.pitch.tolist() == [50, 70] and second.duration_seconds[0] == 2
    assert second.bend_semitones.tolist() == [0, 6]
    assert second.volumes.value.tolist() == [33] and second.pedalled_seconds[1] > 9


def test_a_held_note_is_no_onset_when_the_whole_take_is_kept(tmp_path):
    replay = write_midi(tmp_path / "in.mid", note(14, 50, seconds=3) + note(15, 70), 30)
    stilema.record(tmp_path / "t", replay=replay, fast=True, keep_from_seconds=0)
    (entry,) = list_corpus(tmp_path / "t")
    onsets = events_of(entry.path).performance().onset_seconds
    assert (onsets >= entry.kept_seconds[0]).tolist() == [False, True]


def test_ctrl_c_keeps_the_finished_takes(tmp_path, scale):
    def interrupt(prompt):
        if prompt.number == 3:
            raise KeyboardInterrupt

    stilema.record(tmp_path / "t", replay=scale, fast=True, on_prompt=interrupt)
    assert len(list_corpus(tmp_path / "t")) == 2


def test_a_kill_leaves_the_finished_take_and_the_start_of_the_next(tmp_path):
    port, folder, log = free_port(), tmp_path / "takes", tmp_path / "log"
    arguments = ("record", folder, "--osc-in", port, "--seconds", 1.5, "--rounds", 100)
    with stilema_process(*arguments, log=log) as process, sender(port) as client:
        until(lambda: "Take 1" in log.read_text())

        def play():
            client.send_message("/stilema/note", [60, 90])
            client.send_message("/stilema/note", [60, 0])
            listed = len(stilema.TakeFolder(folder).rows())
            return 0 < listed < len(list(folder.glob("*/*.mid")))

        until(play)
        process.kill()
    files = list(folder.glob("*/*.mid"))
    assert len(files) > 1 and all(len(events_of(file).performance()) for file in files)
    assert list_corpus(folder)[0].kept_seconds == (0.4, 1.4)


def test_the_command_prompts_and_reports(stilema_command, tmp_path, scale):
    arguments = ("record", tmp_path / "t", "--styles", "a,b", "--replay", scale, "--fast", "--json")
    status, output, errors = stilema_command(*arguments)
    assert (status, json.loads(output)["totals"]) == (0, {"a": 2, "b": 2})
    assert "Take 4 of 10: play" in errors


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["--keep-to", "16"], "--keep-to"),
        (["--seconds", "nan"], "1 to 300"),
        (["--rounds", "0"], "1 to 1000"),
        (["--channel", "5"], "no notes on these channels"),
        (["--channel", "0-3"], "1 to 16"),
        (["--styles", "a\x1b"], "printable"),
    ],
)
def test_bad_options_are_refused_before_anything_is_made(
    stilema_command, tmp_path, scale, arguments, cure
):
    status, _, errors = stilema_command("record", tmp_path / "t", "--replay", scale, *arguments)
    assert status == 2 and cure in errors and errors.count("\n") == 1
    assert not (tmp_path / "t").exists()
