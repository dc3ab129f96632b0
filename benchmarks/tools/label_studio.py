import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import platformdirs

from benchmarks.tools.client import Client
from benchmarks.tools.study import FOOTAGE, MEAN_LENGTH_MS, scripted
from clipjury.algorithms.segments import Mark
from clipjury.processes import child
from tests.services import free_port, wait_for
from tests.site import PASSWORD

VERSION = "1.23.2"
FPS = 25
CONFIG = (
    '<View><TimelineLabels name="labels" toName="video">'
    + "".join(f'<Label value="{name}"/>' for name in MEAN_LENGTH_MS)
    + f'</TimelineLabels><Video name="video" value="$video" frameRate="{FPS}"/></View>'
)


def _ranges(marks: list[Mark[str]]) -> list[dict[str, Any]]:
    return [
        {
            "type": "timelinelabels",
            "from_name": "labels",
            "to_name": "video",
            "value": {
                "ranges": [{"start": start_ms * FPS // 1000 + 1, "end": end_ms * FPS // 1000}],
                "timelinelabels": [label],
            },
        }
        for start_ms, end_ms, label in marks
    ]


class LabelStudio:
    def __init__(self, url: str, labelled: int, to_label: int, labellers: int) -> None:
        self.url = url
        self.admin = self._sign_up("admin")
        self.labellers = [self._sign_up(f"labeller-{number}") for number in range(labellers)]
        settings = {"title": "Study", "label_config": CONFIG, "maximum_annotations": 4}
        self.project_id = self.admin.call("POST", "/api/projects/", settings)["id"]
        storage = {"project": self.project_id, "path": str(FOOTAGE.parent)}
        self.admin.call("POST", "/api/storages/localfiles/", storage)

        address = f"/data/local-files/?d={FOOTAGE.parent.name}/{FOOTAGE.name}"
        tasks: list[dict[str, Any]] = [
            {
                "data": {"video": f"{address}&video={name}"},
                "annotations": [
                    {"result": _ranges(marks), "completed_by": number}
                    for number, marks in enumerate(ballots.values(), 1)
                ],
            }
            for name, _, ballots in scripted(labelled)
        ]
        tasks += [{"data": {"video": f"{address}&video=new-{n}"}} for n in range(to_label)]
        self.admin.call("POST", f"/api/projects/{self.project_id}/import", tasks)
        self._draft = {"result": _ranges([Mark(10_000, 20_000, "F")]), "lead_time": 1}

    def _sign_up(self, name: str) -> Client:
        with httpx.Client(base_url=self.url, timeout=60, trust_env=False) as session:
            session.get("/user/signup/")
            form = {"email": f"{name}@example.org", "password": PASSWORD}
            form["csrfmiddlewaretoken"] = session.cookies["csrftoken"]
            session.post("/user/signup/", data=form)
            return Client(session)

    def list_videos(self) -> None:
        self.admin.fetch("GET", f"/api/tasks/?project={self.project_id}&page=1&page_size=50")

    def export(self) -> None:
        self.admin.fetch("GET", f"/api/projects/{self.project_id}/export?exportType=JSON")

    def next(self, labeller: Client) -> int:
        return labeller.call("GET", f"/api/projects/{self.project_id}/next/")["id"]

    def open(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("GET", f"/api/tasks/{video_id}/?project={self.project_id}")

    def save(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("POST", f"/api/tasks/{video_id}/drafts", self._draft)

    def submit(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("POST", f"/api/tasks/{video_id}/annotations/", self._draft)


def _program() -> Path:
    """From a virtual environment of its own, made on first use."""
    folder = platformdirs.user_cache_path("clipjury-benchmarks") / f"label-studio-{VERSION}"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for wanted in ([f"label-studio=={VERSION}"], ["--upgrade", "sentry-sdk"]):
            install = [str(folder / "bin" / "pip"), "install", "--quiet", *wanted]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder / "bin" / "label-studio"


@contextmanager
def served(labelled: int, to_label: int, labellers: int) -> Iterator[LabelStudio]:
    """`label-studio start` on SQLite, with everything that calls home turned off."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment = {
        **{name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "LANG")},
        **dict.fromkeys(["SENTRY_DSN", "FRONTEND_SENTRY_DSN"], ""),
        **dict.fromkeys(["COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"], "false"),
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(FOOTAGE.parent.parent),
    }

    def is_up() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success
        return False

    with TemporaryDirectory() as folder:
        start = [str(_program()), "start", "--no-browser", "--data-dir", folder]
        start += ["--internal-host", "127.0.0.1", "--port", str(port)]
        quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
        with child(start, env=environment, cwd=folder, **quiet):
            wait_for(is_up, "Label Studio", timeout_s=600)
            yield LabelStudio(url, labelled, to_label, labellers)
