"""Spreading work over the cores, or over a Dask cluster, with the same results either way."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from stilema.errors import InputError, printable
from stilema.parallel.progress import track
from stilema.parallel.threads import one_thread
from stilema.parallel.workers import begin_work, starting_workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Message = tuple[int, str]

# Worker processes take about half a second to start, so short jobs stay in this one.
TRIAL_SECONDS = 0.25
WORTH_WORKERS_SECONDS = 6.0

logger = logging.getLogger("stilema")
_new_cluster_backend: ContextVar[Callable[[], Any] | None] = ContextVar("cluster", default=None)
_held_messages: ContextVar[list[Message] | None] = ContextVar("held", default=None)


@contextmanager
def cluster(scheduler: str | None, *, timeout_seconds: float = 10) -> Iterator[None]:
    """Analyse and cross-validate on the Dask cluster at this address; ``None`` changes nothing.

    Files are still read here, so the workers need stilema but none of the music.

    Parameters
    ----------
    scheduler : str or None
        An address such as ``"tcp://127.0.0.1:8786"``.
    timeout_seconds : float
        How long to wait for the scheduler, and for a cluster without workers.

    Examples
    --------
    >>> scheduler = None  # Without a cluster, the same code runs on this computer.
    >>> with stilema.cluster(scheduler):
    ...     stilema.load_model("drums").kind
    'performance'
    """
    if not scheduler:
        yield
        return
    try:
        from stilema.parallel.dask_backend import DaskBackend, connected
    except ImportError as error:
        raise InputError("a scheduler needs Dask; run: pip install 'stilema[dask]'") from error
    with connected(scheduler, timeout_seconds) as client:
        token = _new_cluster_backend.set(partial(DaskBackend, client, scheduler))
        try:
            yield
        finally:
            _new_cluster_backend.reset(token)


def map_files(
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    label: str,
    *,
    local: bool = False,
    check: Callable[[Outcome], object] | None = None,
) -> list[Outcome]:
    """Do many small jobs that hold the interpreter: in processes, if there is enough to do.

    Work that opens the user's files must be `local`, which keeps it off a cluster. `check` sees
    each outcome as it comes, and may end the work by raising.
    """
    if not local and (backend := _new_cluster_backend.get()):
        return _gathered(_spread(work, items, backend()), label, len(items), check)

    def outcomes() -> Generator[Outcome]:
        yield from map(work, items[:1])  # Untimed, since it pays for the imports.
        start = time.process_time()
        for done, item in enumerate(items[1:], start=1):
            yield work(item)
            spent = time.process_time() - start
            rest = len(items) - done - 1
            if spent > TRIAL_SECONDS and spent / done * rest > WORTH_WORKERS_SECONDS:
                yield from _spread(partial(_in_folder, Path.cwd(), work), items[done + 1 :], "loky")
                _end_workers()
                return

    return _gathered(outcomes(), label, len(items), check)


def map_folds(work: Callable[[Item], Outcome], items: Sequence[Item], label: str) -> list[Outcome]:
    """Do a few large array jobs in threads, which share the examples instead of copying them."""
    backend = _new_cluster_backend.get()
    outcomes = _spread(work, items, backend() if backend else "threading")
    return _gathered(outcomes, label, len(items))


def _gathered(
    outcomes: Generator[Outcome],
    label: str,
    total: int,
    check: Callable[[Outcome], object] | None = None,
) -> list[Outcome]:
    gathered = []
    with _stopping(outcomes):
        for outcome in track(outcomes, label, total):
            if check:
                check(outcome)
            gathered.append(outcome)
    return gathered


def _spread(
    work: Callable[[Item], Outcome], items: Sequence[Item], backend: Any
) -> Generator[Outcome]:
    from joblib import Parallel, delayed

    options: dict[str, Any] = {"backend": backend, "return_as": "generator", "max_nbytes": None}
    with ExitStack() as running:
        with ExitStack() as starting:
            if backend == "loky":
                options |= {"initializer": begin_work, "initargs": (os.getpid(),)}
                starting.enter_context(starting_workers())
            results = Parallel(-1, **options)(map(delayed(partial(_with_messages, work)), items))
            running.enter_context(_stopping(results))
        for outcome, messages in results:
            for level, text in messages:
                logger.log(level, "%s", text)
            yield outcome


@contextmanager
def _stopping(producer: Generator[Any]) -> Iterator[None]:
    """Pass a cancellation on to `producer`, or joblib would work on in the background."""
    try:
        yield
    except BaseException as stop:
        producer.throw(stop)
        raise


def _end_workers() -> None:
    """Idle, each would keep over 100 MB through the fit, which is when memory is shortest."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()


def _in_folder(folder: Path, work: Callable[[Item], Outcome], item: Item) -> Outcome:
    """joblib reuses workers from the user's own work, which may have begun in another folder."""
    os.chdir(folder)
    return work(item)


def _with_messages(work: Callable[[Item], Outcome], item: Item) -> tuple[Outcome, list[Message]]:
    """The outcome and what was logged on the way, since nobody reads a worker's log."""
    messages: list[Message] = []
    token = _held_messages.set(messages)
    try:
        with one_thread():  # A cluster's worker is not our process.
            return work(item), messages
    finally:
        _held_messages.reset(token)


def _passes_unless_held(record: logging.LogRecord) -> bool:
    messages = _held_messages.get()
    if messages is not None:
        messages.append((record.levelno, record.getMessage()))
    return messages is None


def _made_printable(record: logging.LogRecord) -> bool:
    """In a user's script, Python itself prints our warnings."""
    record.msg, record.args = printable(record.getMessage()), ()
    return True


logger.addFilter(_passes_unless_held)
logger.addFilter(_made_printable)
