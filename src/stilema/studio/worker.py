"""A process that works for the server, so that no work shares an interpreter with decisions."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from stilema.errors import InputError
from stilema.parallel.progress import Watcher, watching
from stilema.parallel.workers import begin_work, starting_workers

Task = Callable[..., Iterator[Any]]


class Worker:
    """Runs one task at a time. A `patient` one yields the processor to everything else."""

    def __init__(self, *, patient: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, os.getpid(), patient))
        with starting_workers():
            self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def run(self, task: Task, *arguments: object, watcher: Watcher | None = None) -> Iterator[Any]:
        """What the task yields, as it comes."""
        try:
            self._pipe.send((task, arguments))
            while True:
                match self._pipe.recv():
                    case "progress", progress if watcher:
                        watcher(*progress)
                    case "yielded", value:
                        yield value
                    case "failed", message:
                        raise InputError(message)
                    case "done", _:
                        return
        except (EOFError, OSError) as error:
            self._process.join()
            raise InputError("the work broke off, perhaps for lack of memory; try again") from error

    def close(self) -> None:
        self._process.terminate()
        self._process.join()


def _serve(pipe: Any, server: int, patient: bool) -> None:
    begin_work(server)
    if sys.platform != "win32":
        os.nice(10 * patient)
    logging.getLogger("stilema").addHandler(logging.NullHandler())
    with suppress(EOFError, OSError), watching(lambda *step: pipe.send(("progress", step))):
        while True:
            task, arguments = pipe.recv()
            try:
                for value in task(*arguments):
                    pipe.send(("yielded", value))
                pipe.send(("done", None))
            except (InputError, OSError) as error:
                pipe.send(("failed", str(error)))
            except Exception as error:
                traceback.print_exc()
                pipe.send(("failed", f"stilema has a fault ({error!r}); please report it"))
