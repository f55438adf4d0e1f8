"""Every ``-o`` against every kind of file that it might hit."""

import shutil
from pathlib import Path

import pytest
from made_up_chorales import chorale, write_corpus

import stilema
from stilema.formats.musicxml.writer import write_musicxml

STORED = Path(__file__).parents[1] / "stored/version-1"
OWN_TABLE = "file,style,group,notes\na.krn,plain,x,3\n"


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    scores = write_corpus(tmp_path_factory.mktemp("scores"), ("plain", "walking"), pieces=2)
    harmonize = ["harmonize", "chorales", scores / "plain/0.krn", "--style", "bach"]
    return {
        "train": ["train", scores],
        "train on takes": ["train", STORED / "takes", "--method", "bayes"],
        "features": ["features", scores],
        "evaluate": ["evaluate", scores],
        "harmonize": harmonize,
    }


@pytest.mark.parametrize(
    "command, name",
    [
        ("train", "m.stilema"),
        ("train on takes", "m.stilema"),
        ("features", "table.csv"),
        ("evaluate", "page.html"),
        *(("harmonize", f"setting.{kind}") for kind in ("musicxml", "mxl", "mid", "html")),
    ],
)
def test_an_earlier_output_is_replaced(commands, stilema_command, tmp_path, command, name):
    (output := tmp_path / name).touch()
    assert stilema_command(*commands[command], "-o", output)[0] == 0
    earlier = output.stat().st_ino
    assert stilema_command(*commands[command], "-o", output)[0] == 0
    assert output.stat().st_ino != earlier


@pytest.mark.parametrize(
    "command, name, source",
    [
        ("train", "m.stilema", STORED / "bayes.stilema"),
        ("train on takes", "m.stilema", STORED / "committee.stilema"),
        ("train", "thesis.docx", b"PK my thesis"),
        ("features", "manifest.csv", STORED / "takes/manifest.csv"),
        ("features", "mine.csv", OWN_TABLE.encode()),
        ("evaluate", "index.html", b"<html>My page, not Made with stilema.</html>"),
        ("harmonize", "take.mid", next(STORED.glob("takes/*/*.mid"))),
        ("harmonize", "other.mxl", b"PK"),
        ("harmonize", "other.xml", write_musicxml(chorale("plain")).replace(b"stilema", b"Mine")),
    ],
)
def test_any_other_file_is_left_whole(commands, stilema_command, tmp_path, command, name, source):
    content = source.read_bytes() if isinstance(source, Path) else source
    (output := tmp_path / name).write_bytes(content)
    status, _, complaint = stilema_command(*commands[command], "-o", output)
    assert (status, output.read_bytes()) == (2, content)
    assert f"{name}: a file of that name exists" in complaint


def test_python_is_held_to_the_same_rule_and_follows_links(tmp_path):
    target = shutil.copy(STORED / "bayes.stilema", tmp_path / "playing.stilema")
    (link := tmp_path / "current").symlink_to(target)
    with pytest.raises(stilema.InputError, match="only a model of scores"):
        stilema.load_model("chorales").save(link)
    with pytest.raises(stilema.InputError, match="a folder or a device"):
        stilema.load_model("drums").save(tmp_path)
    stilema.load_model("drums").save(link)
    assert link.is_symlink() and "funk" in stilema.load_model(target).styles
