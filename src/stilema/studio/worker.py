"""The old name of `api.background`."""

from stilema.api.background import Task, Worker

__all__ = ["Task", "Worker"]
