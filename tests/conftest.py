import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The real corpora, which are not part of the project."""
    folder = Path(os.environ.get("STILEMA_DATA", Path(__file__).parents[1] / "data"))
    if not (folder / "chorales.csv").is_file():
        pytest.skip("the real corpora are absent; set STILEMA_DATA to their folder")
    return folder


@pytest.fixture
def stilema_command(capsys):
    """Run the command in this process and give its exit status, output and error output."""
    from stilema.cli.app import main

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    from studio.rig import chromium

    with chromium() as browser:
        yield browser
