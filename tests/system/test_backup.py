import json
import stat
import threading
import zipfile

import pytest

from tests.services import wait_for
from tests.site import Site
from tests.system.work import label_everything

EXPORTS = ("marks", "table", "paper", "videos", "ballots")


def contents(site, name):
    exports = {kind: site.run("export", name, kind).stdout for kind in EXPORTS}
    return exports, json.loads(site.run("build", name, "--json").stdout)["hash"]


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory, clips):
    """A backup made while people label in another project, and what it must give back."""
    folder = tmp_path_factory.mktemp("backup")
    with Site(folder / "home") as site:
        project = site.project(clips, roles={"only": "labeller"}, labellers=1)
        busy = site.project(clips[:1], roles={"only": "labeller"})
        labeller = site.people["only"]
        label_everything(labeller, project)
        ruling = {"start_ms": 3000, "end_ms": 3500, "class_id": None, "reason": "Ünclear"}
        site.admin.api("POST", f"videos/{project['videos'][0]['id']}/rulings/", ruling)
        expected = contents(site, project["name"])
        token = site.run("token", "only").stdout.strip()

        video_id = labeller.api("POST", f"projects/{busy['id']}/next/", {})["video"]["id"]
        backup = threading.Thread(target=site.run, args=("backup", folder / "backup.zip"))
        backup.start()
        while backup.is_alive():
            labeller.api("PUT", f"videos/{video_id}/draft/", {"marks": [], "worked_ms": 1})
    return folder / "backup.zip", project, expected, token, site


def test_a_restored_backup_gives_the_same_exports_and_build(backed_up, set_up, tmp_path, clips):
    backup, project, expected, token, _ = backed_up
    site = Site(tmp_path / "home", **(set_up.environment if set_up else {}))
    site.run("restore", backup)
    assert contents(site, project["name"]) == expected

    site.run("project", "After")  # new rows get new IDs
    site.run("backup", "again.zip")
    with zipfile.ZipFile(backup) as first, zipfile.ZipFile(tmp_path / "again.zip") as second:
        for model in ("annotator.ballotrevision", "annotator.user", "knox.authtoken"):
            assert first.read(f"rows/{model}.jsonl") == second.read(f"rows/{model}.jsonl")
        assert token.encode() not in first.read("rows/knox.authtoken.jsonl")


def test_a_backup_is_private_and_overwrites_no_data(backed_up):
    backup, *_, site = backed_up
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "overwrites nothing" in site.run("restore", backup, check=False).stderr


def test_a_damaged_backup_restores_nothing(backed_up, tmp_path):
    with (
        zipfile.ZipFile(backed_up[0]) as whole,
        zipfile.ZipFile(tmp_path / "part.zip", "w") as part,
    ):
        for name in whole.namelist():
            if name != "rows/annotator.ballot.jsonl":
                part.writestr(name, whole.read(name))
    site = Site(tmp_path / "home")
    assert "no whole clipjury backup" in site.run("restore", "part.zip", check=False).stderr

    users, spoilt = whole.getinfo("rows/annotator.user.jsonl"), bytearray(backed_up[0].read_bytes())
    spoilt[spoilt.index(users.filename.encode()) + 60] ^= 0xFF  # early in its packed rows
    (tmp_path / "spoilt.zip").write_bytes(spoilt)
    assert "no whole clipjury backup" in site.run("restore", "spoilt.zip", check=False).stderr
    site.run("restore", backed_up[0])


def test_a_new_install_that_has_been_started_takes_a_restore_once_it_is_stopped(tmp_path):
    old, new = Site(tmp_path / "old"), Site(tmp_path / "new")
    old.run("project", "Crowds")
    old.run("member", "Crowds", "lead", "--role", "lead")  # a link, with the first admin's ID
    old.run("backup", "all.zip")
    with new:
        wait_for(lambda: not new.run("worker", "media", "--check", check=False).returncode, "it")
        assert "Stop the server" in new.run("restore", "all.zip", check=False).stderr
    new.run("restore", "all.zip")
    assert new.run("token", "lead").stdout


def test_an_empty_data_folder_does_not_replace_a_backup(tmp_path):
    (tmp_path / "all.zip").write_text("last night's")
    done = Site(tmp_path / "elsewhere").run("backup", "all.zip", check=False)
    assert "nothing to back up" in done.stderr
    assert (tmp_path / "all.zip").read_text() == "last night's"
