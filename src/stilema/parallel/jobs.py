"""Long work in a process of its own, so that it never shares an interpreter with live decisions.

A task is a generator function that a fresh Python can import. What it is given and what it yields
are pickled.
"""

from __future__ import annotations

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from stilema.errors import InputError, message_of
from stilema.parallel.progress import Watcher, watching
from stilema.parallel.workers import starting_workers, worker_command

Task = Callable[..., Iterator[Any]]
PROGRESS_EVERY_SECONDS = 0.25


class Worker:
    """A process that runs one task at a time. A `patient` one yields to all other work.

    It is not started by `multiprocessing`, which would run a user's script a second time.
    """

    def __init__(self, *, patient: bool) -> None:
        with starting_workers():
            self._process: Any = subprocess.Popen(
                [*worker_command(__name__), str(10 * patient)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, task: Task, *arguments: object, watcher: Watcher | None = None) -> Iterator[Any]:
        """What the task yields, as it comes."""
        self._exchange(_send, self._process.stdin, (task, arguments))
        while True:
            match self._exchange(pickle.load, self._process.stdout):
                case "progress", progress if watcher:
                    watcher(*progress)
                case "yielded", value:
                    yield value
                case "failed", message:
                    raise InputError(message)
                case "done", _:
                    return

    def close(self) -> None:
        """End it at once, from any thread. A task that is running raises `InputError`."""
        self._process.terminate()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, action: Callable[..., Any], *arguments: object) -> Any:
        try:
            return action(*arguments)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self.close()
            raise InputError("the work broke off, perhaps for lack of memory; try again") from error


class Job:
    """A run of ``task(*arguments)`` in the background, in a patient worker.

    A thread calls `on_result` with each value that the task yields, and `on_change` when there is
    news: in `step`, `done` and `total`, or that it is no longer `running`. It may then have an
    `error`. A job that was cancelled has none.
    """

    def __init__(
        self,
        task: Task,
        *arguments: object,
        on_result: Callable[[Any], object] = lambda _: None,
        on_change: Callable[[], object] = lambda: None,
    ) -> None:
        self.step, self.done, self.total = "Starting", 0, 0
        self.running, self.cancelled = True, False
        self.error: str | None = None
        self._on_result, self._on_change = on_result, on_change
        self._told_at = 0.0
        self._worker = Worker(patient=True)
        threading.Thread(target=self._follow, args=(task, arguments), daemon=True).start()

    def cancel(self) -> None:
        self.cancelled = True
        self._worker.close()

    def to_json(self) -> dict[str, Any]:
        return {"step": self.step, "done": self.done, "total": self.total, "error": self.error}

    def _follow(self, task: Task, arguments: tuple[object, ...]) -> None:
        try:
            for result in self._worker.run(task, *arguments, watcher=self._watch):
                if not self.cancelled:
                    self._on_result(result)
        except (InputError, OSError) as error:
            self.error = None if self.cancelled else message_of(error)
        finally:
            self._worker.close()
            self.running = False
            self._on_change()

    def _watch(self, step: str, done: int, total: int) -> None:
        is_news = step != self.step or done == total
        self.step, self.done, self.total = step, done, total
        if is_news or time.monotonic() - self._told_at > PROGRESS_EVERY_SECONDS:
            self._told_at = time.monotonic()
            self._on_change()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(niceness: int) -> None:
    # The pipes move aside, where nothing that a library reads or prints can touch them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        os.nice(niceness)
    logging.getLogger("stilema").addHandler(logging.NullHandler())
    with suppress(EOFError, OSError), watching(lambda *step: _send(answers, ("progress", step))):
        while True:
            task, arguments = pickle.load(requests)
            try:
                for value in task(*arguments):
                    _send(answers, ("yielded", value))
                _send(answers, ("done", None))
            except (InputError, OSError) as error:
                _send(answers, ("failed", message_of(error)))
            except Exception as error:
                traceback.print_exc()
                _send(answers, ("failed", f"stilema has a fault ({error!r}); please report it"))


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
