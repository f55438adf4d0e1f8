"""What a benchmark module returns, and the stopwatches that they share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    """A measurement of ours, beside a peer's from the same run where there is one."""

    name: str
    ours: float
    unit: str
    peer_name: str = ""
    peer: float | None = None


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


def cpu_seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The least CPU time that `work` takes in this process."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def command_cost(*arguments: object) -> Cost:
    """The cost of one whole ``stilema`` process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "stilema", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    wall = time.perf_counter() - start
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)
