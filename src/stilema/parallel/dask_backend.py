"""joblib's way to a Dask cluster.

joblib's own Dask backend waits for ever when the cluster gives up on a task, and scatters
arguments to workers, where they die with the worker. Here every task carries its own input.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any
from weakref import WeakSet

import dask
from distributed import Client, Future, KilledWorker, Security
from distributed.comm import connect
from joblib.parallel import AutoBatchingMixin, ParallelBackendBase

from stilema.errors import InputError

# A fold carries all the examples, which is more than Dask expects of a task.
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1TB"}


@contextmanager
def connected(address: str, timeout_seconds: float) -> Iterator[Client]:
    """A client of a cluster whose workers run this very release."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        try:
            with ThreadPoolExecutor(1) as thread:  # A notebook's own thread has a loop already.
                thread.submit(asyncio.run, _knock(address, timeout_seconds)).result()
            client = Client(address, timeout=timeout_seconds, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address!r}; start one with 'dask scheduler' and "
                "give the address that it prints, such as tcp://127.0.0.1:8786"
            ) from error
        stack.callback(client.close)
        try:
            client.wait_for_workers(1, timeout=timeout_seconds)
        except TimeoutError as error:
            raise InputError(
                f"{address}: the cluster has no workers; start one with 'dask worker {address}'"
            ) from error
        ours = version("stilema")
        for worker, theirs in client.run(version, "stilema", on_error="return").items():
            if theirs != ours:
                raise InputError(f"the Dask worker {worker} lacks stilema {ours}; install it there")
        yield client


async def _knock(address: str, timeout_seconds: float) -> None:
    """A client given the dashboard's port or address would hang, whatever its timeout."""
    async with asyncio.timeout(timeout_seconds):
        connection = await connect(address, **Security().get_connection_args("client"))
        await connection.close()


class DaskBackend(AutoBatchingMixin, ParallelBackendBase):
    """A joblib backend that submits to one Dask client, and explains its failures."""

    supports_retrieve_callback = True

    def __init__(self, client: Client, address: str) -> None:
        super().__init__(nesting_level=0)
        self._client = client
        self._address = address
        self._futures: WeakSet[Future] = WeakSet()

    def effective_n_jobs(self, n_jobs: int) -> int:
        # With one job, joblib would do the work itself.
        with self._explaining():
            return max(2, sum(self._client.nthreads().values()))

    def submit(self, func: Callable[[], Any], callback: Callable[[Future], None]) -> Future:
        future = self._client.submit(func, pure=False)
        self._futures.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> Any:
        with self._explaining():
            return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for future in list(self._futures):
            future.release()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise InputError(
                f"{self._address}: one task ended several workers; give them more memory"
            ) from error
        except (CancelledError, OSError, ImportError) as error:
            raise InputError(
                f"{self._address}: the cluster failed ({error}); check its log and run again"
            ) from error
