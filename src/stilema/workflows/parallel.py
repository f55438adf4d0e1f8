"""Spreading work over the cores, or over a Dask cluster, with the same results either way."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from stilema.progress import track

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Worker processes take about half a second to start, so short jobs stay in this one.
TRIAL_SECONDS = 0.25
WORTH_WORKERS_SECONDS = 3.0


def map_files(work: Callable[[Item], Outcome], items: Sequence[Item], label: str) -> list[Outcome]:
    """Do many small jobs that hold the interpreter: in processes, if there is enough to do."""

    def outcomes() -> Iterator[Outcome]:
        if not items:
            return
        yield work(items[0])  # Untimed, since it pays for the imports.
        start = time.process_time()
        for done, item in enumerate(items[1:], start=1):
            yield work(item)
            spent = time.process_time() - start
            rest = len(items) - done - 1
            if spent > TRIAL_SECONDS and spent / done * rest > WORTH_WORKERS_SECONDS:
                yield from _spread(work, items[done + 1 :], prefer="processes")
                return

    return list(track(outcomes(), label, len(items)))


def map_folds(work: Callable[[Item], Outcome], items: Sequence[Item], label: str) -> list[Outcome]:
    """Do a few large array jobs in threads, which share the examples instead of copying them."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return list(track(_spread(work, items, prefer="threads"), label, len(items)))


def _spread(
    work: Callable[[Item], Outcome], items: Sequence[Item], *, prefer: str
) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    return Parallel(n_jobs=-1, prefer=prefer, return_as="generator")(map(delayed(work), items))
