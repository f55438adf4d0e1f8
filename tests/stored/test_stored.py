"""Models and takes of each released format, with the answers that they must keep giving.

Never remake these files. A new format version gets a new folder beside the old ones.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import stilema
from stilema.models.kinds import KINDS
from stilema.models.model_file import FORMAT_VERSION
from stilema.session.retraining import learn
from stilema.theory.weights import WEIGHTS_FILE, WEIGHTS_VARIABLE

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("version-*/*.stilema"))


def test_every_method_is_stored_in_the_current_format():
    stored = {path.stem for path in MODELS if path.parent.name == f"version-{FORMAT_VERSION}"}
    assert stored >= {f"{kind.name}-{name}" for kind in KINDS.values() for name in kind.methods}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_keeps_its_probabilities(path):
    """Its verdicts come from today's rule."""
    for answer in json.loads((path.parent / "answers.json").read_text())[path.stem]:
        (found,) = stilema.classify(path, path.parent / answer["file"])
        assert found.trained_as == answer["trained_as"]
        assert found.probabilities == pytest.approx(answer["probabilities"], rel=1e-3)
        assert found.estimates == {
            name: pytest.approx(numbers, abs=1e-2)
            for name, numbers in answer.get("estimates", {}).items()
        }
        if expected := answer.get("moment_logits"):
            method, classifier = stilema.load_model(path).classifier.moments
            features = method.prepare(stilema.read(path.parent / answer["file"])[0]).features
            logits = classifier.judge_windows(features).logits
            assert logits.mean(axis=0) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_explains_and_one_of_takes_gives_cues(path):
    answer = json.loads((path.parent / "answers.json").read_text())[path.stem][0]
    model, file = stilema.load_model(path), path.parent / answer["file"]
    explained = stilema.explain(model, file).to_json()
    assert list(explained["pulls"]) == model.value_names
    assert not model.styles or explained["sections"]
    if KINDS[model.kind].is_played:
        decisions = []
        stilema.listen(model, decisions.append, replay=file, fast=True)
        # How a knob glides is today's rule too.
        for name, (low, high) in model.value_ranges.items():
            mean = np.mean([decision.values[name] for decision in decisions])
            assert mean == pytest.approx(answer["knobs"][name], abs=(high - low) / 20)
        if not model.styles:
            return
        cues = {decision.style for decision in decisions} - {None}
        assert bool(cues) != model.to_json()["at_chance"]
        # The paper's methods need a whole window, and these files are hardly longer.
        if model.method_name == "ensemble":
            assert max(answer["probabilities"], key=answer["probabilities"].get) in cues


@pytest.mark.parametrize(
    ("folder", "model", "file", "expected"),
    [
        pytest.param(path.parent, model, file, sums, id=f"{path.parent.name}-{Path(file).name}")
        for path in sorted(HERE.glob("version-*/features.json"))
        for model, files in json.loads(path.read_text()).items()
        for file, sums in files.items()
    ],
)
def test_each_family_of_stored_features_keeps_its_values(folder, model, file, expected):
    """The stored models learned from a wind player, so they would miss drums and pedals."""
    method = stilema.load_model(folder / f"{model}.stilema").method
    features = method.prepare(stilema.read(folder / file)[0]).features.astype(float)
    family = np.array([name.rpartition(" ")[0] for name in method.feature_names])
    blocks = {name: features[:, family == name].ravel() for name in family.tolist()}
    sums = {name: block @ np.cos(np.arange(len(block))) for name, block in blocks.items()}
    assert sums == pytest.approx(expected, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("kind", ["performance", "recording"])
def test_a_stored_model_can_be_taught_more(kind, tmp_path):
    model = stilema.load_model(HERE / f"version-3/{kind}-ensemble.stilema")
    answer = json.loads((HERE / "version-3/answers.json").read_text())[f"{kind}-ensemble"][0]
    take = Path(shutil.copy(HERE / "version-3" / answer["file"], tmp_path))
    stilema.TakeFolder(tmp_path).add(take, "new")
    (trained,) = learn(tmp_path, model)
    assert stilema.load_model(trained.path).piece_counts == model.piece_counts | {"new": 1}


def test_a_model_is_refused_under_other_theory_networks(tmp_path, monkeypatch):
    (other := tmp_path / "other").write_bytes(WEIGHTS_FILE.read_bytes() + b" ")
    monkeypatch.setenv(WEIGHTS_VARIABLE, str(other))
    with pytest.raises(stilema.InputError, match="other chord and key networks"):
        stilema.load_model(HERE / "version-1/committee.stilema")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_can_be_saved_again(path, tmp_path):
    stilema.load_model(path).save(tmp_path / "again")
    file = (
        path.parent / json.loads((path.parent / "answers.json").read_text())[path.stem][0]["file"]
    )
    assert stilema.classify(tmp_path / "again", file) == stilema.classify(path, file)


@pytest.mark.parametrize("takes", sorted(HERE.glob("version-*/takes")), ids=lambda p: p.parent.name)
def test_stored_takes_open_whole_even_without_their_manifest(takes, tmp_path):
    expected = json.loads((takes.parent / "answers.json").read_text())["takes"]

    def contents(folder):
        pieces = stilema.load_corpus(folder).pieces
        return sorted([p.entry.style, len(p.music), list(p.music.kept_seconds)] for p in pieces)

    assert contents(takes) == expected
    assert stilema.load_corpus(takes).labels.ratings.tolist().count([1, 0.25]) == 1
    shutil.copytree(takes, tmp_path / "takes", ignore=shutil.ignore_patterns("*.csv"))
    stilema.TakeFolder(tmp_path / "takes").prepare()
    assert contents(tmp_path / "takes") == expected


def test_stored_takes_of_a_sensor_keep_their_values_even_without_their_manifest(tmp_path):
    expected = json.loads((HERE / "version-4/answers.json").read_text())["stream-takes"]
    takes = HERE / "version-4/stream-takes"
    shutil.copytree(takes, tmp_path / "takes", ignore=shutil.ignore_patterns("manifest.csv"))
    stilema.TakeFolder(tmp_path / "takes").prepare()
    for folder in (takes, tmp_path / "takes"):
        found = [[p.entry.values, len(p.music)] for p in stilema.load_corpus(folder).pieces]
        assert sorted(found, key=lambda take: take[0]["tilt"]) == sorted(
            expected, key=lambda take: take[0]["tilt"]
        )
