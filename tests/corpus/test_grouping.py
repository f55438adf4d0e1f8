import json
import random

import pytest
from made_up_chorales import write_corpus

import stilema

SCALE = [*"CDEFGAB", *"cdefgab"]


def tune(seed, notes=60, keys=SCALE):
    chance = random.Random(seed)
    return [f"4{chance.choice(keys)}" for _ in range(notes)]


def write(path, *voices):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [["**kern"] * len(voices), *zip(*voices, strict=True), ["*-"] * len(voices)]
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def names_by_group(corpus):
    return [len(group.rows) for group in stilema.load_corpus(corpus).groups]


@pytest.mark.parametrize("name", ["{style}/work{work}/{part}.krn", "{style}/op{work}-{part}.krn"])
def test_styles_that_differ_only_by_work_are_found_to_be_at_chance(tmp_path, name):
    for style in "ab":
        for work in range(1, 9):
            keys = random.Random(f"{style}{work}").sample(SCALE, 4)
            for part in (1, 2, 3):
                path = tmp_path / name.format(style=style, work=work, part=part)
                write(path, tune(path.relative_to(tmp_path).as_posix(), keys=keys))
    assert names_by_group(tmp_path) == [3] * 16
    assert stilema.evaluate(tmp_path).balanced_accuracy < 0.75


def test_a_shared_passage_or_tune_joins_pieces_of_one_style(tmp_path):
    write(tmp_path / "a/north.krn", tune(1, 30) + tune(2, 90))
    write(tmp_path / "a/south.krn", tune(3, 90) + tune(1, 30))
    write(tmp_path / "a/west.krn", tune(4))
    write(tmp_path / "b/hymn.krn", tune(5), tune(6))
    write(tmp_path / "b/reset.krn", tune(7), tune(6))
    write(tmp_path / "b/west.krn", tune(8), tune(9))
    assert names_by_group(tmp_path) == [2, 1, 2, 1]


def test_groups_are_shown_and_corrected_in_the_folder(tmp_path, stilema_command):
    for number, name in enumerate(["a/op1-1", "a/op1-2", "a/x", "a/y", "b/x", "b/y", "b/z"]):
        write(tmp_path / f"{name}.krn", tune(number))
    assert "a: op 1" in stilema_command("evaluate", tmp_path)[1]
    listed = json.loads(stilema_command("groups", tmp_path, "--json")[1])
    assert [(row["group"], row["reasons"]) for row in listed[:2]] == [("a: op 1", ["names"])] * 2

    corrections = tmp_path / "groups.csv"
    assert stilema_command("groups", tmp_path, "-o", corrections)[0] == 0
    text = corrections.read_text().replace("a: op 1", "alone", 1).replace("b: y.krn", "B: X.krn")
    corrections.write_text(text)
    write(tmp_path / "b/zz.krn", tune(9))
    assert names_by_group(tmp_path) == [1, 1, 1, 1, 2, 1, 1]
    assert names_by_group(corrections) == [1, 1, 1, 1, 2, 1]
    assert stilema_command("groups", tmp_path, "-o", corrections)[0] == 2
    assert corrections.read_text() == text


def test_an_audit_judges_by_the_manifest_s_folds(tmp_path):
    write_corpus(tmp_path, ("plain", "walking"), pieces=6)
    rows = [f"{s}/{n}.krn,{s},{s}{n},{n // 3}" for s in ("plain", "walking") for n in range(6)]
    (manifest := tmp_path / "list.csv").write_text("\n".join(["path,style,group,fold", *rows]))
    evaluated = stilema.evaluate(manifest).to_json()["predictions"]
    audited = {suspect.file: suspect.probabilities for suspect in stilema.audit(manifest).suspects}
    assert audited == {row["file"]: row["probabilities"] for row in evaluated}


@pytest.mark.parametrize("typed", ["bach,j. s., plain", '"Bach, J. S.",plain'])
def test_a_style_with_a_comma_can_be_selected(tmp_path, stilema_command, typed):
    write_corpus(tmp_path, pieces=2)
    (tmp_path / "walking").rename(tmp_path / "Bach, J. S.")
    model = tmp_path / "all.stilema"
    stilema.train(tmp_path).save(model)
    assert stilema.load_corpus(tmp_path, styles=typed).styles == ["Bach, J. S.", "plain"]
    _, printed, _ = stilema_command(
        "classify", model, tmp_path / "plain/0.krn", "--styles", typed, "--json"
    )
    assert list(json.loads(printed)[0]["probabilities"]) == ["Bach, J. S.", "plain"]
