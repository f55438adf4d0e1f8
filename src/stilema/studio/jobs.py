"""Long work that goes on while pages come and go, with its progress, and can be cancelled."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stilema.errors import InputError
from stilema.studio.broadcast import Broadcast
from stilema.studio.worker import Task, Worker
from stilema.studio.workspace import Workspace

PROGRESS_EVERY_SECONDS = 0.25


@dataclass
class _Job:
    status: dict[str, Any]
    worker: Worker = field(default_factory=lambda: Worker(patient=True))
    told_at: float = 0


class Jobs:
    """A folder has one job at most. One that failed is listed, with its error, until dismissed."""

    def __init__(self, workspace: Workspace, broadcast: Broadcast) -> None:
        self._workspace, self._broadcast = workspace, broadcast
        self._jobs: dict[Path, _Job] = {}
        self._lock = threading.RLock()

    def start(self, folder: Path, title: str, task: Task, keep: Callable[..., object]) -> None:
        """Run ``task(folder)`` in place of any earlier job there, and `keep` what it yields."""
        with self._lock:
            self._stop(folder)
            status = {"title": title, "step": "Starting", "done": 0, "total": 0, "error": None}
            job = self._jobs[folder] = _Job(status)
        threading.Thread(target=self._follow, args=(folder, job, task, keep), daemon=True).start()
        self._tell()

    def cancel(self, folder: Path) -> None:
        self._stop(folder)
        self._tell()

    def to_json(self) -> dict[str, dict[str, Any]]:
        jobs = self._jobs.copy()
        return {self._workspace.name_of(folder): job.status for folder, job in jobs.items()}

    def close(self) -> None:
        for folder in list(self._jobs):
            self._stop(folder)

    def _stop(self, folder: Path) -> None:
        with self._lock:
            if job := self._jobs.pop(folder, None):
                job.worker.close()

    def _follow(self, folder: Path, job: _Job, task: Task, keep: Callable[..., object]) -> None:
        def watch(step: str, done: int, total: int) -> None:
            is_news = step != job.status["step"] or done == total
            job.status |= {"step": step, "done": done, "total": total}
            if is_news or time.monotonic() - job.told_at > PROGRESS_EVERY_SECONDS:
                job.told_at = time.monotonic()
                self._tell()

        try:
            for result in job.worker.run(task, folder, watcher=watch):
                keep(**result)
        except (InputError, OSError) as error:
            job.status["error"] = self._workspace.plain(str(error))
        finally:
            with self._lock:
                job.worker.close()
                if self._jobs.get(folder) is job and not job.status["error"]:
                    del self._jobs[folder]
            self._tell()

    def _tell(self) -> None:
        self._broadcast.send("jobs")
