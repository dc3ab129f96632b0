"""Real PostgreSQL and Redis servers, in temporary folders."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import BotoCoreError, ClientError

from clipjury.processes import child

_given_ports = set()


def free_port():
    """Never the same twice: the last may not be in use yet."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_for(condition, what, timeout_s=120):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def _postgresql_programs():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    found = shutil.which("initdb", path=debian) or shutil.which("initdb")
    if not found:
        pytest.skip("needs PostgreSQL: apt install postgresql, or brew install postgresql")
    return Path(found).resolve().parent


@contextmanager
def postgresql(folder):
    """Listens on a socket in `folder`, which keeps its data from one start to the next.

    Gives the DATABASE_URL. The server's user must be able to reach the folder.
    """
    programs = _postgresql_programs()
    quiet = {"stdout": subprocess.DEVNULL, "cwd": folder}
    folder.mkdir(exist_ok=True)
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(folder, "nobody")
        quiet["user"] = "nobody"
    data = folder / "data"
    if not data.exists():
        init = [programs / "initdb", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(init, check=True, **quiet)
    serve = [programs / "postgres", "-D", data, "-k", folder, "-h", "", "-F"]
    with child(serve, stderr=subprocess.DEVNULL, **quiet) as server:
        ready = [programs / "pg_isready", "-q", "-h", folder, "-U", "postgres"]
        wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")
        try:
            yield f"postgres://postgres@/{folder}/postgres"
        finally:
            server.send_signal(2)  # a fast shutdown
            server.wait()


@contextmanager
def redis(port):
    """Gives the REDIS_URL."""
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis: apt install redis-server, or brew install redis")
    serve = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with child(serve, stdout=subprocess.PIPE, text=True) as server:
        assert any("Ready to accept" in line for line in server.stdout)
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def seaweedfs(folder):
    """An S3 server with one empty bucket. Gives the variables that point clipjury at it."""
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS: micromamba install -c conda-forge seaweedfs")
    folder.mkdir()
    port = free_port()
    serve = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    serve += ["-master.telemetry=false", "-s3.port.iceberg=0"]
    serve += ["-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0"]
    for part in ("master", "volume", "filer", "s3"):
        serve += [f"-{part}.port={port if part == 's3' else free_port()}"]
        serve += [f"-{part}.port.grpc={free_port()}"]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test secret"}
    url = f"http://127.0.0.1:{port}"
    s3 = boto3.client(
        "s3", "us-east-1", endpoint_url=url, **{k.lower(): v for k, v in keys.items()}
    )

    def takes_files():
        with suppress(BotoCoreError, ClientError):
            if not s3.list_buckets()["Buckets"]:
                s3.create_bucket(Bucket="clipjury")
            s3.put_object(Bucket="clipjury", Key="ready", Body=b"?")
            return s3.delete_object(Bucket="clipjury", Key="ready")

    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with child(serve, cwd=folder, env={"PATH": os.environ["PATH"], **keys}, **quiet):
        wait_for(takes_files, "SeaweedFS")
        yield {**keys, "AWS_ENDPOINT_URL": url, "CLIPJURY_S3_BUCKET": "clipjury"}
