"""clipjury as users run it: the command, and a real server with its workers."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from itertools import count

import httpx

from clipjury.processes import child
from tests.services import free_port, wait_for

PASSWORD = "a long test password"
LABELLERS = ["labeller-1", "labeller-2", "labeller-3", "labeller-4"]
ROLES = {"lead": "lead", **dict.fromkeys(LABELLERS, "labeller")}


class Person:
    """A logged-in session. `api` sends JSON and gives the answer, which must be a success."""

    def __init__(self, url, name):
        self.name = name
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)

    def join(self, link):
        self.http.get(link).raise_for_status()
        form = {"username": self.name, "password": PASSWORD}
        assert self.send("POST", link, data=form).status_code == 302
        return self

    def send(self, method, path, **options):
        headers = {"X-CSRFToken": self.http.cookies["csrftoken"]}
        return self.http.request(method, path, headers=headers, **options)

    def api(self, method, path, json=None, **options):
        response = self.send(method, f"/api/v1/{path}", json=json, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None


class Site:
    def __init__(self, home, program=(sys.executable, "-m", "annotator.cli"), **environment):
        self.home, self.program, self.port = home, list(program), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {**os.environ, "CLIPJURY_HOME": str(home), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.log = home.with_suffix(".log")
        self.people = {}
        self._running = ExitStack()
        self._numbers = count(1)

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.home.parent,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *options, command="serve"):
        log = self._running.enter_context(self.log.open("w"))
        self.server = self._running.enter_context(
            child(
                [*self.program, command, "--port", str(self.port), *options],
                env=self.environment,
                cwd=self.home.parent,
                stdout=log,
                stderr=log,
            )
        )
        wait_for(self._is_up, "the server")
        return self

    def _is_up(self):
        assert self.server.poll() is None, self.log.read_text()
        return "Ctrl-C stops it" in self.log.read_text()

    def stop(self):
        """Ctrl-C. Gives the exit status."""
        with self._running:
            self.server.send_signal(signal.SIGINT)
            return self.server.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def printed_links(self):
        return re.findall(r"http\S+/join/\S+", self.log.read_text())

    @property
    def admin(self):
        """The site admin, made with the link that the server printed."""
        if "admin" not in self.people:
            self.people["admin"] = Person(self.url, "admin").join(self.printed_links()[-1])
        return self.people["admin"]

    def project(self, videos=(), roles=ROLES, **settings):
        """A new project with these members and prepared videos. Gives its JSON, with `videos`."""
        body = {"name": f"Project {next(self._numbers)}", **settings}
        project = self.admin.api("POST", "projects/", body)
        for name, role in roles.items():
            member = {"username": name, "role": role}
            link = self.admin.api("POST", f"projects/{project['id']}/members/", member)["link"]
            if link:
                self.people[name] = Person(self.url, name).join(link)
        project["videos"] = [self.upload(project, path) for path in videos]
        for video in project["videos"]:
            self.wait_for_job(video["job"])
            video.update(self.admin.api("GET", f"videos/{video['id']}/"))
        return project

    def upload(self, project, path):
        with path.open("rb") as file:
            return self.admin.api("POST", f"projects/{project['id']}/videos/", files={"file": file})

    def wait_for_job(self, job, timeout_s=600):
        def ended():
            now = self.admin.api("GET", f"jobs/{job['id']}/")
            return now if now["state"] not in ("queued", "running") else None

        job = wait_for(ended, f"the {job['kind']} job", timeout_s)
        assert job["state"] == "done", job
        return job
