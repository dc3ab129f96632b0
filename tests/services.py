"""Real PostgreSQL and Redis servers, in temporary folders."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from clipjury.processes import child


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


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
            yield f"postgres://postgres@{str(folder).replace('/', '%2F')}/postgres"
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
