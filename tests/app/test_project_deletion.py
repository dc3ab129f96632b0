import pytest
from django.apps import apps
from django.urls import reverse

from annotator import storage
from annotator.actions import jobs, runs, youtube
from annotator.actions.project_deletion import delete_project
from annotator.errors import Conflict
from annotator.models import AuditEntry, FrameStore, Job, Project, User
from annotator.pipelines.ingest import ingest
from annotator.queries.stored import referenced_keys
from clipjury.processes import Cancelled
from tests.app.study import Study
from tests.app.tour import COOKIES

SITE_WIDE = {"User", "Invitation", "AuditEntry", "YouTubePace"}


def rows():
    models = apps.get_app_config("annotator").get_models()
    return {m.__name__: set(m._default_manager.values_list("pk", flat=True)) for m in models}


def stored():
    return {key for key, _ in storage.objects()}


@pytest.fixture
def site_admin(team):
    return User.objects.create_superuser("site-admin")


def test_all_of_a_project_goes_and_nothing_of_another(team, clip, tmp_path):
    ingest(team.elsewhere, clip, "shared")
    team.work()
    theirs, their_files = rows(), stored()
    study = Study(team, 20, tmp_path)
    ingest(team.project, clip, "shared")
    team.work()
    assert FrameStore.objects.filter(media__videos__project=team.elsewhere).count() == 2
    youtube.save_cookies(team.project, COOKIES.encode())
    running = jobs.claim(runs.start_validation(study.run, None, study.earlier).job_id, "worker")
    part = storage.upload_part(study.arguments["upload_id"])
    part.write_bytes(b"part")
    before = rows()
    left_to_sweep = {key for key in stored() if key.startswith("builds/")}
    left_to_sweep.add(FrameStore.objects.get(media__videos__project=team.elsewhere, size=32).key)
    for name in ("LabelClass", "Guideline", "Membership"):
        own = apps.get_model("annotator", name).objects.filter(project=team.project)
        theirs[name] -= set(own.values_list("pk", flat=True))
    theirs["Project"] = {team.elsewhere.pk}

    assert team.api(study.site_admin, "DELETE", "~/?name=Crowds").status_code == 204

    line = AuditEntry.objects.filter(text__startswith="Deleted the project Crowds, with its").get()
    assert (line.actor, line.project) == ("site-admin", None)
    after = rows()
    assert all(after[name] >= before[name] for name in SITE_WIDE)
    assert {name for name in after if after[name] != theirs[name]} <= SITE_WIDE
    assert stored() == their_files | left_to_sweep
    assert not referenced_keys() & left_to_sweep
    assert not part.exists()
    with pytest.raises(Cancelled), jobs.as_attempt(running):
        pass


@pytest.mark.parametrize("query", ["", "?name=crowds", "?name=Elsewhere"])
def test_without_the_name_it_only_says_what_would_go(team, site_admin, query):
    team.agreed()
    before = rows()
    response = team.api(site_admin, "DELETE", f"~/{query}")
    assert response.status_code == 400
    assert "1 video, 4 ballots, 0 builds and 0 runs" in response.text
    assert rows() | {"AuditEntry": 0} == before | {"AuditEntry": 0}


def test_a_failure_half_way_deletes_nothing(team, monkeypatch):
    team.agreed()
    jobs.enqueue(team.project, Job.Kind.BUILD)
    before = rows()
    monkeypatch.setattr(Project, "delete", lambda project: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        delete_project(team.project, "Crowds")
    assert rows() == before


def test_the_second_of_two_deletions_at_once_is_told_so(team):
    delete_project(Project.objects.get(name="Crowds"), "Crowds")
    with pytest.raises(Conflict, match="Crowds was deleted just now"):
        delete_project(team.project, "Crowds")


def test_the_settings_page_offers_it_to_site_admins_alone(team, site_admin):
    team.agreed()
    page, url = (reverse(name, args=[team.project.pk]) for name in ("settings", "delete-project"))
    assert url not in team.client(team.admin).get(page).text
    client = team.client(site_admin)
    assert "1 video, 4 ballots, 0 builds and 0 runs" in client.get(page).text
    assert "Deleted Crowds." in client.post(url, {"name": "Crowds "}, follow=True).text
    assert list(Project.objects.all()) == [team.elsewhere]
