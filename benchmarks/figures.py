"""What a benchmark module returns, and the stopwatches that they share."""

import gc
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
        gc.collect()  # Or this work would pay for clearing up after the last.
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


# A child inherits its parent's peak memory, so a small process stands between it and this one.
_METER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawn(sys.executable, [sys.executable, "-m", "stilema", *sys.argv[1:]], os.environ)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def command_cost(*arguments: object) -> Cost:
    """The cost of one whole ``stilema`` process. Memory is that of its largest process."""
    command = [sys.executable, "-c", _METER, *map(str, arguments)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    output, _, measured = printed.rstrip().rpartition("\n")
    return Cost(*map(float, measured.split()), output)
