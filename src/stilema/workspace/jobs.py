"""Long work on a folder, which goes on while pages come and go."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stilema.parallel.jobs import Job, Task
from stilema.workspace.folder import Workspace
from stilema.workspace.memo import recall, remember
from stilema.workspace.workers import within

INTERRUPTED = "The studio was closed before it had finished."


class Jobs:
    """The work that is running, one job at most for each folder.

    One that failed is listed, with its error, until it is dismissed. The workspace's memo lists
    those that are running, so that the next start can tell of them.
    """

    def __init__(self, workspace: Workspace, on_change: Callable[[], object]) -> None:
        self._workspace, self._on_change = workspace, on_change
        self._jobs: dict[str, tuple[str, Job]] = {}
        self._interrupted: dict[str, str] = recall(workspace.root).get("running", {})
        self._noted = dict(self._interrupted)
        self._lock = threading.RLock()
        self._is_closed = False

    def start(
        self,
        folder: Path,
        title: str,
        task: Task,
        *arguments: object,
        on_result: Callable[[Any], object],
        on_change: Callable[[], object] = lambda: None,
    ) -> Job:
        """Run a `Job` in place of any other on that folder."""

        def tell() -> None:
            on_change()
            self._changed()

        with self._lock:
            self._stop(name := self._workspace.name_of(folder))
            arguments = self._workspace.root, task, *arguments
            job = Job(within, *arguments, on_result=on_result, on_change=tell)
            self._jobs[name] = title, job
        self._changed()
        return job

    def cancel(self, folder: Path) -> None:
        self._stop(self._workspace.name_of(folder))
        self._changed()

    def is_running(self, folder: Path) -> bool:
        _, job = self._jobs.get(self._workspace.name_of(folder), ("", None))
        return bool(job and job.running)

    def to_json(self) -> dict[str, dict[str, Any]]:
        with self._lock:
            return {
                name: {"title": title, "error": INTERRUPTED}
                for name, title in self._interrupted.items()
            } | {
                name: job.to_json()
                | {"title": title, "error": job.error and self._workspace.plain(job.error)}
                for name, (title, job) in self._jobs.items()
                if job.running or job.error
            }

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for _, job in self._jobs.values():
                job.cancel()

    def _stop(self, name: str) -> None:
        with self._lock:
            self._interrupted.pop(name, None)
            if name in self._jobs:
                self._jobs.pop(name)[1].cancel()

    def _changed(self) -> None:
        with self._lock:
            running = {name: title for name, (title, job) in self._jobs.items() if job.running}
            if not self._is_closed and (running := self._interrupted | running) != self._noted:
                remember(self._workspace.root, running=running)
                self._noted = running
        self._on_change()
