import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient
from studio import rig
from studio.tunes import write_styles

from stilema.studio.access import Access
from stilema.studio.app import build_app
from stilema.workspace.folder import Workspace
from stilema.workspace.library import Library
from stilema.workspace.store import Store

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


@pytest.fixture(scope="module")
def shared_server(browser, tmp_path_factory):
    with rig.Server(tmp_path_factory.mktemp("shared") / "work") as server:
        yield server


@pytest.fixture
def desk(shared_server, window):
    """Opens a tab at a place of Attribute, in a studio that is shared but has been cleared."""
    for part in ("scores", "corpora", "models", "takes", "deleted"):
        for path in (shared_server.workspace / part).glob("*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def open_tab(**place):
        page = window.new_page()
        page.goto(f"{shared_server.address}#attribute?{urlencode(place)}")
        expect(page.locator(".stand > *")).to_be_visible()
        return page

    open_tab.server, open_tab.root = shared_server, shared_server.workspace
    return open_tab


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("trained"))
    folder = write_styles(workspace.corpora / "tunes")
    store = Store(workspace, lambda _: None)
    Library(store).train("tunes")
    rig.eventually(lambda: not store.jobs.is_running(folder))
    assert store.jobs.to_json() == {}
    return folder


@pytest.fixture
def trained(desk, trained_once):
    """A collection with a model, brought here from another workspace."""
    return shutil.copytree(trained_once, desk.root / "corpora/tunes")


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
