import os
import re
import time

import pytest
from django.db import OperationalError
from django.test import Client

from annotator.actions import accounts, jobs
from annotator.models import AuditEntry, Job, User
from annotator.objects import bucket
from tests.app.test_accounts import PASSWORD, join, log_in


@pytest.fixture
def site_admin(team):
    return team.client(User.objects.create_superuser("site-admin"))


def test_the_system_page_names_unserved_queues_and_shows_a_jobs_log(team, site_admin):
    jobs.report_worker("media@here", "media")
    job = jobs.claim(jobs.enqueue(team.project, Job.Kind.BUILD).pk, "media@here")
    job.log = "Its last words."
    jobs.end(job, "It broke.")
    page = site_admin.get("/system/").text
    assert re.findall(r"No worker serves the (\w+)", page) == ["train"]
    assert "It broke." in page
    assert "Its last words." in site_admin.get(f"/system/jobs/{job.pk}/").text


def test_the_system_page_names_a_workers_gpus(site_admin):
    jobs.report_gpus("train@here", ["First card", "Second card"])
    assert "First card, Second card" in site_admin.get("/system/").text


def test_a_mistyped_route_of_the_api_answers_in_json(team):
    answer = team.api(team.lead, "GET", "~/tabel/")
    assert answer.status_code == 404
    assert "no such route" in answer.json()["detail"]


def test_the_audit_log_says_who_did_what_and_keeps_projects_apart(team):
    token = accounts.create_token(team.admin)
    Client().delete(
        f"/api/v1/projects/{team.project.pk}/members/{team.lead.pk}/",
        headers={"Authorization": f"Bearer {token}"},
    )
    entry = AuditEntry.objects.first()
    assert (entry.actor, entry.text, entry.address) == ("admin", "Removed lead", "127.0.0.1")
    pages = [
        team.client(user).get(f"/projects/{project.pk}/audit/").text
        for user, project in ((team.admin, team.project), (team.outsider, team.elsewhere))
    ]
    assert ["Removed lead" in page for page in pages] == [True, False]


def test_metrics_need_their_token(team, settings):
    settings.METRICS_TOKEN = "secret"
    settings.MIDDLEWARE = ["annotator.pages.metrics.middleware", *settings.MIDDLEWARE]
    jobs.enqueue(team.project, Job.Kind.BUILD)
    assert Client().get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 404
    text = Client().get("/metrics", headers={"Authorization": "Bearer secret"}).text
    assert 'clipjury_jobs{kind="build",state="queued"} 1.0' in text
    assert 'clipjury_request_seconds_count{route="metrics",status="404"} 1.0' in text


def test_a_database_that_is_away_is_a_503(team, monkeypatch):
    def away(*_):
        raise OperationalError("the server closed the connection")

    monkeypatch.setattr("annotator.access.project", away)
    response = team.api(team.lead, "GET", "~/")
    assert (response.status_code, "Try again" in response.json()["detail"]) == (503, True)


def test_a_forgotten_password_is_reset_by_one_mail_to_the_public_address(
    team, settings, mailoutbox
):
    settings.CAN_MAIL, settings.PUBLIC_URL = True, "https://clipjury.example.org"
    accounts.change_password(team.lead, "the forgotten one")
    client, form = team.client(team.lead), {"email": "lead@example.org"}
    client.post("/account/email/", {**form, "password": "a guess"})
    Client().post("/forgot/", form)
    assert mailoutbox == []

    client.post("/account/email/", {**form, "password": "the forgotten one"})
    for _ in range(2):
        Client().post("/forgot/", form, headers={"Host": "other.test"})
    (mail,) = mailoutbox
    join(re.search(r"https://clipjury.example.org(/join/\S+)", mail.body)[1])
    assert log_in("lead", PASSWORD) == 302
    assert client.get("/api/v1/me/").status_code == 401


def test_the_cache_drops_what_was_used_longest_ago_but_nothing_in_use(settings, tmp_path):
    settings.HOME, now = tmp_path, time.time()
    (tmp_path / "cache").mkdir()
    for name, age_s in (("oldest", 3000), ("old", 2000), ("in use", 1)):
        (tmp_path / "cache" / name).write_bytes(bytes(100))
        os.utime(tmp_path / "cache" / name, (now - age_s, now))
    left = []
    for limit in (300, 250, 0):
        bucket.trim_cache(limit, unused_since_s=now - 600)
        left.append(sorted(path.name for path in (tmp_path / "cache").iterdir()))
    assert left == [["in use", "old", "oldest"], ["in use", "old"], ["in use"]]
