"""Schemathesis sends the API whatever its OpenAPI document allows, and what it does not."""

import os
import subprocess
import sys
from pathlib import Path

from tests.site import Site
from tests.system.work import label_everything

EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "15")
IDS = ("project_id", "video_id", "class_id", "build_id", "job_id", "ruling_id", "note_id")


def test_no_request_gives_a_server_error(set_up, tmp_path, clips):
    site = Site(tmp_path / "home", **(set_up.environment if set_up else {}))
    with site:
        project = site.project(clips, roles={"only": "labeller"}, labellers=1)
        label_everything(site.people["only"], project)
        site.wait_for_job(site.admin.api("POST", "projects/1/builds/", {})["job"])
        site.admin.api("PUT", "projects/1/opt-in/", {"labels": True})
        site.admin.api("POST", "videos/1/one-more/")
        site.admin.api("POST", "projects/1/next/", {})
        site.admin.api("POST", "videos/1/notes/", {"at_ms": 0, "text": "A note."})
        site.admin.api("POST", "videos/2/rulings/", {"start_ms": 0, "end_ms": 9, "class_id": None})
    token = site.run("token", "admin").stdout.strip()
    known = "".join(f'"path.{name}" = 1\n' for name in IDS)
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n{known}"path.user_id" = 2\n')

    # With no worker and no search, nothing that is asked for can reach YouTube.
    site.start("--no-workers")
    try:
        fuzz = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/"]
        fuzz += ["--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error"]
        fuzz += ["--phases", "fuzzing", "--max-examples", EXAMPLES, "--seed", "0"]
        fuzz += ["--exclude-path-regex", "search|/schema/", "--suppress-health-check", "all"]
        fuzz += ["--exclude-name", "PATCH /api/v1/uploads/{upload_id}/"]  # it cannot write tus
        # Deletions come last, or the others would find nothing.
        for which in ("--exclude-method", "--include-method"):
            done = subprocess.run([*fuzz, which, "DELETE"], cwd=tmp_path, capture_output=True)
            assert done.returncode == 0, done.stdout.decode()[:6000] + site.log.read_text()[-6000:]
    finally:
        site.stop()
