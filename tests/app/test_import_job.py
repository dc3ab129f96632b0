"""An import that is too large for a request."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator import storage
from annotator.actions import imports, jobs
from annotator.models import Ballot, Job
from annotator.pipelines import cleanup, import_job
from tests.app.test_imports import FOUR, send


@pytest.fixture(autouse=True)
def _every_import_is_large(monkeypatch):
    monkeypatch.setattr(import_job, "MAX_ROWS_AT_ONCE", 0)


def page(team, user):
    return team.client(user).get(f"/projects/{team.project.pk}/transfer/").text


def test_it_waits_for_a_worker_keeps_its_options_and_tells_its_author_the_result(team, monkeypatch):
    options = {"classes": "F=LVG", "labellers": "D=", "close": True, "fps": "30000/1001"}
    answer = send(team, FOUR, status=202, **options)
    assert (answer["job"]["state"], answer["result"]["new"], team.table()) == ("queued", 3, [])
    assert "Cancel" in page(team, team.lead)
    monkeypatch.setattr(cleanup, "GRACE", timedelta())
    cleanup.sweep()

    team.work()
    assert team.table() == [("street", 11, 20, "LVG")]
    assert "Ballots on 1 video: 3 new" in page(team, team.lead)
    assert "3 new" not in page(team, team.admin)
    assert not list(storage.objects())


def test_the_pages_button_queues_a_file_that_its_preview_found_large(team):
    def post(**fields):
        file = SimpleUploadedFile("marks.csv", FOUR.encode())
        url = f"/projects/{team.project.pk}/transfer/preview/"
        return team.client(team.lead).post(url, {"file": file, **fields})

    assert 'name="apply" value="later"' in post().text
    post(previewed="marks.csv", apply="later")
    assert team.table() == []
    team.work()
    assert team.table() == [("street", 12, 19, "F")]


def test_a_bad_file_is_refused_at_once(team):
    send(team, FOUR + "street,E,soon,2,F\n", status=400)
    assert not Job.objects.exists()


def test_it_is_checked_again_after_its_wait(team):
    send(team, FOUR, status=202)
    team.video(seconds=5)
    team.work()
    assert "street ends at 0:05.000" in Job.objects.get().error
    assert not Ballot.objects.exists()


def test_a_cancel_during_the_saving_undoes_it_all_and_it_can_be_tried_again(team, monkeypatch):
    send(team, FOUR, status=202)
    with monkeypatch.context() as patch:
        patch.setattr(imports, "_close", lambda *_: jobs.cancel(Job.objects.get()))
        team.work()
    assert not team.project.videos.exists()

    jobs.cancel(Job.objects.get())  # in this one connection, the first was rolled back as well
    jobs.retry(Job.objects.get())
    team.work()
    assert team.table() == [("street", 12, 19, "F")]
