import json
import logging
import os
import socket
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import stilema
from stilema.parallel.spreading import map_files, map_folds

distributed = pytest.importorskip("distributed")


def local_cluster(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
        silence_logs=logging.CRITICAL,
        **options,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Tunes by step and by leap, at a relative path that means nothing to the workers."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    for style, size in {"steps": 1, "leaps": 2}.items():
        Path("tunes", style).mkdir(parents=True)
        for number in range(6):
            degrees = np.cumsum(rng.choice([-size, size, 3], 32, p=[0.4, 0.4, 0.2])) % 7
            notes = "".join(f"4{'cdefgab'[degree]}\n" for degree in degrees)
            Path("tunes", style, f"{number}.krn").write_text(f"**kern\n*M4/4\n{notes}*-\n")
    return "tunes"


def tasks_done(address):
    with distributed.Client(address, set_as_default=False) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_results_are_equal_also_when_a_worker_is_killed(address, corpus):
    killed = []

    def kill_a_busy_worker(label, done, _total):
        if (label, done) == ("Cross-validating", 1):
            with distributed.Client(address, set_as_default=False) as client:
                tasks, processes = client.processing(), client.run(os.getpid)
            killed.append(processes[max(tasks, key=lambda worker: len(tasks[worker]))])
            os.kill(killed[0], 9)

    with stilema.cluster(address), stilema.watching(kill_a_busy_worker):
        there = stilema.evaluate(corpus)
    assert killed
    assert there.to_json() == stilema.evaluate(corpus).to_json()
    assert len(there.judgements) == 12


def test_a_task_that_dies_with_its_worker_is_run_again(address, tmp_path):
    def work(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2

    with stilema.cluster(address):
        assert map_files(work, range(20), "Working") == [number**2 for number in range(20)]
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("spread", [map_files, map_folds])
def test_the_work_is_done_there_and_its_warnings_come_here(address, caplog, spread):
    def work(number):
        logging.getLogger("stilema").warning("item %d", number)
        return distributed.get_worker().address

    with stilema.cluster(address):
        assert len(spread(work, range(4), "Working")) == 4
        assert map_files(lambda _: os.getpid(), [0], "Reading", local=True) == [os.getpid()]
    assert [text for text in caplog.messages if "item" in text] == [f"item {n}" for n in range(4)]


def test_cancelling_stops_the_cluster(address, tmp_path):
    def work(number):
        time.sleep(0.1)
        (tmp_path / str(number)).touch()

    def cancel(_label, done, _total):
        if done:
            raise InterruptedError

    with stilema.cluster(address), stilema.watching(cancel):
        with pytest.raises(InterruptedError):
            map_files(work, range(1000), "Working")
        time.sleep(1)
        done = len(list(tmp_path.iterdir()))
        time.sleep(0.3)
        assert len(list(tmp_path.iterdir())) == done


@pytest.mark.parametrize(
    "command", ["train -o m.stilema --json", "audit --json", "compare --json", "features -o f.csv"]
)
def test_commands_give_the_same_output(address, corpus, stilema_command, command):
    def run(*more):
        name, *options = command.split()
        status, output, errors = stilema_command(name, corpus, *options, *more)
        assert status == 0 and "skipped" not in errors
        return json.loads(output) if output else Path("f.csv").read_text()

    before = tasks_done(address)
    assert run("--scheduler", address) == run()
    assert tasks_done(address) > before


def test_a_task_that_ends_every_worker_is_an_error_and_no_hang(address):
    with stilema.cluster(address), pytest.raises(stilema.InputError, match="ended several"):
        map_files(os._exit, [1], "Working")


def test_a_scheduler_that_stops_is_an_error_and_no_hang():
    with local_cluster(1, processes=False, protocol="tcp") as cluster:

        def stop(_label, done, _total):
            if done == 1:
                cluster.close()

        with (
            pytest.raises(stilema.InputError, match="the cluster failed"),
            stilema.cluster(cluster.scheduler_address, timeout_seconds=2),
            stilema.watching(stop),
        ):
            map_files(time.sleep, [0.1] * 200, "Working")


def refusal(address):
    with pytest.raises(stilema.InputError) as raised, stilema.cluster(address, timeout_seconds=1):
        pass
    return str(raised.value)


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no Dask scheduler answers" in refusal(f"127.0.0.1:{deaf.getsockname()[1]}")


def test_a_cluster_without_workers_and_its_dashboard_given_by_mistake():
    with local_cluster(0) as cluster:
        dashboard = cluster.dashboard_link
        assert "no Dask scheduler answers" in refusal(dashboard)
        assert "no Dask scheduler answers" in refusal(dashboard.split("/")[2])
        assert "has no workers" in refusal(cluster.scheduler_address)


def test_workers_with_another_release(address, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(
        "stilema.parallel.dask_backend.version", lambda _: "2" if os.getpid() == here else "1"
    )
    assert "lacks stilema 2" in refusal(address)


@pytest.mark.parametrize(
    "command", ["train -o m.stilema", "evaluate", "audit", "compare", "features -o f.csv"]
)
def test_without_the_extra(address, corpus, stilema_command, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "stilema.parallel.dask_backend", None)
    status, _, errors = stilema_command(*command.split(), corpus, "--scheduler", address)
    assert status == 2
    assert errors == "stilema: a scheduler needs Dask; run: pip install 'stilema[dask]'\n"
