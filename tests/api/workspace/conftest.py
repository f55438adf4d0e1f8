from contextlib import closing

import pytest

from stilema.api.workspace.folder import Workspace
from stilema.api.workspace.jobs import Jobs
from stilema.api.workspace.library import Library


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "work")


@pytest.fixture
def library(workspace):
    library = Library(workspace, Jobs(workspace, lambda: None), lambda: None)
    with closing(library.judges):
        yield library
