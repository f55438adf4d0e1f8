import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient
from studio import rig

from stilema.studio.access import Access
from stilema.studio.app import build_app
from stilema.studio.workspace import Workspace

PATIENCE_MILLISECONDS = 1000 * rig.PATIENCE_SECONDS


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "work")


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A client of an application in this process, with its `workspace` and `token`."""
    workspace = Workspace(tmp_path_factory.mktemp("studio") / "work")
    access = Access(workspace)
    with TestClient(build_app(workspace, access), base_url="http://127.0.0.1:8743") as client:
        client.get("/", params={"token": access.token})
        client.workspace, client.token = workspace, access.token
        yield client


@pytest.fixture
def server(browser, tmp_path):
    with rig.Server(tmp_path / "work") as server:
        yield server


@pytest.fixture
def window(browser):
    """A browser window, in which no page may have an error in its scripts."""
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    window, errors = rig.new_window(browser), []
    window.set_default_timeout(PATIENCE_MILLISECONDS)
    window.on("weberror", lambda fault: errors.append(fault.error))
    yield window
    window.close()
    assert not errors
