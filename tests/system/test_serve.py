import socket
import stat
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.services import wait_for
from tests.site import Person, Site
from tests.system.work import label_everything, processes_of, rows
from tests.videos import numbered_video


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("serve") / "home") as running:
        yield running


def test_the_secret_key_and_the_data_are_private(site):
    key = site.home / "secret-key"
    assert len(key.read_text()) >= 50
    assert [stat.S_IMODE(path.stat().st_mode) for path in (key, site.home)] == [0o600, 0o700]
    assert "URLconf" not in site.admin.http.get("/no-such-page/").text


def test_video_bytes_come_in_ranges_and_only_with_a_login(site, clips):
    (video,) = site.project(clips[:1], roles={})["videos"]
    path = f"/api/v1/videos/{video['id']}/play/"
    whole = site.admin.http.get(path)
    part = site.admin.http.get(path, headers={"Range": "bytes=100-199"})
    assert (whole.content[4:8], whole.headers["content-type"]) == (b"ftyp", "video/mp4")
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert "x-clipjury-send" not in whole.headers
    assert httpx.get(site.url + path, trust_env=False).status_code == 401


def test_slow_video_readers_do_not_starve_the_api(site, tmp_path):
    path = tmp_path / "large.mp4"
    numbered_video(path, rate="10", seconds=2)
    padding = 20 * 2**20  # more than any socket's buffers take
    with path.open("ab") as file:
        file.write((padding + 8).to_bytes(4) + b"free" + bytes(padding))
    (video,) = site.project([path], roles={})["videos"]
    with ExitStack() as stalled:
        for _ in range(40):
            url = f"/api/v1/videos/{video['id']}/play/"
            response = stalled.enter_context(site.admin.http.stream("GET", url))
            assert int(response.headers["content-length"]) > padding
        assert site.admin.api("GET", "me/")["username"] == "admin"


def test_a_port_that_is_taken_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.run("serve", "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert "Choose another with --port" in done.stderr


def test_the_web_process_loads_no_torch(site):
    script = (
        "import sys, annotator.asgi, annotator.urls, annotator.tasks;"
        "print([name for name in ('torch', 'transformers', 'yt_dlp') if name in sys.modules])"
    )
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "annotator.settings"}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert loaded == "[]\n"


def test_ctrl_c_stops_everything_and_a_restart_loses_nothing(site, clips):
    project = site.project(clips[:2], roles={"only": "labeller"}, labellers=1)
    label_everything(site.people["only"], project)
    assert len(processes_of(site)) >= 3
    assert site.stop() == 0
    wait_for(lambda: not processes_of(site), "the workers to end")
    assert "Traceback" not in site.log.read_text()

    site.start()
    assert site.printed_links() == []
    table = site.admin.http.get(f"/api/v1/projects/{project['id']}/export/table/").text
    assert [row["video"] for row in rows(table)] == ["clip-0", "clip-1"]


def test_idle_workers_give_their_memory_back_and_still_serve_their_queues(tmp_path, clips):
    def workers():
        lines = {p.pid: p.info["cmdline"] or [] for p in processes_of(site)}
        return {c[c.index("worker") + 1]: pid for pid, c in lines.items() if "worker" in c}

    with Site(tmp_path / "home", CLIPJURY_LEASE_SECONDS="6") as site:
        first = wait_for(workers, "a worker")
        project = site.project(clips[:1], roles={})
        wait_for(lambda: workers() not in ({}, first), "a fresh worker")
        assert list(workers()) == ["media"]
        assert "1 for media, 1 for train" in site.run("doctor").stdout
        site.wait_for_job(site.upload(project, clips[1])["job"])
    assert "ended with" not in site.log.read_text()


def test_the_demo_gives_a_login_for_each_role_and_work_for_each(tmp_path):
    demo = Site(tmp_path / "home", HF_HUB_OFFLINE="1").start("--no-workers", command="demo")
    try:
        assert "synthetic" in demo.log.read_text()
        labeller, lead, admin = people = [Person(demo.url, "demo") for _ in range(3)]
        for person, link in zip(people, demo.printed_links(), strict=False):
            assert "Synthetic demo" in person.http.get(link, follow_redirects=True).text
        assert labeller.api("POST", "projects/1/next/", {})["progress"] == {"done": 0, "left": 4}
        assert lead.api("GET", "projects/1/disputes/")["count"] >= 3
        classes = admin.api("GET", "projects/1/overview/")["classes"]
        assert min(each["samples"] for each in classes) >= 15
    finally:
        demo.stop()
