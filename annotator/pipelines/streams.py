"""What an export is: a stream of bytes that the page, the API and the command pass on."""

import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from django.template.defaultfilters import pluralize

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

Members = Iterable[tuple[str, Iterable[bytes] | Path]]  # of a zip: each one's name and content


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


def note(what: str, count: int) -> list[str]:
    return [f"{what} ({count:,})."] if count else []


def withheld_note(count: int) -> list[str]:
    text = f"Withheld: {count:,} video{pluralize(count)} that you hold or could still be given."
    return [text] if count else []


def encoded(lines: Iterable[str]) -> Iterator[bytes]:
    rest = iter(lines)
    return iter(lambda: "".join(islice(rest, PIECE_LINES)).encode(), b"")


def file_pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")


def zipped(members: Members) -> Iterable[bytes]:
    """Pieces are compressed, and may come to 4 GB; files, which are footage, are stored. The zip's
    index comes last, so each member's entry stays in memory until then."""
    from stream_zip import ZIP_AUTO, stream_zip

    now, mode, compressed = datetime.now(), stat.S_IFREG | 0o644, ZIP_AUTO(0, level=6)
    return stream_zip(
        (
            (name, now, mode, ZIP_AUTO(content.stat().st_size, level=0), file_pieces(content))
            if isinstance(content, Path)
            else (name, now, mode, compressed, content)
            for name, content in members
        ),
        chunk_size=PIECE_BYTES,
    )
