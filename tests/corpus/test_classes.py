from concurrent.futures import ThreadPoolExecutor

import pytest
from stage_rig import write_midi

import stilema
from stilema.corpus.classes import Classes, class_numbers_of
from stilema.playing.simulation import improvise_in_turn
from stilema.session.classes import FolderClasses


def test_classes_count_from_one_and_survive_a_new_model():
    classes = Classes({}).admit(["jazz", "rock"])
    assert classes.style(5) == "class 5"
    classes.admit(["blues", "class 5", "Rock"])
    styles = (None, "jazz", "rock", "blues", "class 5")
    assert [classes.number(style) for style in styles] == [0, 1, 2, 3, 5]


def test_numbered_styles_keep_their_numbers_in_a_new_run():
    classes = Classes({"rock": 4}).admit(["calm", "class 0", "class 1", "class 10", "rock"])
    assert classes.number("class 0") == 0
    assert [classes.number(s) for s in ("calm", "class 1", "class 10", "rock")] == [2, 1, 10, 4]


def test_a_new_style_renumbers_nothing_in_a_model_of_another_name(tmp_path):
    solo = write_midi(tmp_path / "a.mid", improvise_in_turn(["frantic", "lyrical"], 15, seed=1))
    for styles in (["wild", "calm"], ["angry"]):
        stilema.record(tmp_path / "takes", styles=styles, rounds=1, replay=solo, fast=True)
    stilema.train(tmp_path / "takes", method="linear").save(tmp_path / "new.stilema")
    numbers = stilema.Listener(tmp_path / "new.stilema").classes.numbers
    assert numbers == {"calm": 1, "wild": 2, "angry": 3}


def test_a_number_that_the_folder_gave_away_is_told_and_displaces_no_other(tmp_path, caplog):
    ours, theirs = (FolderClasses(stilema.TakeFolder(tmp_path)) for _ in range(2))
    ours.admit(["frantic", "lyrical"])
    theirs.claim(["calm"])
    ours.claim()
    assert class_numbers_of(tmp_path) == ours.numbers == {"calm": 1, "lyrical": 2, "frantic": 3}
    assert caplog.messages == [f"{tmp_path}: 'frantic' is now class 3, not 1"]


def test_recorders_that_start_together_give_no_number_twice(tmp_path):
    recorders = {style: FolderClasses(stilema.TakeFolder(tmp_path)) for style in "abcdef"}
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda style: recorders[style].claim([style]), recorders))
    stored = class_numbers_of(tmp_path)
    assert stored == {style: classes.number(style) for style, classes in recorders.items()}
    assert sorted(stored.values()) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("takes", [0, 1, 2])
def test_a_run_that_is_cut_short_leaves_its_styles_to_the_next(tmp_path, takes):
    solo = write_midi(tmp_path / "a.mid", improvise_in_turn(["frantic"] * 3, 15, seed=1))
    folder, options = tmp_path / "takes", {"rounds": 1, "replay": solo, "fast": True}

    def fail(prompt):
        if prompt.number > takes:
            raise SystemError

    with pytest.raises(SystemError):
        stilema.record(folder, styles=["wild", "calm", "odd"], on_prompt=fail, **options)
    assert list(stilema.record(folder, **options).totals) == ["calm", "odd", "wild"]
    assert class_numbers_of(folder) == {"calm": 1, "odd": 2, "wild": 3}
    for row in stilema.TakeFolder(folder).rows():
        if row["style"] == "odd":
            stilema.TakeFolder(folder).delete(row["path"])
    assert list(stilema.record(folder, **options).totals) == ["calm", "wild"]


@pytest.mark.parametrize("text", ["", "[1]", '{"calm": "1"}', '{"calm": -1}'])
def test_a_spoiled_list_of_numbers_is_refused_rather_than_renumbered(tmp_path, text):
    (tmp_path / "classes.json").write_text(text)
    with pytest.raises(stilema.InputError, match=r"classes\.json.*write them"):
        class_numbers_of(tmp_path)
