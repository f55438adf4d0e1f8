from concurrent.futures import ThreadPoolExecutor

import pytest
from stage_rig import note, write_midi

from stilema import InputError, TakeFolder
from stilema.corpus.listing import list_corpus
from stilema.corpus.manifest import read_manifest
from stilema.corpus.sheet import write_rows
from stilema.corpus.takes import Label
from stilema.session import take_folder
from stilema.session.recorder import Recorder


def begun(folder, style="calm", seconds=15):
    recorder = Recorder(TakeFolder(folder))
    recorder.start(Label(style, (4, 14)), 0)
    for onset in range(seconds):
        for timed in note(onset, 60):
            recorder.feed(*timed)
    return recorder


def add_take(folder, style="calm"):
    return begun(folder, style).finish(15)


@pytest.mark.parametrize("style", ["../up", "CON", "a/b\\c:*?", "=1+1", "...", "żywo ♩", "x" * 100])
def test_any_style_name_stays_in_the_folder_and_comes_back_whole(tmp_path, style):
    add_take(tmp_path / "takes", style)
    (entry,) = list_corpus(tmp_path / "takes")
    assert entry.style == style
    assert entry.path.is_file() and entry.path.resolve().parents[1] == tmp_path / "takes"
    assert entry.path.parent.name != "con"


def test_recorders_side_by_side_lose_no_row(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        saved = list(pool.map(lambda _: add_take(tmp_path), range(12)))
    assert sorted(row["path"] for row in TakeFolder(tmp_path).rows()) == sorted(
        {take.path for take in saved}
    )
    assert len(list(tmp_path.glob("*/*.mid"))) == 12


def test_a_take_found_while_it_is_played_gets_its_whole_span_in_the_end(tmp_path):
    recorder = begun(tmp_path, seconds=10)
    recorder.take.save(10)
    TakeFolder(tmp_path).refresh()
    assert [entry.kept_seconds for entry in list_corpus(tmp_path)] == [(4, 10)]
    recorder.finish(15)
    assert [entry.kept_seconds for entry in list_corpus(tmp_path)] == [(4, 14)]


def test_a_take_cut_off_before_a_whole_window_is_kept_but_not_listed(tmp_path):
    saved = begun(tmp_path, seconds=7).finish(7)
    assert (tmp_path / saved.path).is_file() and not saved.usable
    assert TakeFolder(tmp_path).rows() == []


def test_rows_lost_to_a_spreadsheet_are_found_and_its_edits_kept(tmp_path):
    takes = TakeFolder(tmp_path)
    first, second = add_take(tmp_path), add_take(tmp_path, "Wild one")
    windows_path = first.path.replace("/", "\\")
    takes.manifest.write_text(f"Path;Style;Mood\r\n{windows_path};serene;café\r\n", "cp1252")
    takes.refresh()
    assert [(row["style"], row["mood"]) for row in takes.rows()] == [
        ("serene", "café"),
        ("Wild one", ""),
    ]
    assert takes.rows()[1]["path"] == second.path


def test_a_locked_manifest_costs_no_take(tmp_path, monkeypatch, caplog):
    def refuse(path, rows):
        raise InputError("denied") from PermissionError()

    add_take(tmp_path)
    monkeypatch.setattr(take_folder, "write_rows", refuse)
    add_take(tmp_path, "wild")
    TakeFolder(tmp_path).prepare()
    assert "spreadsheet" in caplog.text
    monkeypatch.setattr(take_folder, "write_rows", write_rows)
    TakeFolder(tmp_path).prepare()
    assert TakeFolder(tmp_path).styles() == ["calm", "wild"]


def test_a_first_manifest_lists_the_files_that_were_there(tmp_path):
    (tmp_path / "old").mkdir()
    write_midi(tmp_path / "old" / "solo.mid", note(0, 60))
    add_take(tmp_path)
    (tmp_path / "manifest.csv").unlink()
    TakeFolder(tmp_path).refresh()
    found = [(entry.style, entry.kept_seconds) for entry in list_corpus(tmp_path)]
    assert found == [("old", None), ("calm", (4, 14))]


def test_a_deleted_take_stays_out_until_restored_with_its_ratings(tmp_path):
    takes, name = TakeFolder(tmp_path), add_take(tmp_path).path
    takes.rate(name, {"calm": 1, "wild": 0.25})
    takes.delete(name)
    takes.refresh()
    assert takes.rows() == [] and (tmp_path / name).is_file()
    takes.restore(name)
    assert read_manifest(takes.manifest)[0].ratings == {"calm": 1, "wild": 0.25}
    takes.restore(name)
    assert len(takes.rows()) == 1
    with pytest.raises(InputError, match="does not list"):
        takes.restore("other.mid")
    with pytest.raises(InputError, match="from 0 to 1"):
        takes.rate(name, {"calm": 2})


def test_rows_are_the_files_own_whatever_was_done_to_earlier_ones(tmp_path):
    takes = TakeFolder(tmp_path)
    takes.add(tmp_path / "a.mid", "calm")
    takes.rows()[0]["style"] = "mine"
    assert takes.styles() == ["calm"]
    takes.manifest.write_bytes(takes.manifest.read_bytes().replace(b"calm", b"wild"))
    assert takes.styles() == ["wild"]
