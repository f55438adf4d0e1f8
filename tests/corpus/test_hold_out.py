import pytest
from made_up_chorales import write_corpus

import stilema
from stilema.corpus.hold_out import column_values, hold_out_splits


def listed(folder, cells):
    """Six pieces each of two styles, with ``cells(style, number)`` as their group and edition."""
    write_corpus(folder, ("plain", "walking"), pieces=6)
    rows = [f"{s}/{n}.krn,{s},{cells(s, n)}" for s in ("plain", "walking") for n in range(6)]
    (folder / "list.csv").write_text("\n".join(["path,style,group,Edition", *rows]))
    return stilema.load_corpus(folder / "list.csv")


def test_each_value_is_judged_by_the_others(tmp_path):
    corpus = listed(tmp_path, lambda style, n: f"{style}{n},{'Old' if n < 2 else 'new'}")
    found = stilema.evaluate(corpus, hold_out="edition").to_json()
    assert [(row["value"], row["pieces"]) for row in found["held_out"]] == [("new", 8), ("old", 4)]
    assert len(found["predictions"]) == 12


def test_neither_a_value_nor_a_group_is_on_both_sides(tmp_path):
    corpus = listed(tmp_path, lambda style, n: f"{style}{n // 2},{n % 2}")
    values, group = column_values(corpus, "edition"), corpus.labels.group
    splits = list(hold_out_splits(corpus.labels, values, seed=0))
    assert sorted(row for _, test in splits for row in test) == list(range(12))
    for training, test in splits:
        assert set(values[training]).isdisjoint(values[test])
        assert set(group[training]).isdisjoint(group[test])


def test_a_column_that_coincides_with_the_styles_or_is_absent_is_named(tmp_path):
    corpus = listed(tmp_path, lambda style, n: f"{style}{n},{style}")
    with pytest.raises(stilema.InputError, match="cannot be told from their edition"):
        stilema.evaluate(corpus, hold_out="edition")
    with pytest.raises(stilema.InputError, match="choose from group, edition"):
        stilema.evaluate(corpus, hold_out="genre")
