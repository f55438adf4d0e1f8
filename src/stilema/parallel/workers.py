"""What holds for every worker process: Ctrl-C is its parent's affair, and it ends with it."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from stilema.parallel.threads import one_thread_for_good

WATCH_SECONDS, LEAVING_SECONDS = 0.1, 1.0
_PR_SET_PDEATHSIG = 1


def begin_work(parent: int) -> None:
    """The first thing that a worker does. `parent` is the id of the process that started it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    one_thread_for_good()
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def worker_command(module: str) -> list[str]:
    """The command that runs a module as a worker of this process."""
    program = (
        f"from {__name__} import begin_work; begin_work({os.getpid()}); "
        f"import runpy; runpy.run_module({module!r}, run_name='__main__')"
    )
    return [sys.executable, "-P", "-c", program]


def end_with_calling_thread() -> None:
    """Have Linux end a worker whose library keeps the interpreter from watching the parent.

    The thread that started the worker must wait for it.
    """
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


@contextmanager
def starting_workers() -> Iterator[None]:
    """Workers started in the block do not hear Ctrl-C, even before they `begin_work`."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Starting it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    if sys.platform == "win32":
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        finally:
            os._exit(1)
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)  # A worker that holds a device closes it first.
    time.sleep(LEAVING_SECONDS)
    os._exit(1)
