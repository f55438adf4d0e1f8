import numpy as np
from safetensors.numpy import load_file, save_file

from stilema.theory.weights import WEIGHTS_FILE, WEIGHTS_VARIABLE, trained_network


def test_other_weights_stand_in_only_while_the_environment_names_them(tmp_path, monkeypatch):
    shipped = trained_network("chords").layers[0]
    save_file({name: -array for name, array in load_file(WEIGHTS_FILE).items()}, tmp_path / "w")
    monkeypatch.setenv(WEIGHTS_VARIABLE, str(tmp_path / "w"))
    assert np.array_equal(trained_network("chords").layers[0], -shipped)
    monkeypatch.delenv(WEIGHTS_VARIABLE)
    assert np.array_equal(trained_network("chords").layers[0], shipped)
