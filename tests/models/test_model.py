import json
import os

import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_chorales import chorale, corpus, model

import stilema
from stilema.models.model import BUILT_IN_FOLDER, built_in_names


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tiny.stilema"
    stilema.train(corpus(("plain", "walking"), pieces=2), method="harmonet").save(path)
    return path


@pytest.mark.parametrize("method", ["committee", "harmonet"])
def test_a_saved_model_gives_the_very_same_answers(method, tmp_path):
    model(method).save(tmp_path / "model")
    score = chorale("deceptive", seed=70)
    before, after = (
        stilema.explain(m, score).to_json() for m in (model(method), tmp_path / "model")
    )
    assert before == after


def test_the_same_seed_gives_the_same_file(tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        stilema.train(corpus(pieces=3), seed=seed).save(tmp_path / name)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_a_failed_save_leaves_the_old_model_whole(saved, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(stilema.InputError, match="the disk is full"):
        model().save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_later_format_is_refused_by_name(tmp_path):
    header = {"stilema": json.dumps({"format_version": 99})}
    safetensors.numpy.save_file({}, tmp_path / "later", metadata=header)
    with pytest.raises(stilema.InputError, match="later stilema"):
        stilema.load_model(tmp_path / "later")


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    place=st.integers(0, 6000) | st.integers(0, 10**6), flip=st.integers(1, 255), cut=st.booleans()
)
def test_a_damaged_model_is_refused_or_unharmed(saved, tmp_path_factory, place, flip, cut):
    content = bytearray(saved.read_bytes())
    place %= len(content)
    content[place] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:place] if cut else content)
    try:
        loaded = stilema.load_model(path)
    except stilema.InputError as error:
        assert str(path) in str(error)
    else:
        score = chorale("plain", seed=9)
        assert stilema.classify(loaded, score) == stilema.classify(saved, score)


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_models_are_small_and_give_credit(name):
    assert (BUILT_IN_FOLDER / f"{name}.stilema").stat().st_size < 11_000_000
    assert "CC BY" in stilema.load_model(name).credit
