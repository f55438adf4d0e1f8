import pytest

import stilema
from stilema.playing.simulation import write_simulated_takes


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    write_simulated_takes(folder, manners=("frantic", "lyrical"), takes=8)
    stilema.train(folder, method="linear").save(folder / "two.stilema")
    return folder / "two.stilema"
