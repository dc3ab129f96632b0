import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.services import free_port, postgresql, redis
from tests.videos import numbered_video


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Six different videos of four seconds."""
    folder = tmp_path_factory.mktemp("clips")
    for number in range(6):
        path = folder / f"clip-{number}.mp4"
        numbered_video(path, rate="10", seconds=4, first_number=1000 * number)
    return sorted(folder.iterdir())


class Services:
    """PostgreSQL and Redis, each of which can be stopped and started again."""

    def __init__(self, folder):
        self.folder, self.redis_port = folder, free_port()
        self.running = {"postgresql": ExitStack(), "redis": ExitStack()}
        self.environment = {}

    def start(self, name):
        if name == "redis":
            variable, service = "REDIS_URL", redis(self.redis_port)
        else:
            variable, service = "DATABASE_URL", postgresql(self.folder / "postgresql")
        self.environment[variable] = self.running[name].enter_context(service)

    def stop(self, name):
        self.running[name].close()


@pytest.fixture
def services():
    folder = Path(tempfile.mkdtemp())  # pytest's own folders are closed to PostgreSQL's user
    folder.chmod(0o755)
    running = Services(folder)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        for name in running.running:
            stack.callback(running.stop, name)
            running.start(name)
        yield running


@pytest.fixture(params=["default", "team"])
def set_up(request):
    """None for the embedded defaults, else the team's services."""
    return request.getfixturevalue("services") if request.param == "team" else None
