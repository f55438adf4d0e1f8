import logging
import multiprocessing
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import joblib
import pytest

import stilema
from stilema.parallel import spreading as parallel
from stilema.parallel.spreading import map_files, map_folds

pytestmark = pytest.mark.skipif(joblib.cpu_count() < 2, reason="one core starts no workers")


@pytest.fixture
def eager(monkeypatch):
    """Hand over to worker processes after the second item."""
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", -1)
    monkeypatch.setattr(parallel, "WORTH_WORKERS_SECONDS", -1)


def test_short_work_stays_in_this_process():
    assert map_files(lambda _: os.getpid(), range(50), "Working") == [os.getpid()] * 50
    assert map_files(str, [], "Working") == []


def test_long_work_moves_to_workers_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0.01)
    monkeypatch.setattr(parallel, "WORTH_WORKERS_SECONDS", 0.05)

    def work(number):
        start = time.process_time()
        while time.process_time() - start < 0.005:
            pass
        return number, os.getpid()

    steps = []
    with stilema.watching(lambda *step: steps.append(step)):
        numbers, processes = zip(*map_files(work, range(40), "Working"), strict=True)
    assert numbers == tuple(range(40))
    assert processes[0] == os.getpid() != processes[-1]
    assert steps == [("Working", done, 40) for done in range(41)]


@pytest.mark.parametrize("spread", [map_files, map_folds])
def test_workers_warnings_arrive_once_and_in_order(eager, caplog, spread):
    spread(lambda n: logging.getLogger("stilema").warning("%d%% odd", n), range(9), "Working")
    assert caplog.messages == [f"{n}% odd" for n in range(9)]


def test_a_warning_cannot_steer_a_scripts_terminal(caplog):
    logging.getLogger("stilema").warning("skipped %s", "100%\x1b[2J")
    assert caplog.messages == ["skipped 100% [2J"]


def test_no_worker_is_left_when_the_work_is_done(eager):
    for _ in range(2):
        assert len(set(map_files(lambda _: os.getpid(), range(9), "Working"))) > 1
        assert multiprocessing.active_children() == []


def test_a_workers_error_is_raised_as_it_was(eager):
    def work(number):
        if number == 7:
            raise stilema.InputError("seven")

    with pytest.raises(stilema.InputError, match=r"^seven$"):
        map_files(work, range(9), "Working")


def test_workers_follow_a_change_of_folder(eager, tmp_path, monkeypatch):
    for name in ("first", "second"):
        joblib.Parallel(n_jobs=-1, max_nbytes=None)(joblib.delayed(abs)(n) for n in range(8))
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
        monkeypatch.chdir(tmp_path / name)
        assert map_files(Path.read_text, [Path("file")] * 8, "Reading") == [name] * 8


@pytest.mark.parametrize("spread", [map_files, map_folds])
def test_a_watcher_that_raises_stops_the_workers(eager, tmp_path, spread):
    def work(number):
        time.sleep(0.02)
        (tmp_path / str(number)).touch()

    def cancel(_label, done, _total):
        if done == 5:
            raise InterruptedError

    with warnings.catch_warnings(action="error"), stilema.watching(cancel):  # noqa: SIM117
        # A kept traceback, as in a notebook, must not keep the work alive.
        with pytest.raises(InterruptedError) as kept:
            spread(work, range(100_000), "Working")
    time.sleep(0.3)
    done = len(list(tmp_path.iterdir()))
    time.sleep(0.3)
    assert kept.traceback and len(list(tmp_path.iterdir())) == done


def test_a_script_needs_no_main_guard_and_hears_of_a_bad_tune(tmp_path):
    good, bad = "X:1\nL:1/4\nK:C\nCDEF|GABc|\n\n", "X:2\nL:1/0\nK:C\nCD|\n"
    for name in ("x/1", "x/2", "y/3", "y/4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.abc").write_text(good + bad * (name == "y/4"))
    (tmp_path / "script.py").write_text(
        "import logging, sys, stilema\n"
        "from stilema.parallel import spreading as parallel\n"
        "parallel.TRIAL_SECONDS = parallel.WORTH_WORKERS_SECONDS = -1\n"
        "logging.basicConfig(format='heard: %(message)s')\n"
        "print(len(stilema.load_corpus('.').pieces), 'joblib' in sys.modules)\n"
    )
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout == "4 True\n"
    assert run.stderr.count("4.abc") == run.stderr.count("heard: y/4.abc: left out") == 1
