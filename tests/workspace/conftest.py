from contextlib import closing

import pytest

from stilema.workspace.folder import Workspace
from stilema.workspace.jobs import Jobs
from stilema.workspace.library import Library


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "work")


@pytest.fixture
def library(workspace):
    library = Library(workspace, Jobs(workspace, lambda: None), lambda: None)
    with closing(library.judges):
        yield library
