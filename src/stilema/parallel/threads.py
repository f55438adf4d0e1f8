"""Linear algebra gets one thread.

We spread files and folds over the cores ourselves. Our arrays are small, so the library's own
threads would only spin, and on a busy computer they make work many times slower.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_lock = threading.Lock()
_earliest_limit: Any = None
_blocks = 0


def one_thread_for_good() -> None:
    """For a process of our own, before NumPy is imported. Its children inherit the limit."""
    os.environ.update(dict.fromkeys(_VARIABLES, "1"))


@contextmanager
def one_thread() -> Iterator[None]:
    """For somebody else's process, which gets its setting back. It is also a decorator."""
    global _earliest_limit, _blocks
    with _lock:
        limit = _libraries().limit(limits=1, user_api="blas")
        _earliest_limit = _earliest_limit if _blocks else limit
        _blocks += 1
    try:
        yield
    finally:
        with _lock:
            _blocks -= 1
            # Blocks overlap in threads, and only the earliest saw the user's own setting.
            (limit if _blocks else _earliest_limit).restore_original_limits()


@cache
def _libraries() -> Any:
    import numpy  # noqa: F401 (only a loaded library can be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
