import csv
import re
from dataclasses import replace

import pytest
from made_up_chorales import chorale, corpus, model, write_corpus

import stilema
from stilema.corpus.pieces import Piece


def test_audit_finds_a_wrong_label_a_copy_and_an_edition():
    made = corpus(("plain", "walking"))
    pieces = [
        p._replace(music=replace(p.music, encoder="Quill")) if p.entry.style == "walking" else p
        for p in made.pieces
    ]
    plain = pieces[0].entry
    pieces += [
        Piece("stray", chorale("walking", seed=60), plain),
        Piece("copy", pieces[1].music.transposed(2), plain),
        Piece("lonely", chorale("deceptive", seed=61), replace(plain, style="rare")),
    ]
    found = stilema.audit(replace(made, pieces=pieces))
    first = found.to_json()[0]
    assert (first["file"], first["style"], first["suggested"]) == ("stray", "plain", "walking")
    assert ("plain1", "plain", "copy", "plain") in found.duplicates
    assert any("rare has too few pieces" in warning for warning in found.warnings)
    assert any("walking coincides with one encoder (Quill)" in w for w in found.warnings)
    assert "stray" in found.html()


def test_compare_finds_the_planted_habits():
    found = stilema.compare(corpus(pieces=25))
    walking = next(r for r in found.rules if r["style"] == "walking" and r["favours"])
    assert walking["significant"]
    assert walking["per_1000_notes"]["walking"] > 5 * walking["per_1000_notes"]["plain"]
    deceptive = found.habits[3]
    assert deceptive["share"]["deceptive"] > 0.2 > deceptive["share"]["plain"]
    assert deceptive["p_value"]["deceptive"] < 0.05
    assert found.html().count("<figcaption>") == len(found.rules)


def test_features_have_names_and_never_replace_the_manifest(tmp_path):
    write_corpus(tmp_path, ("plain", "walking"), pieces=2)
    manifest = tmp_path / "list.csv"
    manifest.write_text(
        "path,style\nplain/0.krn,=plain\nplain/1.krn,=plain\nwalking/0.krn,walking\n"
    )
    table = stilema.features(manifest)
    with pytest.raises(stilema.InputError, match="a file of that name exists"):
        table.save(manifest)
    table.save(tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["style"] for row in rows] == ["'=plain", "'=plain", "walking"]
    assert [float(row["notes"]) for row in rows] == [140, 140, 165]
    # Of the 35 chords in 140 notes, all but the ten around a phrase end are as long as the last.
    even = "chord.parts.company.pace:3_3_x1/3_3_x1"
    assert float(rows[0][even]) == pytest.approx(1000 * 21 / 140)


def test_habits_are_a_table_with_their_definitions_beside_it(tmp_path):
    table = stilema.features(corpus(("plain", "walking"), pieces=2), habits=True)
    table.save(tmp_path / "habits.csv")
    rows, defined = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in table.save(tmp_path / "habits.csv")
    )
    assert [float(row["cambiatas"]) > 0 for row in rows] == [0, 0, 1, 1]
    assert [row["column"] for row in defined if row["definition"]] == list(rows[0])[3:]


def test_a_profile_sets_the_piece_among_each_style_s_works():
    found = stilema.explain(model(), chorale("walking", seed=90))
    row = next(r for r in found.to_json()["profile"] if r["habit"] == "cambiatas")
    own, other = row["styles"]["walking"], row["styles"]["plain"]
    assert other["high"] <= own["low"] < own["mean"] < own["high"]
    assert 0 < own["share_below"] < other["share_below"] == 1
    (chart,) = re.findall(r'<figure aria-label="cambiatas.*?</figure>', found.html(), re.S)
    assert chart.count("<circle") == len(model().classifier.usage.style_of)
