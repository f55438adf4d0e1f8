from contextlib import closing

import pytest

from stilema.workspace.folder import Workspace
from stilema.workspace.library import Library
from stilema.workspace.store import Store


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "work")


@pytest.fixture
def store(workspace):
    store = Store(workspace, lambda _: None)
    with closing(store.jobs):
        yield store


@pytest.fixture
def library(store):
    library = Library(store)
    with closing(library.judges):
        yield library
