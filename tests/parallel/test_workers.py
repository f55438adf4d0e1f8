"""Every kind of worker ends with a parent that is killed, and leaves Ctrl-C to it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import joblib
import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends Linux's signals")
several_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core starts no workers")

# Each worker touches `busy`, and then has work for ten minutes.
STUCK = "import pathlib, time; pathlib.Path('busy').touch(); time.sleep(600)"
FILES = f"""
from stilema.parallel import spreading as parallel
parallel.TRIAL_SECONDS = parallel.WORTH_WORKERS_SECONDS = -1
parallel.map_files(exec, ["", "", *[{STUCK!r}] * 4], "Working")
"""
WORKER = f"""
from stilema.parallel.jobs import Worker
list(Worker(patient=True).run(exec, {STUCK!r}))
"""
ENGRAVING = "from stilema.report.engraving import engrave; engrave([b''])"
# Like the real one, this engraver never lets go of the interpreter.
VEROVIO = """
import ctypes, pathlib
LOG_ERROR = 0
def enableLog(_):
    pathlib.Path("busy").touch()
    ctypes.PyDLL(None).sleep(600)
"""


def eventually(look):
    for _ in range(3000):
        if look():
            return True
        time.sleep(0.01)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(tmp_path):
    (tmp_path / "verovio.py").write_text(VEROVIO)
    parents = []

    def start(program):
        parent = psutil.Popen(
            [sys.executable, "-c", program],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        parents.append(parent)
        return parent

    yield start
    for parent in parents:
        with suppress(ProcessLookupError):
            os.killpg(parent.pid, signal.SIGKILL)
        parent.stderr.close()
        parent.wait()


@pytest.mark.parametrize(
    "program",
    [pytest.param(FILES, marks=several_cores), WORKER, ENGRAVING],
    ids=["files", "worker", "engraving"],
)
def test_no_worker_outlives_a_killed_parent(start, tmp_path, program):
    parent = start(program)
    assert eventually((tmp_path / "busy").exists)
    family = parent.children(recursive=True)
    parent.kill()
    assert family
    assert eventually(lambda: all(map(has_ended, family)))


def test_a_worker_that_is_starting_does_not_hear_ctrl_c(start, tmp_path):
    ignoring = "import signal; signal.signal(signal.SIGINT, lambda *_: None)"
    parent = start(ignoring + WORKER)

    def interrupt_until_busy():
        for child in parent.children():
            child.send_signal(signal.SIGINT)
        return (tmp_path / "busy").exists()

    assert eventually(interrupt_until_busy)
    parent.kill()
    assert parent.communicate()[1] == b""
