from pathlib import Path

import pytest

from stilema.corpus.work_names import works_by_name
from stilema.learn.folds import linked_groups


def grouped(names, *, movements=True):
    files = [Path("corpus/Haydn", f"{name}.krn") for name in names]
    works = works_by_name(files, "Haydn", movements=movements)
    links = [(work.members[0], member) for work in works for member in work.members]
    return linked_groups(len(files), links).tolist()


def test_most_of_a_style_is_no_work_for_lying_in_its_folder_or_being_numbered_takes():
    assert grouped(["Haydn/a", "Haydn/b", "Haydn/c", "stray"]) == [0, 1, 2, 3]
    assert grouped(["groove1", "groove2", "groove3", "stray"], movements=False) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "first, second, other",
    [
        ("sonata01-1", "sonata01-2", "sonata02-1"),
        ("sonata6-3a", "sonata6-3b", "sonata7-3a"),
        ("op18no1_mvt1", "Op18No1_Mvt2", "op18no2_mvt1"),
        ("op18-1-1", "op18-1-2", "op18-2-1"),
        ("k279 I", "k279 III", "k280 I"),
        ("Sonata No. 14 - 1. Adagio sostenuto", "Sonata No. 14 - 2. Allegretto", "Sonata No. 15"),
        ("Moonlight 1st movement", "Moonlight 2nd movement", "Tempest 1st movement"),
        ("Moonlight-1", "Moonlight-2", "Tempest-1"),
        ("Abc0802a-Missa_Una-Kyrie", "Abc0802b-Missa_Una-Gloria", "Abc0803a-Missa_Altera-Kyrie"),
        ("Missa Una - Kyrie", "Missa Una - Agnus Dei", "Missa Altera - Kyrie"),
        ("Kyrie, Missa Una", "Credo, Missa Una", "Kyrie, Missa Altera"),
        ("bwv535", "bwv535a", "bwv536"),
        ("Fugue in G minor", "Fugue in G minor (early version)", "Fugue in G major"),
        ("prelude01", "fugue01", "prelude02"),
        ("lark/opening", "lark/close", "rider/opening"),
        ("quartets/lark/a", "quartets/lark/b", "quartets/rider/a"),
        ("lark/mvt1/score", "lark/mvt2/score", "rider/mvt1/score"),
    ],
)
def test_movements_of_one_work_are_joined(first, second, other):
    assert grouped([first, second, other]) == [0, 0, 2]


@pytest.mark.parametrize(
    "names",
    [
        ["1", "2", "3"],
        ["chor001", "chor002", "chor003"],
        ["AP1832-001_SID026", "AP1832-002a_SID042", "AP1832-003_SID001"],
        ["sonata-1", "sonata-2", "quartet 1"],
        ["haydn-1", "haydn-2", "other"],
        ["Haydn - Adagio", "Haydn - Presto", "other"],
        ["op18no1", "op18no2", "op18no3"],
        ["op7 fugue 1", "op7 fugue 2", "op7 fuga 3"],
        ["fugue", "fugue 2", "fugue 3", "fugue 22"],
        ["toccata", "toccata d", "toccata 12"],
        ["reel-1", "reel-2", "reel-23", "jig"],
        ["kern/lark", "kern/rider", "kern/joke"],
        ["lark/score", "rider/score", "joke/score"],
    ],
)
def test_numbered_works_stay_apart(names):
    assert grouped(names) == list(range(len(names)))


def test_a_style_s_only_work_is_one_group_but_its_numbered_takes_are_not():
    assert grouped(["lark/1", "lark/2"]) == grouped(["op1-1", "op1-2"]) == [0, 0]
    assert grouped(["day1-1", "day1-2"], movements=False) == [0, 1]


def test_the_acts_of_an_opera_are_one_work_and_a_large_folder_is_none():
    assert grouped(["x/act1/a", "x/act1/b", "x/act2/a", "x/act2/b", "y"]) == [0, 0, 0, 0, 4]
    assert len(set(grouped([*(f"dances/d{number}" for number in range(99)), "y"]))) == 100
