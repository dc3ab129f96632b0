import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.youtube.fixtures"]

ROOT = Path(__file__).parent.parent

# Each of several test processes has one core; torch's idle threads would spin on the others.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public test data in ../shared/data (see docs/contributing.md)")
    return folder


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slow folders first, so that no process is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("system", "browser", "training"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report
