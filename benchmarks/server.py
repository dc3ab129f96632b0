"""The API beside Label Studio's, each on SQLite with 1,400 videos of 4 scripted ballots.

Latencies are medians of 30 requests by one client, on fresh connections. Throughput is what 8
labellers get done who go round next, open, save and submit for 10 s; a failed request counts for
nothing. The export is every ballot, as each tool writes it by default: the median of 3.

Memory is the sum over `serve` and all its children, half a minute after all that. RSS counts a
library that they share once for each process, and PSS once in all.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from statistics import median
from typing import Any

import psutil

from benchmarks.tools import label_studio, ours
from benchmarks.tools.client import Client, Tool
from benchmarks.tools.study import PAPER_VIDEOS

STEPS = ("list", "next", "open", "save", "submit")
ROUNDS, CLIENTS, LOAD_S, TO_LABEL = 30, 8, 10, 300


def run() -> dict[str, float | None]:
    with label_studio.served(PAPER_VIDEOS, TO_LABEL, CLIENTS) as peer:
        theirs = _measure(peer)
    with ours.served(PAPER_VIDEOS, TO_LABEL, CLIENTS) as clipjury:
        mine = _measure(clipjury)
        mine |= _idle_memory(clipjury.site.server.pid)
    return {
        "latency_speedup": min(theirs[f"{step}_ms"] / mine[f"{step}_ms"] for step in STEPS),
        "throughput_speedup": mine["requests_per_s"] / theirs["requests_per_s"],
        "export_speedup": theirs["export_ms"] / mine["export_ms"],
        **mine,
        **{f"label_studio_{name}": value for name, value in theirs.items()},
    }


def _idle_memory(pid: int) -> dict[str, float]:
    time.sleep(30)
    server = psutil.Process(pid)
    held = [each.memory_full_info() for each in (server, *server.children(recursive=True))]
    return {f"idle_{kind}_mb": sum(getattr(m, kind) for m in held) / 1e6 for kind in ("rss", "pss")}


def _measure(tool: Tool) -> dict[str, float]:
    times: dict[str, list[float]] = {step: [] for step in (*STEPS, "export")}

    def timed(step: str, request: Callable[..., Any], *arguments: Any) -> Any:
        started = time.perf_counter()
        answer = request(*arguments)
        times[step].append(1000 * (time.perf_counter() - started))
        return answer

    for _ in range(3):
        timed("export", tool.export)
    for number in range(ROUNDS):
        labeller = tool.labellers[number % CLIENTS]
        timed("list", tool.list_videos)
        video_id = timed("next", tool.next, labeller)
        for step in STEPS[2:]:
            timed(step, getattr(tool, step), labeller, video_id)

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answered = sum(pool.map(partial(_work, tool, started + LOAD_S), tool.labellers))
    return {
        **{f"{step}_ms": median(values) for step, values in times.items()},
        "requests_per_s": answered / (time.perf_counter() - started),
    }


def _work(tool: Tool, until_s: float, labeller: Client) -> int:
    answered = 0
    while time.perf_counter() < until_s:
        with suppress(RuntimeError):
            video_id = tool.next(labeller)
            answered += 1
            for step in (tool.open, tool.save, tool.submit):
                step(labeller, video_id)
                answered += 1
    return answered
