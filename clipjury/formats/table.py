"""The annotation table: `video, start, end, class`, and any further columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clipjury.errors import ClipjuryError
from clipjury.formats import kinetics
from clipjury.formats.options import DEFAULT_OPTIONS, ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.sheet import Sheet, csv_lines
from clipjury.formats.spans import FIELDS, Span, SpanReader, video_durations
from clipjury.formats.times import seconds_text


class TableRow(NamedTuple):
    video: str
    start_ms: int
    end_ms: int
    label: str
    line: int
    extra: dict[str, str]


class Table(NamedTuple):
    rows: list[TableRow]
    whole_seconds: bool = False  # its format cannot be more exact
    durations_ms: Mapping[str, int] = {}


def read_table(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Table:
    return table_of(open_labels(path, FIELDS, options), options)


def table_of(sheet: Sheet, options: ReadOptions) -> Table:
    """The rows, sorted by video and start. Those of one class are not joined."""
    reader = SpanReader(sheet, options)
    video_at = sheet.position("video")
    videos: defaultdict[str, list[Span]] = defaultdict(list)
    for row in sheet.rows:
        is_empty_ballot = "labeller" in sheet.fields and not any(
            row.cells[at] for at in reader.positions[1:]
        )
        if not is_empty_ballot and (span := reader.read(row)):
            videos[row.cells[video_at]].append(span)
    # In a table as people make it, a duration is as often the row's own.
    converted = bool(sheet.places)
    spans = [span for spans in videos.values() for span in spans]
    durations = video_durations(sheet, spans) if converted else {}
    extras = {} if converted else _extra_columns(sheet, reader.positions)
    rows = [
        TableRow(
            video, start_ms, end_ms, label, line, {name: cells[at] for name, at in extras.items()}
        )
        for video, spans in sorted(videos.items())
        for start_ms, end_ms, label, (line, cells) in reader.settle(spans)
    ]
    sheet.refuse_problems()
    coarse = reader.inclusive_end or sheet.format == kinetics.TITLE
    return Table(rows, coarse, durations)


def _extra_columns(sheet: Sheet, taken: list[int]) -> dict[str, int]:
    group_at = sheet.position("group") if "group" in sheet.fields else None
    extras: dict[str, int] = {}
    for at, name in enumerate(sheet.header):
        if at == group_at:
            extras["group"] = at
        elif name and at not in taken:
            is_free = name not in (*extras, *FIELDS, "group")
            extras[name if is_free else f"{name} (column {at + 1})"] = at
    return extras


def video_groups(rows: Iterable[TableRow]) -> dict[str, str]:
    """For the videos whose rows name a group."""
    groups: dict[str, str] = {}
    for row in rows:
        if (group := row.extra.get("group")) and groups.setdefault(row.video, group) != group:
            raise ClipjuryError(
                f"Line {row.line} puts {row.video!r} in the group {group!r}, "
                f"and another line in {groups[row.video]!r}."
            )
    return groups


def table_lines(rows: Iterable[Sequence[Any]], extra_columns: Sequence[str] = ()) -> Iterator[str]:
    """From rows of (video, start_ms, end_ms, class, *extras), in the order given."""
    return csv_lines(
        [*FIELDS, *extra_columns],
        (
            (video, seconds_text(start_ms), seconds_text(end_ms), *rest)
            for video, start_ms, end_ms, *rest in rows
        ),
    )
