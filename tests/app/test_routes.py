"""Every route, with every role, an outsider and nobody. A new route fails until it is listed."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from annotator.actions import accounts, classifications, guidelines, jobs, labelling, rulings, runs
from annotator.models import Invitation, Job, User

PEOPLE = ["nobody", "outsider", "labeller", "lead", "admin", "site admin"]
ANYONE, LOGGED_IN, MEMBER, LEAD, ADMIN, SITE_ADMIN = (PEOPLE[first:] for first in range(6))
HOLDER = ["labeller"]  # of the video, whatever their role

# Who may use each route: for all its methods, or by method.
ROUTES = {
    "healthz": ANYONE,
    "metrics": [],  # it has a token of its own
    "login": ANYONE,
    "forgot": ANYONE,
    "set-email": LOGGED_IN,
    "logout": LOGGED_IN,
    "join": ANYONE,
    "home": LOGGED_IN,
    "account": LOGGED_IN,
    "new-token": LOGGED_IN,
    "revoke-token": LOGGED_IN,
    "api:schema": ANYONE,
    "api:me": LOGGED_IN,
    # Projects and people
    "new-project": SITE_ADMIN,
    "delete-project": SITE_ADMIN,
    "project": MEMBER,
    "opt-in": LEAD,
    "settings": ADMIN,
    "add-class": ADMIN,
    "edit-class": ADMIN,
    "merge-classes": ADMIN,
    "people": ADMIN,
    "people-link": ADMIN,
    "people-role": ADMIN,
    "people-remove": ADMIN,
    "api:projects": {"GET": LOGGED_IN, "POST": SITE_ADMIN},
    "api:project": {"GET": MEMBER, "PATCH": ADMIN, "DELETE": SITE_ADMIN},
    "api:preview": ADMIN,
    "api:classes": ADMIN,
    "api:class": ADMIN,
    "api:merge": ADMIN,
    "api:members": {"GET": LEAD, "POST": ADMIN},
    "api:member": ADMIN,
    "api:opt-in": LEAD,
    # Guidelines
    "guidelines": MEMBER,
    "guidelines-edit": LEAD,
    "guidelines-reopen": LEAD,
    "remove-example": LEAD,
    "api:guideline": LEAD,
    "api:read": MEMBER,
    "api:examples": LEAD,
    "api:example": LEAD,
    # Labelling
    "label-next": MEMBER,
    "ballots": MEMBER,
    "editor": HOLDER,
    "api:next": MEMBER,
    "api:task": HOLDER,
    "api:draft": HOLDER,
    "api:ballot": HOLDER,
    "api:skip": HOLDER,
    "api:write-note": HOLDER,
    "api:play": MEMBER,
    "api:filmstrip": MEMBER,
    "api:frame-times": MEMBER,
    # Leading
    "review": LEAD,
    "give-up": LEAD,
    "settle": LEAD,
    "disputes": LEAD,
    "leave-out": LEAD,
    "join-gaps": LEAD,
    "table": LEAD,
    "notes": LEAD,
    "answer": LEAD,
    "quality": LEAD,
    "set-aside": LEAD,
    "close-stuck": LEAD,
    "api:review": LEAD,
    "api:give-up": LEAD,
    "api:rulings": LEAD,
    "api:ruling": LEAD,
    "api:close": LEAD,
    "api:close-stuck": LEAD,
    "api:one-more": LEAD,
    "api:flags": LEAD,
    "api:send-back": LEAD,
    "api:reopen": LEAD,
    "api:set-aside": LEAD,
    "api:reference": LEAD,
    "api:table": LEAD,
    "api:disputes": LEAD,
    "api:leave-out": LEAD,
    "api:join-gaps": LEAD,
    "api:notes": LEAD,
    "api:answer": LEAD,
    "api:overview": LEAD,
    "api:quality": LEAD,
    # Videos
    "videos": LEAD,
    "videos-disk-use": LEAD,
    "videos-bulk": LEAD,
    "videos-groups": LEAD,
    "api:group-videos": LEAD,
    "videos-youtube": LEAD,
    "videos-links": LEAD,
    "videos-cookies": ADMIN,
    "videos-screen": LEAD,
    "videos-decide": LEAD,
    "propose": MEMBER,
    "api:change-videos": LEAD,
    "api:retry-videos": LEAD,
    "api:delete-videos": LEAD,
    "api:disk-use": LEAD,
    "api:thumbnail": MEMBER,
    "api:screen": LEAD,
    "api:uploads": LEAD,
    "api:upload": LEAD,
    "api:youtube": LEAD,
    "api:youtube-search": LEAD,
    "api:youtube-cookies": ADMIN,
    "api:propose": MEMBER,
    "videos-matches": LEAD,
    "videos-match": LEAD,
    "videos-undo-matches": LEAD,
    "videos-search-copies": LEAD,
    "api:matches": LEAD,
    "api:match": LEAD,
    "api:search-copies": LEAD,
    "api:videos": LEAD,
    "api:video": LEAD,
    # Import and export
    "transfer": LEAD,
    "transfer-preview": LEAD,
    "api:import": LEAD,
    "api:export": LEAD,
    # Builds
    "builds": {"GET": LEAD, "POST": ADMIN},
    "builds-preview": ADMIN,
    "build": LEAD,
    "build-delete": ADMIN,
    "api:builds": {"GET": LEAD, "POST": ADMIN},
    "api:build-preview": ADMIN,
    "api:build": {"GET": LEAD, "DELETE": ADMIN},
    "build-samples": LEAD,
    "build-changes": LEAD,
    "build-some-samples": LEAD,
    "build-outdated": LEAD,
    "api:build-samples": LEAD,
    "api:build-sample": LEAD,
    "api:build-changes": LEAD,
    "api:build-export": LEAD,
    "api:build-counts": LEAD,
    # Runs
    "runs": LEAD,
    "runs-start": ADMIN,
    "runs-outlook": ADMIN,
    "runs-bring-back": ADMIN,
    "runs-compare": LEAD,
    "run": LEAD,
    "run-live": LEAD,
    "run-predictions": LEAD,
    "run-onnx": LEAD,
    "run-dismiss": LEAD,
    "run-again": ADMIN,
    "run-validate": ADMIN,
    "run-delete": ADMIN,
    "run-classify": LEAD,
    "run-footage": LEAD,
    "run-delete-footage": LEAD,
    "api:runs": {"GET": LEAD, "POST": ADMIN},
    "api:runs-outlook": LEAD,
    "api:runs-bring-back": ADMIN,
    "api:runs-compare": LEAD,
    "api:runs-tables": LEAD,
    "api:run": {"GET": LEAD, "DELETE": ADMIN},
    "api:run-again": ADMIN,
    "api:run-validate": ADMIN,
    "api:run-predictions": LEAD,
    "api:run-file": LEAD,
    "api:run-onnx": LEAD,
    "api:classifications": LEAD,
    "api:classification": LEAD,
    "api:classification-windows": LEAD,
    "api:classification-segments": LEAD,
    "api:classification-play": LEAD,
    # What a model gives back
    "suspects": LEAD,
    "suspects-settle": LEAD,
    "suspects-check": ADMIN,
    "suspects-usual-order": ADMIN,
    "api:suspects": LEAD,
    "api:run-check": ADMIN,
    "api:model-order": ADMIN,
    "api:scores": LEAD,
    # Jobs and the system
    "system": SITE_ADMIN,
    "system-job": SITE_ADMIN,
    "system-audit": SITE_ADMIN,
    "people-audit": ADMIN,
    "job": LEAD,
    "cancel-job": ADMIN,
    "retry-job": ADMIN,
    "api:job": LEAD,
    "api:cancel": ADMIN,
    "api:retry": ADMIN,
}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + (f"{entry.namespace}:" if entry.namespace else ""))
        else:
            yield f"{prefix}{entry.name}", entry


def methods(route):
    view = getattr(route.callback, "cls", None)
    names = ("get", "post", "put", "patch", "delete") if view else ("get", "post")
    return [name.upper() for name in names if view is None or hasattr(view, name)]


@pytest.fixture
def people(team):
    site_admin = User.objects.create_superuser("site-admin")
    users = [None, team.outsider, team.labellers[0], team.lead, team.admin, site_admin]
    return dict(zip(PEOPLE, users, strict=True))


@pytest.fixture
def arguments(team):
    """One of everything that an address can name, by the name of its parameter."""
    video, other = team.disputed(), team.agreed()
    build = team.project.builds.create(
        number=1, job=jobs.enqueue(team.project, Job.Kind.BUILD), settings={}
    )
    run = runs.start_run(team.project, team.admin, build=build)
    return {
        "project_id": team.project.pk,
        "video_id": video.pk,
        "user_id": team.labellers[1].pk,
        "class_id": team.classes["F"].pk,
        "ruling_id": rulings.rule(team.lead, video, 0, 1000, None).pk,
        "note_id": labelling.write_note(team.labellers[0], video, 0, "Is this a fight?").pk,
        "example_id": guidelines.add_example(other, *team.marks((10, 20, "F"))).pk,
        "job_id": jobs.enqueue(team.project, Job.Kind.BUILD).pk,
        "build_id": build.pk,
        "match_id": team.match(video, other).pk,
        "run_id": run.pk,
        "classification_id": classifications.start(run, "new", "", "absent").pk,
        "file": "weights",
        "token": accounts.issue_link(Invitation.Purpose.PASSWORD, team.lead).split("/")[-2],
        "token_key": "none",
        "upload_id": team.project.uploads.create(author=team.lead, size_bytes=1, wishes={}).pk,
        "kind": "table",
        "build_format": "release",
    }


def is_refusal(response):
    to_login = response.status_code == 302 and response["Location"].startswith("/login/?next=")
    return to_login or response.status_code in (401, 403, 404)


def test_every_route_is_listed():
    assert sorted(name for name, _ in routes()) == sorted(ROUTES)


@pytest.mark.parametrize("person", PEOPLE)
def test_each_route_admits_exactly_those_listed(team, people, arguments, person):
    wrong = []
    for name, route in routes():
        url = reverse(name, kwargs={key: arguments[key] for key in route.pattern.converters})
        for method in methods(route):
            allowed = ROUTES[name][method] if isinstance(ROUTES[name], dict) else ROUTES[name]
            with transaction.atomic():
                client = team.client(people[person])
                with CaptureQueriesContext(connection) as queries:
                    response = client.generic(method, url)
                transaction.set_rollback(True)
            if response.status_code == 405:
                continue
            wrote = any(q["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for q in queries)
            if is_refusal(response) == (person in allowed) or (wrote and person not in allowed):
                wrong.append(f"{method} {name}: {response.status_code}")
    assert wrong == []


def test_a_labeller_gets_no_bytes_of_a_video_that_they_were_not_given(team):
    video = team.video()
    team.give(team.labellers[0], video)
    for part in ("play", "filmstrip", "frame-times"):
        statuses = [
            team.api(labeller, "GET", f"videos/{video.pk}/{part}/").status_code
            for labeller in team.labellers[:2]
        ]
        assert statuses == [200, 404]
