import io
from pathlib import Path

import numpy as np
import pytest

import stilema

STORED = Path(__file__).parents[1] / "stored/version-1"
MODEL, FILES = STORED / "bayes.stilema", [STORED / "playing.mid", STORED / "pedalling.mid"]


@pytest.mark.parametrize("collect", [list, tuple, iter, lambda files: np.array(files, str)])
def test_files_in_a_collection_are_classified_as_if_given_one_by_one(collect):
    found = stilema.classify(MODEL, collect([*FILES, "missing.mid"]))
    assert found.to_json() == stilema.classify(MODEL, *FILES).to_json()
    assert len(found.skipped) == 1


def test_a_list_is_read_in_order():
    assert list(map(len, stilema.read(FILES))) == [len(stilema.read(f)[0]) for f in FILES]


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: stilema.explain(MODEL, FILES), "2 pieces were given; give one at a time"),
        (lambda: stilema.classify(MODEL, None), "NoneType is no piece of music; give a file's"),
        (lambda: stilema.notes(io.BytesIO(b"MThd")), "BytesIO is no piece of music"),
        (lambda: stilema.classify(MODEL, np.zeros(8000)), "Recording.from_samples"),
        (lambda: stilema.train(FILES), "list is no corpus; give the path of a folder"),
        (lambda: stilema.explore({"a": FILES}), "dict is no corpus"),
    ],
)
def test_a_wrong_type_is_told_the_cure(call, cure):
    with pytest.raises(stilema.InputError, match=cure):
        call()
