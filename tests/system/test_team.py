"""docker-compose.yml's own commands and environment, on real PostgreSQL, Redis and S3."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from clipjury.processes import child
from tests.conftest import ROOT
from tests.services import seaweedfs, wait_for
from tests.site import Site
from tests.system.work import label_everything


def compose(**environment):
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose: micromamba install -c conda-forge docker-compose")
    command = ["docker-compose", "--env-file", os.devnull, "--profile", "gpu"]
    return subprocess.run(
        [*command, "config", "--format", "json"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"], **environment},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def containers():
    return json.loads(compose(POSTGRES_PASSWORD="secret").stdout)["services"]


def test_there_is_no_default_password():
    assert "Set POSTGRES_PASSWORD" in compose().stderr


def test_only_the_web_port_is_published_and_everything_is_watched(containers):
    ports = [
        (name, port["host_ip"]) for name, c in containers.items() for port in c.get("ports", [])
    ]
    assert ports == [("web", "127.0.0.1")]
    assert all("healthcheck" in container for container in containers.values())
    (gpu,) = containers["train-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert gpu["capabilities"] == ["gpu"]


def test_machines_that_share_no_disk_go_from_upload_to_a_trained_model(
    containers, services, tmp_path, clips
):
    with ExitStack() as stack:
        bucket = stack.enter_context(seaweedfs(tmp_path / "s3"))

        def machine(name):
            # Only the host names differ from the containers'.
            site = Site(tmp_path / name, **containers[name]["environment"])
            site.environment |= {**services.environment, **bucket, "CLIPJURY_URL": site.url}
            return site

        web = machine("web")
        workers = {name: machine(name) for name in ("media", "train")}
        processes = {}
        for name, site in workers.items():
            command = [*site.program, *containers[name]["command"]]
            processes[name] = stack.enter_context(child(command, env=site.environment))
        command, *options = containers["web"]["command"]
        web.start(*options, "--host", "127.0.0.1", command=command)
        stack.callback(web.stop)

        project = web.project(clips, roles={"only": "labeller"}, labellers=1)
        label_everything(web.people["only"], project)
        web.wait_for_job(web.admin.api("POST", f"projects/{project['id']}/builds/", {})["job"])
        run = web.admin.api("POST", f"projects/{project['id']}/runs/", {})
        web.wait_for_job(run["job"])
        assert web.admin.api("GET", f"runs/{run['id']}/")["val"]["sample"]["count"] > 0

        strip = web.admin.http.get(f"/api/v1/videos/{project['videos'][0]['id']}/filmstrip/")
        assert strip.content.startswith(b"\xff\xd8")
        assert not any(any((site.home / "files").iterdir()) for site in (web, *workers.values()))
        assert "FAILED" not in web.run("doctor").stdout

        check = containers["media"]["healthcheck"]["test"][2:]
        workers["media"].run(*check)
        processes["media"].terminate()
        assert processes["media"].wait(60) == 0
        assert wait_for(lambda: workers["media"].run(*check, check=False).returncode, "its absence")
