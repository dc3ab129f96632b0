import shutil

import pytest
from django.conf import settings

from annotator.actions import jobs
from tests.app.team import Team
from tests.services import postgresql
from tests.videos import numbered_video


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    if settings.POSTGRESQL_FOLDER:
        with postgresql(settings.POSTGRESQL_FOLDER):
            yield
    else:
        yield


@pytest.fixture(autouse=True)
def _no_workers():
    """These tests run jobs themselves, with `team.work()`, and start with no stored files."""
    with jobs.kept_from_workers():
        yield
    shutil.rmtree(settings.HOME / "files")
    (settings.HOME / "files").mkdir()


@pytest.fixture
def team(db, monkeypatch):
    # A heartbeat's own connection would wait for the end of the test's transaction.
    monkeypatch.setattr("annotator.pipelines.attempt.HEARTBEAT_S", 3600)
    return Team()


@pytest.fixture
def committing_team(transactional_db):
    """For tests with threads, commands or workers, which must see each other's commits."""
    return Team()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Three seconds of real video."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    numbered_video(path, rate="10", seconds=3)
    return path
