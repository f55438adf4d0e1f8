from collections import Counter

import pytest
from studio.tunes import LEAPS, STEPS, write_styles, write_tunes

import stilema
from stilema.workspace import tasks


def test_a_model_comes_only_with_its_test_and_no_step_is_done_twice(tmp_path):
    steps = Counter()
    with stilema.watching(lambda step, done, _: steps.update([step] if done == 0 else [])):
        (made,) = tasks.learn(write_styles(tmp_path, count=3))
    assert sum(map(sum, made["evaluation"]["confusion"])) == 6
    assert "Cross-validating" in steps and set(steps.values()) == {1}


def test_a_collection_of_values_alone_is_learned_and_its_model_can_judge(tmp_path):
    for name, moves in (("early", STEPS), ("late", LEAPS)):
        write_tunes(tmp_path / name, moves, count=4)
    rows = [
        f"{name}/{n}.krn,{year},{name}{n}"
        for name, year in (("early", 1500), ("late", 1600))
        for n in range(4)
    ]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,value_year,group", *rows]))
    (made,) = tasks.learn(tmp_path)
    assert made["evaluation"]["values"]["year"]["mean_absolute_error"] == pytest.approx(0, abs=30)
    (model := tmp_path / "years.stilema").write_bytes(made["model"])
    (facts,) = tasks.describe_model(model)
    assert (facts["values"], facts["harmonizes"]) == (["year"], False)
