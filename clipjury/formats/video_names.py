"""Which video a file of labels means by `fi001.mp4`, a path or a link."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from clipjury.errors import ClipjuryError
from clipjury.media.youtube_links import parse_link

MEDIA_SUFFIX = re.compile(
    r"\.(?:mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m?ts|m2ts|ogv|3gp|mxf|wav|mp3)\Z", re.IGNORECASE
)
# Label Studio's addresses for files on its own disk, and for uploads, which it gives a prefix.
_LOCAL_FILE = re.compile(r"/local-files/?\?d=([^&]+)")
_UPLOAD_FOLDER = re.compile(r"(?:\A|/)upload/\d+\Z")
_UPLOAD_PREFIX = re.compile(r"\A[0-9a-f]{8}-(?=.)")


class _File(NamedTuple):
    folder: str
    prefix: str  # an upload's, which alone tells two uploads of one name apart
    stem: str
    suffix: str


def _as_uploaded(stem: str) -> str:
    """Label Studio stores `Cam 2 (north)` as `Cam_2_north`."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))


def label_studio_ids(stem: str) -> list[str]:
    """What Label Studio's labels call this file: the team's own, or a copy from its server."""
    return [_as_uploaded(stem), _UPLOAD_PREFIX.sub("", stem)]


def _youtube_id(written: str) -> str | None:
    with suppress(ClipjuryError):
        if "youtu" in written and "/" in written and (link := parse_link(written)).kind == "video":
            return link.name
    return None


def _file(written: str) -> _File:
    if youtube_id := _youtube_id(written):
        return _File("", "", youtube_id, "")
    path = written
    if local := _LOCAL_FILE.search(written):
        path = unquote(local[1])
    elif "://" in written or "/data/upload/" in written:
        path = unquote(re.split("[?#]", written)[0])
    folder, _, file = path.replace("\\", "/").rpartition("/")
    whole = MEDIA_SUFFIX.sub("", file) or file
    stem = _UPLOAD_PREFIX.sub("", whole) if _UPLOAD_FOLDER.search(folder) else whole
    folder = folder.removeprefix(".").strip("/")
    return _File(folder, whole.removesuffix(stem), stem, file[len(whole) :].lower())


class VideoNames:
    def __init__(self, known: Mapping[str, int | None] | None) -> None:
        self.known = known or {}

    def find(self, written: str) -> str | None:
        """The one known video that this could be."""
        if written in self.known:
            return written
        _, prefix, stem, _ = _file(written)
        for name in (prefix + stem, stem):
            if name in self.known:
                return name
        alike = (self._by_upload_name if prefix else self._by_stem).get(stem.casefold(), [])
        return alike[0] if len(alike) == 1 else None

    def duration_ms(self, written: str) -> int | None:
        return self.known.get(self.find(written) or "")

    def ids(self, written: Iterable[str]) -> dict[str, str]:
        """Each name's video ID. An unknown file gets the ID that its footage will have.

        Names that could be different files, such as `a/x.mp4` and `b/x.mp4`, stay apart.
        """
        claims = defaultdict(list)
        for name in written:
            claims[self.find(name) or _new_id(name)].append(name)
        ids: dict[str, str] = {}
        for video_id, names in claims.items():
            one_file = _one_file(names)
            ids |= {name: video_id if one_file else _own_id(name) for name in names}
        return ids

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return self._index(str)

    @cached_property
    def _by_upload_name(self) -> dict[str, list[str]]:
        return self._index(_as_uploaded)

    def _index(self, spelt: Callable[[str], str]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.known:
            # A known video with a folder in its ID is not just any file of that name.
            index[spelt(MEDIA_SUFFIX.sub("", name)).casefold()].append(name)
        return index


def _new_id(written: str) -> str:
    file = _file(written)
    return file.stem if file.suffix or _youtube_id(written) else written


def _own_id(written: str) -> str:
    file = _file(written)
    return file.prefix + file.stem if file.prefix else written


def _one_file(names: list[str]) -> bool:
    return len(names) == 1 or all(
        len(set(spellings) - {""}) <= 1 for spellings in zip(*map(_file, names), strict=True)
    )
