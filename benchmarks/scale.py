"""Every route and command, with 10, 1,400 and 14,000 videos, on SQLite and on PostgreSQL.

The project is `tests/app/study.py`: four scripted ballots a video, with rulings, notes, copies,
builds, runs and suspects in proportion. The requests are those of `tests/app/tour.py`. Each goes
through all of Django but no socket, and is rolled back; its time is the median of five, or of as
many as fit in a second. A command is a process of its own, timed once, with its peak memory.
What decodes video is left out: `train`, `classify`, and the exports `clips` and `release`.
The two databases are measured at the same time, so each has about one core.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tools.apart import start_django
from benchmarks.tools.study import PAPER_VIDEOS
from tests.services import postgresql

SIZES = (10, PAPER_VIDEOS, 10 * PAPER_VIDEOS)


def run() -> dict[str, float | None]:
    with ThreadPoolExecutor(2) as pool:
        on_sqlite, on_postgresql = pool.map(_at_each_size, ["sqlite", "postgresql"])
    return {**on_sqlite, **on_postgresql}


def _at_each_size(database: str) -> dict[str, float]:
    return {
        f"{name}, {database}, {videos}": value
        for videos in SIZES
        for name, value in measure(database, videos).items()
    }


def measure(database: str, videos: int) -> dict[str, float]:
    with (
        TemporaryDirectory() as name,
        _database(database, Path(name, "first")) as url,
        _database(database, Path(name, "second")) as empty_url,
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        return process.submit(_tour, Path(name), videos, url, empty_url).result()


@contextmanager
def _database(kind: str, folder: Path) -> Iterator[str]:
    if kind == "sqlite":
        yield ""
    else:
        folder.parent.chmod(0o755)  # the server may run as another user
        with postgresql(folder) as url:
            yield url


def _tour(folder: Path, videos: int, url: str, empty_url: str) -> dict[str, float]:
    start_django(folder / "home", url)
    from benchmarks.tools import touring

    return touring.measure(folder, videos, empty_url)
