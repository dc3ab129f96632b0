"""Marks: `video, labeller, start, end, class`, and if known the video's `duration`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clipjury.algorithms.segments import Mark, normalise
from clipjury.formats.options import DEFAULT_OPTIONS, ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.sheet import Sheet, csv_lines
from clipjury.formats.spans import Span, SpanReader, spellings, video_durations
from clipjury.formats.times import seconds_text

COLUMNS = ("video", "labeller", "start", "end", "class")
HEADER = (*COLUMNS, "duration")


class VideoMarks(NamedTuple):
    duration_ms: int | None
    ballots: dict[str, list[Mark[str]]]
    line: int  # the video's first


def read_marks(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> dict[str, VideoMarks]:
    return marks_of(open_labels(path, COLUMNS, options), options)


def marks_of(sheet: Sheet, options: ReadOptions) -> dict[str, VideoMarks]:
    """Each video's normalised ballots, sorted by video and labeller."""
    reader = SpanReader(sheet, options)
    video_at, labeller_at, *mark_at = map(sheet.position, COLUMNS)
    labellers = spellings(row.cells[labeller_at] for row in sheet.rows)
    videos: defaultdict[str, dict[str, list[Span]]] = defaultdict(dict)
    first_lines: dict[str, int] = {}
    spans = []
    for row in sheet.rows:
        video, labeller = row.cells[video_at], labellers[row.cells[labeller_at]]
        if not (video and labeller):
            sheet.problems.append((row.line, f"The row has no {'labeller' if video else 'video'}."))
            continue
        first_lines.setdefault(video, row.line)
        ballot = videos[video].setdefault(labeller, [])
        if any(row.cells[at] for at in mark_at) and (span := reader.read(row)):
            ballot.append(span)
            spans.append(span)
    durations = video_durations(sheet, spans) if "duration" in sheet.fields else {}
    settled = {
        video: {name: reader.settle(ballot) for name, ballot in sorted(ballots.items())}
        for video, ballots in videos.items()
    }
    sheet.refuse_problems()
    return {
        video: VideoMarks(
            durations.get(video),
            {name: normalise(Mark(*s[:3]) for s in ballot) for name, ballot in ballots.items()},
            first_lines[video],
        )
        for video, ballots in sorted(settled.items())
    }


Ballots = Mapping[str, Sequence[tuple[int, int, str]]]


def marks_rows(
    videos: Iterable[tuple[str, int | None, Ballots]], seconds: Callable[[int], Any] = seconds_text
) -> Iterator[tuple[Any, ...]]:
    """Videos in the order given; within each, empty ballots and then the marks by start."""
    for video, duration_ms, ballots in videos:
        duration = None if duration_ms is None else seconds(duration_ms)
        for name in sorted(name for name, marks in ballots.items() if not marks):
            yield video, name, None, None, None, duration
        marks = sorted((*mark, name) for name, ballot in ballots.items() for mark in ballot)
        for start_ms, end_ms, label, name in marks:
            yield video, name, seconds(start_ms), seconds(end_ms), label, duration


def marks_lines(videos: Iterable[tuple[str, int | None, Ballots]]) -> Iterator[str]:
    return csv_lines(HEADER, marks_rows(videos))
