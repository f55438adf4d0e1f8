"""Running calls of the API in the background, with progress and cancel."""

from stilema.parallel.jobs import Job, Task, Worker
from stilema.parallel.progress import track

__all__ = ["Job", "Task", "Worker", "track"]
