from stilema.api.workspace.jobs import Jobs  # noqa: F401
