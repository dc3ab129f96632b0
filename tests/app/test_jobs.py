from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.actions import jobs
from annotator.errors import Conflict
from annotator.models import Job
from annotator.pipelines import runner
from clipjury.errors import ClipjuryError
from clipjury.processes import Cancelled


@pytest.fixture
def job(team):
    return jobs.enqueue(team.project, Job.Kind.PREPARE)


def state(job):
    job.refresh_from_db()
    return job.state


def lose_worker():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    jobs.requeue_lost()


def test_a_job_is_claimed_once(job):
    assert jobs.claim(job.pk, "first").attempt == 1
    assert jobs.claim(job.pk, "second") is None


def test_a_live_lease_is_left_alone(job):
    jobs.claim(job.pk, "first")
    jobs.requeue_lost()
    assert state(job) == "running"


def test_a_stale_attempt_can_write_nothing(team, job):
    stale = jobs.claim(job.pk, "first")
    lose_worker()
    jobs.claim(job.pk, "second")
    with pytest.raises(Cancelled), jobs.as_attempt(stale, last=True):
        team.video()
    jobs.end(stale, "It broke.")
    assert (state(job), job.worker, team.project.videos.count()) == ("running", "second", 0)


def test_a_job_that_always_kills_its_worker_ends_as_failed(job):
    states = []
    for _ in range(3):
        jobs.claim(job.pk, "doomed")
        lose_worker()
        states.append(state(job))
    assert states == ["queued", "queued", "failed"]
    assert "died 3 times" in job.error


def test_stopping_the_server_counts_as_no_crash(job):
    for _ in range(5):
        jobs.claim(job.pk, "worker")
        jobs.release("worker")
    assert (state(job), job.crashes) == ("queued", 0)


def test_a_cancelled_job_stops_and_can_be_tried_again(job):
    attempt = jobs.claim(job.pk, "worker")
    with pytest.raises(Conflict):
        jobs.retry(job)
    jobs.cancel(job)
    assert jobs.renew(attempt) is False
    jobs.retry(job)
    assert jobs.claim(job.pk, "worker").attempt == 2


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (ClipjuryError("The file is cut short."), "The file is cut short."),
        (OSError(28, "No space left on device"), "No space left on device"),
        (KeyError("x"), "a fault in clipjury"),
    ],
)
def test_a_failure_ends_the_job_with_its_cause(job, monkeypatch, error, shown):
    def pipeline(attempt):
        raise error

    monkeypatch.setattr(runner, "import_string", lambda name: pipeline)
    runner.run_job(job.pk, "worker")
    assert state(job) == "failed"
    assert shown in job.error


def test_a_waiting_job_says_when_no_worker_serves_its_queue(team, job):
    client = team.client(team.lead)
    assert "No worker serves the media queue" in client.get(f"/jobs/{job.pk}/").text
    jobs.report_worker("worker", "media")
    assert "No worker" not in client.get(f"/jobs/{job.pk}/").text
