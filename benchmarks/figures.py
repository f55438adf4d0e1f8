"""What a benchmark module returns, and the stopwatches that they share."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from stilema.parallel.threads import one_thread


class Figure(NamedTuple):
    """A measurement of ours, beside a peer's from the same run where there is one."""

    name: str
    ours: float
    unit: str
    peer_name: str = ""
    peer: float | None = None
    megabytes: float | None = None
    peer_megabytes: float | None = None


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


@one_thread()
def cpu_seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The least CPU time that `work` takes in this process, with a verb's limit on threads."""
    times = []
    for _ in range(repeats):
        gc.collect()  # Or this work would pay for clearing up after the last.
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def process_cost(*arguments: object, environment: dict[str, str] | None = None) -> Cost:
    """The cost of a whole Python process with these arguments, and of all that it starts."""
    # A child inherits its parent's peak memory, so a small process stands between it and this one.
    command = [sys.executable, Path(__file__).with_name("meter.py"), *map(str, arguments)]
    ended = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | (environment or {}),
    )
    if ended.returncode:
        raise RuntimeError(f"{arguments} failed: {ended.stderr}")
    output, _, measured = ended.stdout.rstrip().rpartition("\n")
    return Cost(*map(float, measured.split()), output)


def command_cost(*arguments: object, environment: dict[str, str] | None = None) -> Cost:
    return process_cost("-m", "stilema", *arguments, environment=environment)
