import pickle
import subprocess
import sys

import numpy as np
import pytest
import sound_samples
from made_up_chorales import chorale, corpus
from threadpoolctl import threadpool_info, threadpool_limits

import stilema
from stilema.parallel import threads
from stilema.parallel.threads import one_thread


def blas_threads():
    return {library["num_threads"] for library in threads._libraries().info()}


@pytest.fixture
def three_threads():
    if not blas_threads():
        pytest.skip("this NumPy's threads cannot be set while it runs")
    with threadpool_limits(3):
        yield


def test_a_verb_works_on_one_thread_and_leaves_the_users_setting(three_threads):
    before, seen = threadpool_info(), set()
    with stilema.watching(lambda *_: seen.update(blas_threads())):
        stilema.classify("chorales", chorale("plain", seed=1))
    with pytest.raises(stilema.InputError):
        stilema.train("no such corpus")
    assert seen == {1}
    assert threadpool_info()[: len(before)] == before


def threads_during(work):
    """The limits under which any of our functions with arrays for results returned."""
    seen = set()

    def watch(frame, event, result):
        ours = frame.f_globals["__name__"].startswith("stilema")
        if ours and event == "return" and isinstance(result, np.ndarray):
            seen.update(blas_threads())

    sys.setprofile(watch)
    try:
        work()
    finally:
        sys.setprofile(None)
    return seen


def test_a_recognizer_in_a_users_own_loop_works_on_one_thread(three_threads, tmp_path):
    live = stilema.recognizer(stilema.train(sound_samples.corpus(tmp_path, 2), method="bayes"))
    block = (sound_samples.phrase("dark", seed=1), sound_samples.RATE)
    assert threads_during(lambda: live.feed(0, block)) == {1}
    assert threads_during(lambda: live.decide(5)) == {1}
    assert blas_threads() == {3}


def test_a_model_is_saved_on_one_thread(three_threads, tmp_path):
    model = stilema.train(corpus(pieces=3))
    assert threads_during(lambda: model.save(tmp_path / "model.stilema")) == {1}


def test_the_setting_returns_when_calls_overlap(three_threads):
    first, second = one_thread(), one_thread()
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None), second.__exit__(None, None, None)
    assert blas_threads() == {3}


def test_a_verb_can_still_be_sent_to_a_users_own_workers():
    assert pickle.loads(pickle.dumps(stilema.classify)) is stilema.classify
    assert "classify" in dir(stilema)


def test_the_command_starts_no_such_threads(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    program = (
        "from stilema.__main__ import main; main(); import threadpoolctl\n"
        "assert all(pool['num_threads'] == 1 for pool in threadpoolctl.threadpool_info())"
    )
    subprocess.run([sys.executable, "-c", program, "info", "drums"], check=True)
