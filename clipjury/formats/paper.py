"""Writing the paper's table: whole seconds, the last one included. It is read as any table."""

from collections.abc import Iterable, Iterator

from clipjury.formats.sheet import csv_lines

HEADER = ("Video ID", "Starting time", "Ending time", "Class")


def whole_seconds(start_ms: int, end_ms: int) -> tuple[int, int] | None:
    """The first and the last second that lie wholly inside an instance, if any does."""
    first, last = -(-start_ms // 1000), end_ms // 1000 - 1
    return (first, last) if first <= last else None


def paper_lines(rows: Iterable[tuple[str, int, int, str]]) -> Iterator[str]:
    """From (video, start_ms, end_ms, class). Instances with no whole second are left out."""
    return csv_lines(
        HEADER,
        (
            (video, *map(_clock, seconds), label)
            for video, start_ms, end_ms, label in rows
            if (seconds := whole_seconds(start_ms, end_ms))
        ),
    )


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
