from stilema.api.workspace.memo import digest, recall, remember  # noqa: F401
