"""What a pasted YouTube link means. Every address that is fetched is built anew from that."""

import json
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qs, quote, unquote, urlsplit

from clipjury.errors import ClipjuryError

SITE = "https://www.youtube.com"
MAX_LINKS = 20_000
MAX_TEXT_BYTES = 8 * 10**6
_TOO_MANY = f"At most {MAX_LINKS:,} links, in 8 MB of text, can be added at once."

_VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)
_PLAYLIST_ID = re.compile(r"(PL|UU|FL|OLAK5uy_)[\w-]{10,60}", re.ASCII)
_CHANNEL_ID = re.compile(r"UC[\w-]{22}", re.ASCII)
_HOST = re.compile(r"((www|m|music)\.)?(youtube\.com|youtube-nocookie\.com|youtu\.be)")
_VIDEO_PATH = re.compile(r"/(?:watch|shorts|embed|live|v|e)/([^/]+)/?")
_CHANNEL_PATH = re.compile(r"/(@\w[\w.·-]*|(?:channel|c|user)/\w[\w.-]*)(?:/([a-z]*))?/?")


@dataclass(frozen=True)
class Link:
    kind: Literal["video", "playlist", "channel"]
    name: str  # an ID, or a channel's path with its tab

    @property
    def url(self) -> str:
        before = {"video": "watch?v=", "playlist": "playlist?list=", "channel": ""}[self.kind]
        return f"{SITE}/{before}{quote(self.name, safe='@/')}"


def is_video_id(text: str) -> bool:
    return bool(_VIDEO_ID.fullmatch(text))


def parse_link(text: str) -> Link:
    """A link to a video inside a playlist means that video, and its `t=` changes nothing."""
    text = text.strip().strip("<>\"'")
    try:
        link = _bare(text) or _address(text)
    except ValueError:
        link = None
    if not link:
        shown = text if len(text) <= 80 else f"{text[:80]}…"
        raise ClipjuryError(f"{shown!r} is not a link to a YouTube video, playlist or channel.")
    return link


def parse_links(text: str) -> tuple[list[Link], list[str]]:
    """The links in a text, each once, and what is wrong with the rest. `#` starts a comment."""
    links: dict[Link, None] = {}
    problems: list[str] = []
    words_left = 2 * MAX_LINKS
    for number, line in enumerate(text.splitlines(), 1):
        words = re.findall(r"[^\s,;]+", re.sub(r"(?<!\S)#.*", "", line))
        addresses = [word for word in words if "/" in word and "." in word]
        if (words_left := words_left - len(addresses or words)) < 0:
            raise ClipjuryError(_TOO_MANY)
        # Any word of 11 letters could pass for an ID, so IDs count only in a line of nothing else.
        for some in [[word] for word in addresses] or [words]:
            try:
                links.update(dict.fromkeys([parse_link(word) for word in some]))
            except ClipjuryError as error:
                problems.append(f"Line {number}: {error}")
    if len(links) > MAX_LINKS:
        raise ClipjuryError(_TOO_MANY)
    return list(links), problems


def read_links(data: bytes) -> tuple[list[Link], list[str]]:
    """`parse_links` for a file. Of a longer one, pass `MAX_TEXT_BYTES` and one byte more."""
    if len(data) > MAX_TEXT_BYTES:
        raise ClipjuryError(_TOO_MANY)
    links, problems = parse_links(data.decode(json.detect_encoding(data), "replace"))
    return links, problems if links or problems else ["The file holds no links."]


def _bare(text: str) -> Link | None:
    if text.startswith("@"):
        return _channel(f"/{text}")
    if _CHANNEL_ID.fullmatch(text):
        return _channel(f"/channel/{text}")
    return _video(text) or _playlist(text)


def _address(text: str) -> Link | None:
    parts = urlsplit(text if "//" in text[:8] else f"//{text}")
    if parts.scheme not in ("", "http", "https") or not _HOST.fullmatch(parts.netloc.lower()):
        return None
    path, query = unquote(parts.path), parse_qs(parts.query.replace("?", "&"))
    if parts.netloc.lower().endswith("youtu.be"):
        return _video(path.strip("/").partition("&")[0])
    if "v" in query:
        return _video(query["v"][0])
    if (found := _VIDEO_PATH.fullmatch(path)) and found[1] != "videoseries":
        return _video(found[1])
    return _playlist(query["list"][0]) if "list" in query else _channel(path)


def _video(text: str) -> Link | None:
    return Link("video", text) if is_video_id(text) else None


def _playlist(text: str) -> Link | None:
    return Link("playlist", text) if _PLAYLIST_ID.fullmatch(text) else None


def _channel(path: str) -> Link | None:
    if not (found := _CHANNEL_PATH.fullmatch(path)):
        return None
    tab = found[2] if found[2] in ("shorts", "streams") else "videos"
    return Link("channel", f"{found[1]}/{tab}")
