from stilema.api.workspace.folder import Workspace, listed  # noqa: F401
