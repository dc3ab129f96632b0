"""What an export is: a stream of bytes that the page, the API and the command pass on."""

import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from annotator.models import Project, User

# Each piece is handed from a thread to the event loop, so pieces are large.
PIECE_BYTES = 2**18
PIECE_LINES = 2000

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


@dataclass
class Export:
    """Refusals and notes come first: reading `pieces` does the work, once, with no way back."""

    pieces: Iterable[bytes]
    notes: list[str] = field(default_factory=list)  # what was withheld or left out, and why


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    make: Callable[[User | None, Project], Export]  # a viewer of None is a command on the server
    suffix: str = ".csv"
    of_build: bool = False  # comes from a build, and not from today's labels

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.suffix]

    @property
    def is_text(self) -> bool:
        return self.suffix in (".csv", ".json")


def encoded(lines: Iterable[str]) -> Iterator[bytes]:
    rest = iter(lines)
    return iter(lambda: "".join(islice(rest, PIECE_LINES)).encode(), b"")


def file_pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")


def zipped(members: Iterable[tuple[str, bytes | Path]]) -> Iterable[bytes]:
    """A zip of (name, content). Each member is read whole before the next is asked for, so one
    scratch file can serve them all. Bytes are compressed; files, which are footage, are not."""
    from stream_zip import ZIP_AUTO, stream_zip

    now, mode = datetime.now(), stat.S_IFREG | 0o644
    return stream_zip(
        (
            (name, now, mode, ZIP_AUTO(content.stat().st_size, level=0), file_pieces(content))
            if isinstance(content, Path)
            else (name, now, mode, ZIP_AUTO(len(content), level=6), [content])
            for name, content in members
        ),
        chunk_size=PIECE_BYTES,
    )
