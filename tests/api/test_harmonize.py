import json
import re
from dataclasses import replace

import pytest
from four_part_samples import TUNES, model, tune
from notation_samples import notes

import stilema
from stilema.api.harmonize import four_part_styles
from stilema.errors import InputError


@pytest.fixture
def files(tmp_path):
    model().save(tmp_path / "m.stilema")
    (tmp_path / "tune.krn").write_text("\n".join(["**kern", *TUNES["triple"].split(), "*-"]))
    return tmp_path / "m.stilema", tmp_path / "tune.krn"


@pytest.mark.parametrize("name", ["a.musicxml", "a.XML", "a.mxl", "a.mid"])
def test_a_saved_setting_reads_back_the_same(tmp_path, name):
    result = stilema.harmonize(model(), tune("triple"), style="florid")
    result.save(tmp_path / name)
    assert notes(stilema.read(tmp_path / name, kind="score")[0]) == notes(result.score)


def test_the_page_shows_and_plays_each_style():
    melody = replace(tune("duple"), title="<i>Air</i>")
    results = stilema.harmonize_in_each_style(model(), melody)
    assert [result.style for result in results] == four_part_styles(model()) == ["florid", "plain"]
    page = results.html()
    assert "<i>" not in page
    played = [json.loads(found) for found in re.findall(r"data-notes='([^']*)'", page)]
    assert [len(each) for each in played] == [len(result.score) for result in results]
    assert all(f'id="{note[3]}"' in page for each in played for note in each)


def test_a_given_key_is_followed_in_the_melody_s_spelling():
    result = stilema.harmonize(model(), tune("duple"), style="florid", key="e minor")
    assert result.to_json()["chords"][-1]["bass"] == "E"
    sharp = replace(tune("triple"), pitch=tune("triple").pitch + 1)
    sharp = replace(sharp, spelling=sharp.spelling + 7)
    assert str(stilema.harmonize(model(), sharp, style="plain", key="Gb").key) == "F♯ major"


def test_styles_and_models_that_do_not_suit_are_explained():
    with pytest.raises(InputError, match="not learned from four-part settings; choose from florid"):
        stilema.harmonize(model(), tune("duple"), style="solo")
    with pytest.raises(InputError, match="not in four parts"):
        stilema.harmonize(model(("air", "solo")), tune("duple"), style="solo")
    with pytest.raises(InputError, match="learned from values, not styles"):
        stilema.harmonize_in_each_style(replace(model(), styles=[]), tune("duple"))
    with pytest.raises(InputError, match="no style 'x'"):
        stilema.harmonize(model(), tune("duple"), style="x")
    with pytest.raises(InputError, match="no music in minor for plain"):
        stilema.harmonize(model(), tune("minor"), style="plain")
    (only,) = stilema.harmonize_in_each_style(model(), tune("minor"))
    assert only.remarks == ["The model has no music in minor for plain."]


def test_the_command_lists_chords_or_writes_a_file(stilema_command, files, tmp_path):
    status, output, _ = stilema_command("harmonize", *files, "--style", "Plain", "--json")
    assert (status, json.loads(output)["key"]) == (0, "F major")
    assert "soprano" in stilema_command("harmonize", *files, "--style", "plain")[1]
    target = tmp_path / "a.mid"
    assert stilema_command("harmonize", *files, "--style", "plain", "-o", target)[:2] == (0, "")
    assert target.read_bytes().startswith(b"MThd")
    assert stilema_command("harmonize", *files, "-o", tmp_path / "each.html")[0] == 0
    assert "<td>stilema harmonize " in (tmp_path / "each.html").read_text(encoding="utf-8")
    assert "give --style" in stilema_command("harmonize", *files, "-o", target)[2]
    status, _, error = stilema_command("harmonize", *files, "--style", "plain", "-o", "a.pdf")
    assert status == 2
    assert ".musicxml" in error


@pytest.mark.parametrize("number", ["", "#1"])
def test_the_melody_s_own_file_is_never_overwritten(stilema_command, files, tmp_path, number):
    melody = tmp_path / "tune.musicxml"
    stilema.harmonize(*files, style="plain").save(melody)
    before = melody.read_bytes()
    roundabout = tmp_path / ".." / tmp_path.name / melody.name
    arguments = files[0], f"{melody}{number}", "--style", "florid", "-o", roundabout
    status, _, error = stilema_command("harmonize", *arguments)
    assert (status, melody.read_bytes()) == (2, before)
    assert "this run's own input" in error
