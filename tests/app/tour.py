"""One real request to every route of a `Study`, for counting queries and for timing."""

from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from annotator import storage
from annotator.models import User
from annotator.queries import builds
from tests.app.test_routes import methods, routes
from tests.scripted_runs import write_run
from tests.site import PASSWORD

# The first waits for YouTube, and the second exists only with a token of its own.
LEFT_OUT = {"api:youtube-search", "metrics"}
LINK = "https://youtu.be/aaaaaaaaaaa"
COOKIES = "# Netscape HTTP Cookie File\n.youtube.com\tTRUE\t/\tTRUE\t0\tname\tvalue\n"


@dataclass
class Stop:
    method: str
    route: str
    body: dict = field(default_factory=dict)  # a GET's or DELETE's query
    note: str = ""
    who: User | None = None
    arguments: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)

    def __str__(self):
        return f"{self.method} {self.route} {self.note}".strip()


def stops(study):
    """Those that remove files come last, since a rollback does not bring a file back."""
    listed = [*_reads(study), *_writes(study), *_removals(study)]
    named = {(stop.method, stop.route) for stop in listed if not stop.note}
    posted = {stop.route for stop in listed if stop.method != "GET"}
    plain = [
        Stop("GET", name)
        for name, route in routes()
        if ("GET", name) not in named and name not in LEFT_OUT and _answers_get(name, route, posted)
    ]
    return [*plain, *listed]


FORM_PAGES = {
    *("login", "forgot", "join", "account", "new-project", "settings", "people"),
    *("guidelines-edit", "guidelines-reopen", "builds"),
}


def _answers_get(name, route, posted):
    if name.startswith("api:"):
        return "GET" in methods(route)
    return name in FORM_PAGES or name not in posted


def _reads(study):
    team, ids = study.team, {name: each.pk for name, each in study.team.classes.items()}
    held = {"who": team.labellers[3], "arguments": {"video_id": study.held.pk}}
    real = {"arguments": {"video_id": study.real.pk}}
    runs = {"run": [run.pk for run in study.project.runs.all()]}
    video = builds.manifest(study.build).videos[0]
    sample = {"video": video.name, "first_frame": video.instances[0].first_frames[0]}
    yield from (Stop("GET", name, **held) for name in ("editor", "api:task"))
    for name in ("play", "filmstrip", "frame-times", "thumbnail"):
        yield Stop("GET", f"api:{name}", **real)
    for name in ("project", "ballots"):
        yield Stop("GET", name, note="as a labeller", who=team.labellers[0])
    for name in ("runs-compare", "api:runs-compare", "api:runs-tables"):
        yield Stop("GET", name, runs)
    yield Stop("GET", "runs-outlook", {"model": "quick", "build": study.build.pk})
    yield Stop("GET", "api:build-sample", sample)
    yield Stop("GET", "api:build-export", arguments={"build_format": "build"})
    yield Stop("GET", "api:export", arguments={"kind": "marks"})
    for kind in ("table", "paper", "videos", "ballots", "xlsx", "elan", "kinetics", "activitynet"):
        yield Stop("GET", "api:export", note=kind, arguments={"kind": kind})
    for name, query in [
        ("videos", {"page": 10**6}),
        ("videos", {"search": "camera-3"}),
        ("videos", {"state": "failed"}),
        ("videos", {"class_id": ids["F"]}),
        ("table", {"page": 10**6}),
        ("table", {"order": "-length", "class_id": ids["LVG"]}),
        ("table", {"support": "ruled"}),
        ("disputes", {"between": ids["F"], "against": ids["N"]}),
        ("disputes", {"labeller": team.labellers[0].pk}),
        ("disputes", {"gap_ms": 500}),
        ("guidelines-reopen", {"class_id": ids["F"]}),
        ("build-changes", {"to": study.earlier.pk}),
        ("run-predictions", {"unit": "sample", "wrong": "on"}),
    ]:
        yield Stop("GET", name, query, note=f"by {', '.join(query)}")


def _writes(study):
    team, ids = study.team, {name: each.pk for name, each in study.team.classes.items()}
    held = {"who": team.labellers[3], "arguments": {"video_id": study.held.pk}}
    started = {"arguments": {"video_id": study.started.pk}}
    proposed = {"arguments": {"video_id": study.unscreened.pk}}
    failed = {"arguments": {"job_id": study.failed.pk}}
    newcomer = {"who": team.labellers[2]}
    mark = {"start_ms": 10_000, "end_ms": 20_000, "class_id": ids["F"]}
    some = {"videos": study.ids[:5]}
    settings = {
        name: getattr(study.project, name)
        for name in ("name", "labellers", *vars(study.project.sampling))
    }
    index = "video,group\n" + "".join(f"video-{n:05},g{n // 3}\n" for n in range(len(study.ids)))
    index_file = {"file": ("index.csv", index.encode())}
    marks_file = {"file": ("marks.csv", study.marks.read_bytes())}
    clip = {"file": ("other.mp4", study.clip.read_bytes())}
    run_folder = write_run(study.folder / "run", builds.manifest(study.build))
    run_files = {"files": [(path.name, path.read_bytes()) for path in run_folder.iterdir()]}
    tus = {"Upload-Length": "9", "Upload-Metadata": f"filename {b64encode(b'a.mp4').decode()}"}
    new_password = dict.fromkeys(["new_password1", "new_password2"], PASSWORD * 2)
    table = [
        # Accounts and people
        ("POST login", {"username": "site-admin", "password": PASSWORD}),
        ("POST logout", {}),
        ("POST forgot", {"email": "lead@example.org"}),
        ("POST join", {"password": PASSWORD}),
        ("POST account", {"old_password": PASSWORD, **new_password}),
        ("POST set-email", {"email": "admin@example.org", "password": PASSWORD}),
        ("POST new-token, POST revoke-token, POST people-link", {}),
        ("PATCH api:me", {"blur": True}),
        ("POST people, POST api:members", {"username": "newcomer", "role": "labeller"}),
        ("POST people-role, PATCH api:member", {"role": "lead"}),
        ("POST people-remove, DELETE api:member", {}),
        ("POST opt-in, PUT api:opt-in", {"labels": True}, {"who": team.lead}),
        # Projects, classes and guidelines
        ("POST new-project, POST api:projects", {"name": "Another", "labellers": 3}),
        ("POST settings, POST api:preview, PATCH api:project", {**settings, "unanimous": True}),
        ("POST add-class, POST api:classes, POST edit-class, PATCH api:class", {"name": "New"}),
        ("POST merge-classes", {"source": ids["F"], "target": ids["LVG"]}),
        ("POST api:merge", {"into": ids["LVG"]}),
        ("POST guidelines-edit, PUT api:guideline", {"version": 1, "text": "Look twice."}),
        ("POST guidelines-reopen, POST api:reopen", {"class_id": ids["F"]}),
        ("POST api:read", {"version": 1}),
        ("POST api:examples, POST api:rulings", mark),
        ("POST remove-example, DELETE api:example, DELETE api:ruling", {}),
        # Labelling and leading
        ("POST label-next, POST api:next", {}, newcomer),
        ("PUT api:draft, POST api:ballot", {"marks": [mark]}, held),
        ("POST api:skip", {"reason": "broken"}, held),
        ("POST api:write-note", {"at_ms": 0, "text": "Is this one?"}, held),
        ("POST give-up, POST api:give-up, POST api:close", {}, started),
        ("POST close-stuck, POST api:close-stuck, POST api:one-more, POST api:send-back", {}),
        ("POST leave-out, POST api:leave-out, POST join-gaps, POST api:join-gaps", {}),
        ("POST answer, PUT api:answer", {"answer": "Yes."}),
        ("POST set-aside, PUT api:set-aside", {"aside": True}),
        ("PUT api:reference, DELETE api:reference", {}),
        ("PATCH api:flags", {"practice": True}),
        # Videos
        ("POST api:videos, POST run-classify, POST api:classifications", clip),
        ("POST api:uploads", {}, {"headers": tus}),
        ("PATCH api:upload", b"part", {"headers": {"Upload-Offset": "0"}}),
        ("POST videos-bulk", {"action": "exclude", "everything": True}),
        ("POST api:change-videos", {**some, "group": "one camera"}),
        ("POST api:retry-videos", some),
        ("POST videos-groups, POST api:group-videos", index_file),
        ("POST videos-links, POST api:youtube, POST propose, POST api:propose", {"links": [LINK]}),
        ("POST videos-cookies", {"file": ("cookies.txt", COOKIES.encode())}),
        ("PUT api:youtube-cookies", {"text": COOKIES}),
        ("DELETE api:youtube-cookies", {}),
        ("POST videos-decide, POST api:screen", {"decision": "keep"}, proposed),
        ("POST videos-match, PUT api:match, POST videos-undo-matches", {"joined": False}),
        ("PUT api:matches", {"joined": False}),
        ("POST videos-search-copies, POST api:search-copies", {}),
        ("POST transfer-preview, POST api:import", marks_file),
        # Builds, runs and jobs
        ("POST builds, POST api:builds, POST api:build-preview", {}),
        ("POST runs-start", {"model": "quick", "build": study.build.pk}),
        ("POST api:runs, POST run-again, POST api:run-again, POST run-dismiss", {}),
        ("POST run-validate", {"build": study.earlier.pk}),
        ("POST api:run-validate", {"build_id": study.earlier.pk}),
        ("POST runs-bring-back, POST api:runs-bring-back", run_files),
        ("POST run-onnx, POST api:run-onnx, POST api:run-check, POST api:scores", {}),
        ("POST suspects-check", {"run": study.run.pk}),
        ("POST suspects-usual-order, DELETE api:model-order", {}),
        ("POST cancel-job, POST api:cancel, POST retry-job, POST api:retry", {}, failed),
    ]
    for requests, body, *options in table:
        for request in requests.split(", "):
            yield Stop(*request.split(), body, **dict(*options))


def _removals(study):
    unused = {"build_id": study.unused.pk}
    yield Stop("POST", "api:delete-videos", {"videos": study.ids[:5]})
    for method, name in [("POST", "build-delete"), ("DELETE", "api:build")]:
        yield Stop(method, name, arguments=unused)
    for name in ("run-delete-footage", "run-delete"):
        yield Stop("POST", name)
    for name in ("api:upload", "api:classification", "api:run"):
        yield Stop("DELETE", name)
    for method, name in [("POST", "delete-project"), ("DELETE", "api:project")]:
        yield Stop(method, name, {"name": study.project.name})


def _as_upload(value):
    if isinstance(value, list):
        return [_as_upload(each) for each in value]
    return SimpleUploadedFile(*value) if isinstance(value, tuple) else value


@contextmanager
def ready(study, stop):
    """Gives a function that makes the request and reads its whole answer. It is rolled back."""
    names = dict(routes())[stop.route].pattern.converters
    given = study.arguments | stop.arguments
    url = reverse(stop.route, kwargs={name: given[name] for name in names})
    body, options = stop.body, {"headers": stop.headers}
    if isinstance(body, bytes):
        options["content_type"] = "application/offset+octet-stream"
    elif {"file", "files"} & body.keys():
        body = {name: _as_upload(value) for name, value in body.items()}
    elif stop.method == "DELETE":
        body, options["query_params"] = "", body
    elif stop.route.startswith("api:") and stop.method != "GET":
        options["content_type"] = "application/json"

    def request():
        response = getattr(client, stop.method.lower())(url, body, **options)
        for _ in response:
            pass
        refusals = [str(m) for m in response.wsgi_request._messages if m.level_tag == "error"]
        assert response.status_code < 400, f"{stop}: {response.content[-300:]}"
        assert not refusals, f"{stop}: {refusals}"
        assert b"errorlist" not in getattr(response, "content", b""), f"{stop}: a form's error"

    with transaction.atomic():
        client = study.team.client(stop.who or study.site_admin)
        yield request
        transaction.set_rollback(True)
    storage.upload_part(given["upload_id"]).unlink(missing_ok=True)
