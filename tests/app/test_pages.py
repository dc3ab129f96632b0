"""What holds for every page and list."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.actions import classes, guidelines, labelling, members, projects, rulings
from annotator.models import Role
from tests.app.test_routes import routes

MARKUP = "<img src=x onerror=alert(1)>"


def project_urls(team):
    return [
        reverse(name, args=[team.project.pk])
        for name, route in routes()
        if list(route.pattern.converters) == ["project_id"]
    ]


def fill(team, name):
    video = team.disputed(f"{name} disputed")
    labelling.write_note(team.labellers[0], video, 0, name)
    rulings.rule(team.lead, video, 0, 5000, team.classes["N"].pk, reason=name)
    guidelines.add_example(team.agreed(f"{name} agreed"), *team.marks((10, 20, "F")))
    team.submit(team.member(f"{name} labeller"), team.video(f"{name} open"))
    team.submit(team.admin, team.video(f"{name} admin's"))
    return video


@pytest.fixture
def client(team):
    members.set_member(team.project, team.admin, Role.ADMIN, labels=True)
    return team.client(team.admin)


def test_query_counts_do_not_grow_with_rows(team, client):
    def counts():
        found = {}
        for url in project_urls(team):
            client.get(url)  # records what is seen for the first time
            with CaptureQueriesContext(connection) as queries:
                client.get(url)
            found[url] = len(queries)
        return found

    fill(team, "first")
    few = counts()
    for name in "abc":
        fill(team, name)
    assert counts() == few


def test_markup_in_names_notes_and_classes_stays_text(team, client):
    projects.update_settings(team.project, {"name": MARKUP})
    classes.update_class(team.classes["F"], name=MARKUP, title=f'"{MARKUP}')
    guidelines.publish(team.lead, team.project, MARKUP, {str(team.classes["F"].pk): MARKUP}, 1)
    video = fill(team, MARKUP)
    own = team.admin.ballots.get().video_id
    urls = [*project_urls(team), "/", video.get_absolute_url(), reverse("editor", args=[own])]
    responses = [client.get(url, follow=True) for url in urls if not url.startswith("/api/")]
    pages = [
        response
        for response in responses
        if "<title>" in response.text and response.status_code == 200
    ]
    assert len(pages) > 12
    for page in pages:
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
        assert "unsafe" not in page["Content-Security-Policy"]


def test_nonsense_in_a_query_string_is_no_server_error(team, client):
    fill(team, "first")
    names = "page order video class_id between labeller max_samples support state search build"
    for value in ("%00", "-1", "9" * 30, "x'"):
        query = "&".join(f"{name}={value}" for name in names.split())
        assert all(client.get(f"{url}?{query}").status_code < 500 for url in project_urls(team))


def test_the_openapi_document_is_valid_and_complete(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/videos/{video_id}/ballot/" in (tmp_path / "schema.yaml").read_text()


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
