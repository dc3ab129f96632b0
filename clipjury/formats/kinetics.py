"""Kinetics' CSV: a table of YouTube IDs, in whole seconds with the end not included."""

from collections.abc import Iterable, Iterator

from clipjury.formats.paper import whole_seconds
from clipjury.formats.sheet import Sheet, csv_lines

TITLE = "Kinetics"
HEADER = ("label", "youtube_id", "time_start", "time_end", "split")


def recognises(sheet: Sheet) -> bool:
    return set(HEADER[:4]) <= {name.lower() for name in sheet.header}


def kinetics_lines(rows: Iterable[tuple[str, int, int, str, str]]) -> Iterator[str]:
    """From (video, start_ms, end_ms, class, side). Instances with no whole second are left out."""
    return csv_lines(
        HEADER,
        (
            (label, video, seconds[0], seconds[1] + 1, side or "train")
            for video, start_ms, end_ms, label, side in rows
            if (seconds := whole_seconds(start_ms, end_ms))
        ),
    )
