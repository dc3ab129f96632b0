"""Searching, listing and downloading from YouTube. yt-dlp runs as a child process, so that it
can be stopped, and an upgrade of it counts at once."""

import datetime
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from clipjury.errors import ClipjuryError
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from clipjury.media.youtube_links import SITE, Link
from clipjury.processes import child

USUAL_RESULTS = 30
MAX_RESULTS = 200
MAX_LISTED = 5000  # the most that a playlist holds
SEARCH_TIMEOUT_S = 90
# YouTube's own three lengths, with their numbers in its search filter.
LENGTHS = {
    "short": ("Under 4 minutes", 1),
    "medium": ("4 to 20 minutes", 3),
    "long": ("Over 20 minutes", 2),
}

_COOKIE = re.compile(
    r"(?:#HttpOnly_)?(\.?)((?:[\w-]+\.)*youtube\.com)\t\w+\t(/\S*\t(?:TRUE|FALSE)\t[\d.]*\t\S+\t.*)"
)


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    channel: str
    duration_ms: int | None
    live: bool
    thumbnail: str = ""  # a data: address, so that no browser asks YouTube for it


@dataclass(frozen=True)
class Download:
    path: Path
    duration_s: float | None  # as YouTube states it
    title: str
    channel: str
    date: datetime.date | None
    licence: str


def youtube_cookies(text: str) -> str:
    """YouTube's own lines of a cookies.txt. The rest, which could open other sites, is dropped."""
    found = filter(None, map(_COOKIE.fullmatch, text.splitlines()))
    # Python refuses, and quotes, a line whose second column disagrees with the leading dot.
    lines = [f"{m[1]}{m[2]}\t{'TRUE' if m[1] else 'FALSE'}\t{m[3]}\n" for m in found]
    if not lines:
        raise ClipjuryError(
            "The file has no cookies for youtube.com. "
            "Export them from a browser as cookies.txt, in the Netscape format."
        )
    return "".join(["# Netscape HTTP Cookie File\n", *lines])


def search(
    words: str, most: int, length: str = "", creative_commons: bool = False, cookies: str = ""
) -> list[Entry]:
    # A protocol buffer. Its field 2 holds the filters: 2 is the type, 3 the length, 6 the licence.
    filters = bytes([2 << 3, 1])
    filters += bytes([3 << 3, LENGTHS[length][1]]) if length else b""
    filters += bytes([6 << 3, 1]) if creative_commons else b""
    sp = b64encode(bytes([2 << 3 | 2, len(filters)]) + filters).decode()
    give_up_at = time.monotonic() + SEARCH_TIMEOUT_S

    def on_progress(_: float) -> None:
        if time.monotonic() > give_up_at:
            raise YouTubeFailed(Cause.NETWORK)

    url = f"{SITE}/results?{urlencode({'search_query': words, 'sp': sp})}"
    found = _ask(cookies, on_progress, url=url, most=min(most, MAX_RESULTS), thumbnails=True)
    return list({entry["id"]: Entry(**entry) for entry in found}.values())


def listed(link: Link, cookies: str, on_progress: Callable[[float], None]) -> list[Entry]:
    """The first `MAX_LISTED` videos of a playlist, or the newest of a channel."""
    found = _ask(cookies, on_progress, url=link.url, most=MAX_LISTED, thumbnails=False)
    return [Entry(**entry) for entry in found]


def download(
    video_id: str, folder: Path, cookies: str, on_progress: Callable[[float], None]
) -> Download:
    got = _ask(cookies, on_progress, url=Link("video", video_id).url, folder=str(folder))
    date = got["date"] and datetime.date.fromisoformat(got["date"])
    return Download(**{**got, "path": Path(got["path"]), "date": date})


def _ask(cookies: str, on_progress: Callable[[float], None], **request: Any) -> Any:
    """Cookies go by pipe: arguments, the environment and files are open to other eyes."""
    request |= {"cookies": cookies, "proxy": os.environ.get("CLIPJURY_YOUTUBE_PROXY", "")}
    command = [sys.executable, "-P", "-m", "clipjury.media.youtube_child"]
    with (
        tempfile.TemporaryFile() as log,
        child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        assert process.stdin
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        while True:
            try:
                output, _ = process.communicate(timeout=0.5)
                break
            except subprocess.TimeoutExpired as waiting:
                seen = re.findall(rb'^{"progress": ([\d.e-]+)}$', waiting.output or b"", re.M)
                on_progress(float(seen[-1]) if seen else 0)
        if process.returncode:
            log.seek(0)
            raise YouTubeFailed(Cause.OUTDATED, log.read(20_000).decode(errors="replace"))
    answer = json.loads(output.splitlines()[-1])
    if "cause" in answer:
        raise YouTubeFailed(Cause[answer["cause"]], answer["details"])
    return answer["result"]
