"""Run Python with the given arguments; then print wall seconds, CPU seconds and peak megabytes.

Memory is the resident size of the process and its workers together.
"""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil

SAMPLE_SECONDS = 0.1


def weigh(process: psutil.Process, sizes: list[int]) -> None:
    while True:
        time.sleep(SAMPLE_SECONDS)
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in family))


start, sizes = time.perf_counter(), []
child = os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ)
threading.Thread(target=weigh, args=(psutil.Process(child), sizes), daemon=True).start()
_, status, usage = os.wait4(child, 0)
megabytes = max([usage.ru_maxrss * 1024, *sizes]) / 2**20
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
sys.exit(bool(status))
