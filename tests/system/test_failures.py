"""Things die at random moments. No acknowledged ballot is lost, and no job or process is left."""

import os
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from random import Random

import httpx
import psutil
import pytest
import redis

from tests.services import wait_for
from tests.site import Site
from tests.system.work import label_everything, processes_of, rows
from tests.videos import numbered_video

SHORT_LEASE = {"CLIPJURY_LEASE_SECONDS": "4"}


@pytest.fixture(scope="module")
def slow_clips(tmp_path_factory):
    """They need transcoding, so that FFmpeg can be caught at work."""
    folder = tmp_path_factory.mktemp("slow")
    for number in range(5):
        path = folder / f"slow-{number}.avi"
        numbered_video(path, rate="25", seconds=20, codec="mpeg4", first_number=1000 * number)
    return sorted(folder.iterdir())


@contextmanager
def revising(site, project):
    """A labeller revises one ballot again and again. Gives the ends that were acknowledged."""
    person, stop, acknowledged = site.people["only"], threading.Event(), []
    video_id = person.api("POST", f"projects/{project['id']}/next/", {})["video"]["id"]

    def revise():
        for end_ms in range(1, 4000):
            mark = {"start_ms": 0, "end_ms": end_ms, "class_id": project["classes"][0]["id"]}
            with suppress(httpx.TransportError):
                path = f"/api/v1/videos/{video_id}/ballot/"
                if person.send("POST", path, json={"marks": [mark]}).is_success:
                    acknowledged.append(end_ms)
            if stop.wait(0.1):
                return

    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(revise)
        try:
            yield acknowledged
        finally:
            stop.set()
        done.result()
    (ballot,) = site.admin.api("GET", f"videos/{video_id}/review/")["ballots"]
    stored = Counter(revision["marks"][0]["end_ms"] for revision in ballot["revisions"])
    assert acknowledged
    assert {stored[end_ms] for end_ms in acknowledged} == {1}


def named(site, *words):
    """The server's own descendants whose command line has all these words."""
    found = []
    for process in psutil.Process(site.server.pid).children(recursive=True):
        with suppress(psutil.Error):
            line = " ".join(process.cmdline())
            found += [process] if all(word in line for word in words) else []
    return found


def ended(site, video):
    with suppress(httpx.TransportError, AssertionError):
        job = site.admin.api("GET", f"jobs/{video['job']['id']}/")
        return job if job["state"] in ("done", "failed") else None


def assert_prepared(site, video):
    """Done, if need be after the retry that a failure offers, and with whole files."""
    if wait_for(lambda: ended(site, video), "the job to end")["state"] == "failed":
        site.wait_for_job(site.admin.api("POST", f"jobs/{video['job']['id']}/retry/"))
    frame_times = site.admin.http.get(f"/api/v1/videos/{video['id']}/frame-times/")
    assert len(frame_times.content) == 4 * 25 * 20


def test_whatever_is_killed_nothing_is_lost_or_stuck(set_up, tmp_path, clips, slow_clips):
    random = Random(0)
    site = Site(tmp_path / "home", **SHORT_LEASE, **(set_up.environment if set_up else {}))

    def kill_web():
        site.server.kill()
        wait_for(lambda: not processes_of(site), "its children to die with it")
        site.stop()
        site.start()

    def kill(*words):
        with suppress(psutil.NoSuchProcess):
            for process in named(site, *words):
                process.kill()

    def restart(name):
        set_up.stop(name)
        time.sleep(1)
        set_up.start(name)

    blows = [lambda: kill("ffmpeg"), lambda: kill("worker media"), kill_web]
    blows += [lambda: restart("postgresql"), lambda: restart("redis")] if set_up else []
    with site:
        project = site.project(clips[:1], roles={"only": "labeller"})
        with revising(site, project):
            for blow, clip in zip(blows, slow_clips, strict=False):
                video = site.upload(project, clip)
                wait_for(lambda v=video: named(site, "ffmpeg") or ended(site, v), "FFmpeg")
                time.sleep(random.random() / 10)
                blow()
                assert_prepared(site, video)
    wait_for(lambda: not processes_of(site), "every process to end")
    assert "Wrote" in site.run("backup", "every-file-is-there.zip").stderr


def test_jobs_outlive_a_flushed_or_absent_broker(services, tmp_path, clips):
    site = Site(tmp_path / "home", **SHORT_LEASE, **services.environment).start("--no-workers")
    project = site.project(roles={})
    flushed = site.upload(project, clips[0])
    with redis.Redis.from_url(services.environment["REDIS_URL"]) as broker:
        assert broker.llen("media") == 1
        broker.flushall()
    services.stop("redis")
    unsent = site.upload(project, clips[1])
    services.start("redis")
    site.stop()
    with site:
        assert [site.wait_for_job(v["job"])["state"] for v in (flushed, unsent)] == ["done"] * 2


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk]
    if os.geteuid() or subprocess.run(mount).returncode:
        pytest.skip("needs to be root on Linux, to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_work_plainly_and_loses_none(set_up, small_disk, clips, slow_clips):
    site = Site(small_disk / "home", **SHORT_LEASE, **(set_up.environment if set_up else {}))
    site.log = small_disk.with_name("log")
    with site:
        project = site.project(clips[:1], roles={"only": "labeller"})
        with revising(site, project) as acknowledged:
            video = site.upload(project, slow_clips[0])
            with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(2**16))
            files = {"file": ("more.avi", slow_clips[1].read_bytes())}
            refused = site.admin.send(
                "POST", f"/api/v1/projects/{project['id']}/videos/", files=files
            )
            assert "disk" in refused.json()["detail"]
            time.sleep(2)
            (small_disk / "ballast").unlink()
            before = len(acknowledged)
            wait_for(lambda: len(acknowledged) > before, "ballots to be taken again")
            assert_prepared(site, video)


def test_fifty_labellers_at_once_beside_a_build_and_a_run(set_up, tmp_path, clips):
    roles = {f"labeller-{number}": "labeller" for number in range(50)}
    folder = tmp_path / "videos"
    folder.mkdir()
    for number in range(60):
        (folder / f"video-{number}.mp4").symlink_to(clips[number % 6])
    with Site(tmp_path / "home", **(set_up.environment if set_up else {})) as site:
        trained = site.project(clips, {"only": "labeller"}, labellers=1)
        project = site.project(roles=roles)
        label_everything(site.people["only"], trained)
        crowd = [site.people[name] for name in roles]
        site.run("add", project["name"], folder)

        site.wait_for_job(site.admin.api("POST", f"projects/{trained['id']}/builds/", {})["job"])
        run = site.admin.api("POST", f"projects/{trained['id']}/runs/", {})
        build = site.admin.api("POST", f"projects/{trained['id']}/builds/", {"size": 112})
        with ThreadPoolExecutor(len(crowd)) as pool:
            done = list(pool.map(lambda person: label_everything(person, project), crowd))
        for started in (build, run):
            site.wait_for_job(started["job"])

        assert set(Counter(video for videos in done for video in videos).values()) == {4}
        marks = rows(site.run("export", project["name"], "marks").stdout)
        assert len(marks) == len({(row["video"], row["labeller"]) for row in marks}) == 240
    assert "ERROR" not in site.log.read_text()
