"""Workspaces as version 0.3 left them."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
from studio.tunes import LEAPS, STEPS, write_styles, write_tunes

import stilema

STORED = Path(__file__).parents[2] / "stored/version-1"


@pytest.fixture
def released(workspace, library, monkeypatch):
    """A collection that was trained twice, and audited."""
    models = [next(STORED.glob(f"*{method}*.stilema")) for method in ("harmonet", "committee")]
    styles = stilema.load_model(models[1]).styles
    folder, entries = workspace.corpora / "tunes", []
    for style, moves in zip(styles, (STEPS, LEAPS, STEPS), strict=False):
        path = write_tunes(folder / style, moves, count=1) / "0.krn"
        os.utime(path, (1, 1))
        fields = f"style={style!r}, group='', fold='', ratings={{}}, kept_seconds=None"
        entries.append(f"Entry(path={path!r}, {fields})")
    for seconds, (model, name) in enumerate(zip(models, ("tunes", "tunes (2)"), strict=True), 2):
        os.utime(shutil.copy(model, workspace.models / f"{name}.stilema"), (seconds, seconds))
    digest = hashlib.sha256(json.dumps(sorted(entries)).encode()).hexdigest()
    memo = {
        "model": "tunes (2).stilema",
        "trained_on": digest,
        "evaluation": {"styles": styles, "balanced_accuracy": 0.75, "skipped": []},
        "audit": {"page": workspace.keep_page("tunes audit", "<p>"), "of": digest},
    }
    (folder / ".studio.json").write_text(json.dumps(memo))
    # In this process, which is quicker.
    monkeypatch.setattr(library.judges, "_check", lambda task, source: next(task(source)))
    return folder


def test_a_collection_keeps_its_model_its_test_and_its_pages(workspace, library, released):
    before = {path: path.read_bytes() for path in workspace.models.iterdir()}
    opened = library.to_json()
    (collection,) = opened["collections"]
    model, (earlier,) = collection["model"], collection["history"]
    held = [(workspace.root / each["file"]).read_bytes() for each in (earlier, model)]
    assert held == [before[workspace.models / f"{n}.stilema"] for n in ("tunes", "tunes (2)")]
    assert (model["changes"], model["evaluation"]["balanced_accuracy"]) == ([], 0.75)
    assert collection["pages"]["audit"]["page"] == "tunes audit.html"
    assert [m["name"] for m in opened["models"] if m["origin"] != "built in"] == ["corpora/tunes"]
    assert {path: path.read_bytes() for path in workspace.models.iterdir()} == before
    assert library.to_json() == opened


def test_a_file_newer_than_the_model_leaves_its_standing_unknown(library, released):
    next(released.rglob("*.krn")).touch()
    assert library.to_json()["collections"][0]["model"]["changes"] is None


def test_a_model_of_other_styles_is_not_taken_for_the_collections(library, released):
    memo = json.loads((released / ".studio.json").read_text())
    memo["evaluation"]["styles"] = ["Josquin", "La Rue"]
    (released / ".studio.json").write_text(json.dumps(memo))
    opened = library.to_json()
    assert opened["collections"][0]["model"] is None
    assert [model["origin"] for model in opened["models"]].count("file") == 2


def test_what_was_deleted_is_listed_and_restored(workspace, library):
    write_styles(workspace.deleted / "20260101-120000-ab12/corpora/tunes", count=2)
    (workspace.deleted / "20260101-120001-cd34/corpora/restored already").mkdir(parents=True)
    (item,) = library.bin.to_json()["items"]
    assert (item["kind"], item["name"]) == ("collection", "tunes")
    library.restore(item["ticket"])
    assert len(list(workspace.corpora.glob("tunes/*/*.krn"))) == 4
