from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tools.client import Client
from benchmarks.tools.study import FOOTAGE, scripted
from clipjury.formats.marks import marks_lines
from tests.site import Site


class Clipjury:
    def __init__(self, site: Site, labelled: int, to_label: int, labellers: int) -> None:
        roles = {f"labeller-{number}": "labeller" for number in range(labellers)}
        project = site.project(roles=roles)
        marks, clips = site.home.with_name("marks.csv"), site.home.with_name("clips")
        marks.write_text("".join(marks_lines(scripted(labelled))))
        site.run("import", project["name"], marks)
        clips.mkdir()
        for number in range(to_label):
            (clips / f"new-{number:05}.mp4").symlink_to(FOOTAGE)
        site.run("add", project["name"], clips)

        self.site, self.url, self.project_id = site, site.url, project["id"]
        self.admin = Client(site.admin.http)
        self.labellers = [Client(site.people[name].http) for name in roles]
        self._project = f"/api/v1/projects/{self.project_id}"
        mark = {"start_ms": 10_000, "end_ms": 20_000, "class_id": project["classes"][3]["id"]}
        self._draft = {"marks": [mark], "watched": [[0, 20_000]], "worked_ms": 1000}

    def list_videos(self) -> None:
        self.admin.fetch("GET", f"{self._project}/videos/?page_size=50")

    def export(self) -> None:
        self.admin.fetch("GET", f"{self._project}/export/marks/")

    def next(self, labeller: Client) -> int:
        return labeller.call("POST", f"{self._project}/next/", {})["video"]["id"]

    def open(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("GET", f"/api/v1/videos/{video_id}/task/")

    def save(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("PUT", f"/api/v1/videos/{video_id}/draft/", self._draft)

    def submit(self, labeller: Client, video_id: int) -> None:
        labeller.fetch("POST", f"/api/v1/videos/{video_id}/ballot/", self._draft)


@contextmanager
def served(labelled: int, to_label: int, labellers: int) -> Iterator[Clipjury]:
    """`clipjury serve` on its defaults, workers included."""
    with TemporaryDirectory() as folder, Site(Path(folder) / "home") as site:
        yield Clipjury(site, labelled, to_label, labellers)
