import json
import random

import pytest
from made_up_chorales import chorale, write_corpus

import stilema
from stilema.music.shared_material import version_pairs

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


def in_key(seed, semitones):
    """A long made-up melody in the major key on this note, on which it ends."""
    scale = [60 + semitones + step for step in (0, 2, 4, 5, 7, 9, 11)]
    return [*random.Random(seed).choices(scale, k=400), scale[0]]


def kern(keys, value=4):
    names = ["c", "c#", "d", "d#", "e", "f", "f#", "g", "g#", "a", "a#", "b"]
    return [f"{value}{names[k % 12][0] * (k // 12 - 5)}{names[k % 12]}" for k in keys]


@pytest.mark.parametrize(
    ("name", "tonics", "sizes"),
    [
        ("op7-{}", (0, 2, 7, 9), [1, 1, 1, 1]),
        ("op7-{}", (0, 2, 2, 9), [1, 2, 1]),
        ("op7-{}", (0, 5, 7, 0), [4]),
        ("op7-{}", (0, 0, 0, 9), [4]),
        ("op7-{}", (0, 5), [2]),
        ("op7 mvt{}", (0, 2, 7, 9), [4]),
        ("bwv227.{}", (0, 2, 7, 9), [4]),
        ("op7 fugue {}", (0, 2, 7, 0), [1, 1, 1, 1]),
        ("organ/Fuga {}", (0, 2, 7, 0), [1, 1, 1, 1]),
        ("fugues/{}", (0, 2, 7, 9), [1, 1, 1, 1]),
        ("lark/{}", (0, 2, 7, 9), [4]),
    ],
)
def test_like_names_are_one_work_unless_the_music_disagrees(tmp_path, name, tonics, sizes):
    for number, tonic in enumerate(tonics, start=1):
        write(tmp_path / f"a/{name.format(number)}.krn", kern(in_key(number, tonic)))
    write(tmp_path / "a/zither.krn", tune(0))
    assert sorted(names_by_group(tmp_path)) == sorted([*sizes, 1])


def test_a_version_is_known_by_its_lines_or_its_subject_under_any_name(tmp_path):
    upper, lower, subject = in_key(1, 12), in_key(2, 0), in_key(3, 0)[:20]
    write(tmp_path / "a/east.krn", kern(upper), kern(lower))
    # The voices are exchanged, the values halved, and every twentieth note is another.
    varied = [key + 14 + (place % 20 == 0) for place, key in enumerate(lower)]
    write(tmp_path / "a/early.krn", kern(varied, 8), kern(in_key(4, 2), 8))
    write(tmp_path / "a/north.krn", kern(subject + in_key(5, 0)))
    write(tmp_path / "a/nought.krn", kern([key + 5 for key in subject] + in_key(6, 5)))
    write(tmp_path / "a/south.krn", kern(in_key(7, 0)))
    assert names_by_group(tmp_path) == [2, 2, 1]


def test_settings_of_a_tune_are_one_group_despite_passing_notes(tmp_path):
    plain = in_key(1, 0)[:32]
    adorned = [k + 3 for n, key in enumerate(plain) for k in [key, key + 1][: 1 + (n % 6 == 1)]]
    for name, keys in {"east": plain, "north": adorned, "south": in_key(2, 0)[:32]}.items():
        write(tmp_path / f"a/{name}.krn", kern(keys))
    assert names_by_group(tmp_path) == [2, 1]


def test_a_formulaic_style_is_not_one_work():
    assert version_pairs([chorale("walking", seed=seed, phrases=20) for seed in range(12)]) == []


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
