"""One project of the `scale` benchmark. Django must be set up before this is imported."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from annotator.actions import jobs
from annotator.pipelines.upgrade import upgrade
from benchmarks import DATA
from tests.app import tour
from tests.app.study import Study, write_marks
from tests.app.team import Team

REPEATS, ENOUGH_S = 5, 1
EXPORTS = ("marks", "table", "paper", "videos", "ballots", "xlsx", "elan", "kinetics")
# From a small process, since a child's peak memory starts at its parent's.
MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(folder: Path, videos: int, empty_database: str) -> dict[str, float]:
    upgrade()
    with jobs.kept_from_workers():
        study = Study(Team(), videos, folder)
        figures = dict(_commands(study, empty_database))  # first, since the tour removes files
        return figures | {f"{stop} ms": _request_ms(study, stop) for stop in tour.stops(study)}


def _request_ms(study: Study, stop: tour.Stop) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < ENOUGH_S:
        with tour.ready(study, stop) as request:
            started = time.perf_counter()
            request()
            times.append(time.perf_counter() - started)
    return 1000 * median(times)


def _commands(study: Study, empty_database: str) -> Iterator[tuple[str, float]]:
    folder, videos = study.folder, len(study.ids)
    name, marks = study.project.name, write_marks(folder / "other.csv", videos, seed=2)
    commands: dict[str, list[object]] = {
        "--help": [],
        "vote": [marks],
        "agreement": [marks, "--json"],
        **{f"export {kind}": [name, kind, "--out", folder / kind] for kind in EXPORTS},
        "split": [folder / "table"],
        "add": [name, min((DATA / "fights").rglob("*.mp4"))],
        "build": [name],
        "member": [name, "another", "--role", "labeller"],
        "token": ["lead"],
        "doctor": [],
        "project": ["Imported"],
        "import marks": ["Imported", marks],
        "import table": ["Imported", folder / "table"],
    }
    for title, arguments in commands.items():
        yield from _command(title, arguments)
    yield from _command("backup", [folder / "backup.zip"])
    empty = {"CLIPJURY_HOME": str(folder / "restored"), "DATABASE_URL": empty_database}
    yield from _command("restore", [folder / "backup.zip"], **empty)


def _command(title: str, arguments: list[object], **env: str) -> Iterator[tuple[str, float]]:
    command = [sys.executable, "-m", "annotator.cli", title.split()[0], *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *command], capture_output=True, env=os.environ | env
    )
    if done.returncode:
        raise RuntimeError(f"clipjury {title} failed: {done.stderr!r}")
    seconds, peak_kb = map(float, done.stdout.split())
    yield f"clipjury {title} ms", 1000 * seconds
    yield f"clipjury {title} MB", peak_kb / 1024
