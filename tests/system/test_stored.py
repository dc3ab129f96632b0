"""What earlier versions stored opens whole. `python -m` on this module adds this version's."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.site import PASSWORD, Person, Site
from tests.system.work import label_everything, rows
from tests.videos import numbered_video

STORED = Path(__file__).with_name("stored")
EXPORTS = ("marks", "table", "videos", "ballots")


def contents(site):
    person = Person(site.url, "lead")
    person.http.get("/login/")
    person.send("POST", "/login/", data={"username": "lead", "password": PASSWORD})
    exports = {kind: rows(site.run("export", "Kept", kind).stdout) for kind in EXPORTS}
    return {
        **exports,
        "build_hash": person.api("GET", "builds/1/")["hash"],
        "confusion": person.api("GET", "runs/1/")["val"]["sample"]["confusion"],
        "rulings": [r["reason"] for r in person.api("GET", "videos/1/review/")["rulings"]],
        "played_bytes": len(person.http.get("/api/v1/videos/1/play/").content),
    }


@pytest.mark.parametrize("kept", ["data-folder", "backup"])
@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_it_opens_with_everything_in_it(folder, kept, tmp_path):
    site = Site(tmp_path / "home")
    if kept == "backup":
        site.run("restore", folder / "backup.zip")
    else:
        shutil.unpack_archive(folder / "data-folder.zip", site.home)
    site.start("--no-workers")
    try:
        assert contents(site) == json.loads((folder / "expected.json").read_text())
    finally:
        site.stop()


def keep(scratch, folder):
    """Three drawn videos with scripted ballots, a ruling, a build and a run."""
    clips = [scratch / f"clip-{number}.mp4" for number in range(3)]
    for number, clip in enumerate(clips):
        numbered_video(clip, rate="10", seconds=4, size=(80, 64), first_number=1000 * number)
    roles = {"lead": "lead", "script-1": "labeller", "script-2": "labeller"}
    folder.mkdir()
    with Site(scratch / "home") as site:
        project = site.project(clips, roles, name="Kept", labellers=2)
        for name in ("script-1", "script-2"):
            label_everything(site.people[name], project)
        ruling = {"start_ms": 3000, "end_ms": 4000, "class_id": 4, "reason": "Scripted."}
        site.people["lead"].api("POST", "videos/1/rulings/", ruling)
        site.run("build", "Kept")
        site.run("train", "Kept")
        (folder / "expected.json").write_text(json.dumps(contents(site), indent=1) + "\n")

    database = site.home / "database" / "clipjury.sqlite3"
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        # Nothing that names the machine, and no live login.
        connection.executescript(
            "UPDATE annotator_job SET worker = '', log = ''; DELETE FROM django_session; VACUUM"
        )
    site.run("backup", folder / "backup.zip")
    bare = scratch / "bare"
    shutil.copytree(site.home / "files", bare / "files")
    (bare / "database").mkdir()
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("VACUUM INTO ?", [str(bare / "database" / database.name)])
    shutil.make_archive(str(folder / "data-folder"), "zip", bare)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        keep(Path(name), STORED / version("clipjury"))
