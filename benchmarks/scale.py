"""How the pages slow down from the paper's 1,400 videos to 14,000, with 4 scripted ballots each.

Each time is the median of 15 requests by an admin, to a real server on SQLite.
"""

import time
from statistics import median

from benchmarks.tools import ours
from benchmarks.tools.study import PAPER_VIDEOS

PAGES = {
    "overview": "",
    "videos": "videos/",
    "disputes": "disputes/",
    "table": "table/",
    "table_by_length": "table/?order=-length",
    "quality": "quality/",
    "builds": "builds/",
}


def run() -> dict[str, float | None]:
    small, large = _measure(PAPER_VIDEOS), _measure(10 * PAPER_VIDEOS)
    return {
        "worst_slowdown": max(large[page] / small[page] for page in PAGES),
        **{f"{page}_1400_ms": value for page, value in small.items()},
        **{f"{page}_14000_ms": value for page, value in large.items()},
    }


def _measure(videos: int) -> dict[str, float]:
    with ours.served(videos, to_label=10, labellers=4) as tool:

        def milliseconds(path: str) -> float:
            started = time.perf_counter()
            tool.admin.fetch("GET", f"/projects/{tool.project_id}/{path}")
            return 1000 * (time.perf_counter() - started)

        return {page: median(milliseconds(path) for _ in range(15)) for page, path in PAGES.items()}
