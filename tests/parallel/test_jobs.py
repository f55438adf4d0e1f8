"""Work that goes wrong gives a message, and takes nothing else with it."""

from contextlib import closing

import pytest
from parallel.mishaps import counting, dying, explaining_with_a_crashing_engraver, sleeping
from stage_rig import until

from stilema.errors import InputError
from stilema.parallel.jobs import Job, Worker


def test_a_crash_of_the_engraver_is_a_message_and_work_goes_on(tmp_path):
    steps = []
    with closing(Worker(patient=False)) as worker:
        with pytest.raises(InputError, match="could not be engraved"):
            list(worker.run(explaining_with_a_crashing_engraver, tmp_path))
        assert list(worker.run(counting, 2, watcher=lambda *step: steps.append(step))) == [0, 1]
        assert steps == [("Counting", done, 2) for done in range(3)]
        with pytest.raises(InputError, match="broke off"):
            list(worker.run(dying))


def test_closing_ends_work_that_reports_no_progress():
    worker = Worker(patient=True)
    results = worker.run(sleeping)
    assert next(results) == "asleep"
    worker.close()
    with pytest.raises(InputError, match="broke off"):
        next(results)


def test_a_job_tells_its_results_and_its_failure_but_a_cancelled_one_has_no_error():
    results = []
    jobs = [Job(counting, 2, on_result=results.append), Job(dying), Job(sleeping)]
    jobs[2].cancel()
    until(lambda: not any(job.running for job in jobs))
    assert results == [0, 1]
    assert jobs[0].to_json() == {"step": "Counting", "done": 2, "total": 2, "error": None}
    assert "broke off" in jobs[1].error and jobs[2].error is None
