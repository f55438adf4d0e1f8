"""Workers that stay warm for what a user waits for. No question waits for another."""

from __future__ import annotations

import os
import threading
from collections.abc import Hashable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from stilema.errors import InputError
from stilema.parallel.jobs import Task, Worker

MOST_AT_ONCE = 4
MOST_IDLE = 2


def within(folder: Path, task: Task, *arguments: object) -> Iterator[Any]:
    """A task, run from the workspace, so that the commands it cites show nothing above that."""
    os.chdir(folder)
    yield from task(*arguments)


class Workers:
    """A question is a task that yields once, and its arguments. Asked twice, it is done once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._idle: list[Worker] = []
        self._busy: dict[Hashable, tuple[Worker, Future[Any]]] = {}
        self._lock = threading.RLock()

    def ask(self, *question: Any) -> Any:
        with self._lock:
            if is_new := question not in self._busy:
                if len(self._busy) == MOST_AT_ONCE:
                    self._stop(next(iter(self._busy)), "It gave way to newer work.")
                self._idle = [worker for worker in self._idle if worker.alive]
                worker = self._idle.pop() if self._idle else Worker(patient=False)
                self._busy[question] = worker, Future()
            worker, answer = self._busy[question]
        if is_new:
            self._work(question, worker, answer)
        return answer.result()

    def cancel(self, *question: Any) -> None:
        self._stop(question, "It was cancelled.")

    def close(self) -> None:
        with self._lock:
            for question in list(self._busy):
                self._stop(question, "The studio was stopped.")
            while self._idle:
                self._idle.pop().close()

    def _work(self, question: tuple[Any, ...], worker: Worker, answer: Future[Any]) -> None:
        value, problem = None, None
        try:
            (value,) = worker.run(within, self._folder, *question)
        except Exception as error:  # All who wait must learn of it.
            problem = error
        with self._lock:
            if answer.done():
                return
            del self._busy[question]
            if len(self._idle) < MOST_IDLE:
                self._idle.append(worker)
            else:
                worker.close()
            answer.set_exception(problem) if problem else answer.set_result(value)

    def _stop(self, question: Hashable, reason: str) -> None:
        with self._lock:
            if question in self._busy:
                worker, answer = self._busy.pop(question)
                answer.set_exception(InputError(reason))
                worker.close()
