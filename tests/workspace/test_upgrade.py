"""Workspaces as earlier releases left them.

``released.tar.xz`` was made in the studio of the release that had a bin for takes and another for
scores. In it, each model's file holds only that model's SHA-256.
"""

import hashlib
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from studio.tunes import LEAPS, STEPS, write_styles, write_tunes

import stilema
from stilema.workspace.store import Store

STORED = Path(__file__).parents[1] / "stored/version-1"


@pytest.fixture
def released(workspace, library, monkeypatch):
    """A collection of version 0.3 that was trained twice, and audited."""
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
    own = [m["name"] for m in opened["models"] if m["origin"] != "built in"]
    assert own == ["corpora/tunes", "tunes.stilema"]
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


def test_what_was_deleted_is_listed_and_restored(workspace):
    write_styles(workspace.deleted / "20260101-120000-ab12/corpora/tunes", count=2)
    (workspace.deleted / "20260101-120001-cd34/corpora/restored already").mkdir(parents=True)
    store = Store(workspace, lambda _: None)
    (item,) = store.deleted()
    assert (item["kind"], item["name"]) == ("collection", "tunes")
    store.restore(item["ticket"])
    assert len(list(workspace.corpora.glob("tunes/*/*.krn"))) == 4


@pytest.fixture
def upgraded(workspace):
    with tarfile.open(Path(__file__).with_name("released.tar.xz")) as archive:
        archive.extractall(workspace.root, filter="data")
    return Store(workspace, lambda _: None)


def test_the_model_that_was_chosen_stays_current_whatever_is_restored(workspace, upgraded):
    chosen = (workspace.models / "airs.stilema").read_bytes()
    before = upgraded.collection("corpora/airs").to_json()
    assert (before["model"]["changes"], before["model"]["without"]) == ([], None)
    (binned,) = (item for item in upgraded.deleted() if item["kind"] == "model")
    assert binned["model"]["pieces"] == {"leaps": 4, "steps": 4}
    upgraded.restore(binned["ticket"])
    after = upgraded.collection("corpora/airs").to_json()
    assert sorted(m["trained_at"] for m in after["history"]) == [
        binned["model"]["trained_at"],
        before["history"][0]["trained_at"],
    ]
    files = [workspace.root / after["model"]["file"], *workspace.models.iterdir()]
    assert [file.read_bytes() for file in files] == [chosen, chosen]
    assert after["model"]["evaluation"] == before["model"]["evaluation"] is not None


def test_both_bins_become_one_and_the_takes_model_is_not_stale(upgraded):
    assert upgraded.collection("takes/Flute").standing()["changes"] == []
    items = upgraded.deleted()
    assert sorted((i["kind"], i["name"], *i["place"]) for i in items if i["kind"] != "model") == [
        ("piece", "0.krn", "airs", "walks"),
        ("piece", "3.krn", "airs", "steps"),
        ("piece", "simulated-0-002.mid", "Flute", "frantic"),
        ("style", "frantic", "Flute"),
        ("style", "walks", "airs"),
    ]
    for item in items:
        upgraded.restore(item["ticket"])
    airs, flute = (upgraded.collection(name) for name in ("corpora/airs", "takes/Flute"))
    assert (airs.standing()["changes"], flute.standing()["changes"]) == (
        ["3 files added"],
        ["2 files added"],
    )
    assert {"frantic": 0.5} in [entry.ratings for entry in flute.entries]
    assert upgraded.deleted() == []
