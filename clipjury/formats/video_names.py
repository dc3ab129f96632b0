"""Which video a file of labels means by `fi001.mp4`, a path or a link."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import unquote

from clipjury.errors import ClipjuryError
from clipjury.media.youtube_links import parse_link

MEDIA_SUFFIX = re.compile(
    r"\.(?:mp4|m4v|mov|mkv|webm|avi|wmv|flv|mpe?g|m?ts|m2ts|ogv|3gp|mxf|wav|mp3)\Z", re.IGNORECASE
)
# Label Studio's addresses for files on its own disk, and for uploads, which it gives a prefix.
_LOCAL_FILE = re.compile(r"/local-files/?\?d=([^&]+)")
_UPLOAD_PREFIX = re.compile(r"(/upload/\d+/)[0-9a-f]{8}-")


def _youtube_id(written: str) -> str | None:
    with suppress(ClipjuryError):
        if "youtu" in written and "/" in written and (link := parse_link(written)).kind == "video":
            return link.name
    return None


def _parts(written: str) -> tuple[str, str, str]:
    """Folder, stem and suffix."""
    if youtube_id := _youtube_id(written):
        return "", youtube_id, ""
    path = written
    if local := _LOCAL_FILE.search(written):
        path = unquote(local[1])
    elif "://" in written or written.startswith("/data/upload/"):
        path = _UPLOAD_PREFIX.sub(r"\1", unquote(re.split("[?#]", written)[0]))
    folder, _, file = path.replace("\\", "/").rpartition("/")
    stem = MEDIA_SUFFIX.sub("", file) or file
    return folder.removeprefix(".").strip("/"), stem, file[len(stem) :].lower()


class VideoNames:
    def __init__(self, known: Mapping[str, int | None] | None) -> None:
        self.known = known or {}
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)

    def find(self, written: str) -> str | None:
        """The one known video that this could be."""
        if written in self.known:
            return written
        if not self._by_stem:
            for name in self.known:
                # A known video with a folder in its ID is not just any file of that name.
                self._by_stem[MEDIA_SUFFIX.sub("", name).casefold()].append(name)
        _, stem, _ = _parts(written)
        if stem in self.known:
            return stem
        alike = self._by_stem.get(stem.casefold(), [])
        return alike[0] if len(alike) == 1 else None

    def duration_ms(self, written: str) -> int | None:
        return self.known.get(self.find(written) or "")

    def ids(self, written: Iterable[str]) -> dict[str, str]:
        """Each name's video ID. An unknown file gets the ID that its footage will have.

        Names that could be different files, such as `a/x.mp4` and `b/x.mp4`, stay as written.
        """
        claims = defaultdict(list)
        for name in written:
            claims[self.find(name) or _new_id(name)].append(name)
        return {
            name: video_id if _one_file(names) else name
            for video_id, names in claims.items()
            for name in names
        }


def _new_id(written: str) -> str:
    _, stem, suffix = _parts(written)
    return stem if suffix or _youtube_id(written) else written


def _one_file(names: list[str]) -> bool:
    return len(names) == 1 or all(
        len(set(spellings) - {""}) <= 1 for spellings in zip(*map(_parts, names), strict=True)
    )
