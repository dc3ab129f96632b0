"""Marks: `video, labeller, start, end, class`, and if known the video's `duration`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clipjury.algorithms.segments import Mark, normalise
from clipjury.errors import ClipjuryError
from clipjury.formats.sheet import DEFAULT_OPTIONS, ReadOptions, Sheet, csv_lines, read_sheet
from clipjury.formats.spans import Span, SpanReader, spellings, time_readers
from clipjury.formats.times import seconds_text

COLUMNS = ("video", "labeller", "start", "end", "class")
# Start, end and length, each rounded to a hundredth of a second, differ by no more than this.
ROUNDING_MS = 15


class VideoMarks(NamedTuple):
    duration_ms: int | None
    ballots: dict[str, list[Mark[str]]]
    line: int  # the video's first


def read_marks(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> dict[str, VideoMarks]:
    return marks_of(read_sheet(path, COLUMNS, options), options)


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
    durations = _durations(sheet, spans) if "duration" in sheet.fields else {}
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


def _durations(sheet: Sheet, spans: list[Span]) -> dict[str, int]:
    video_at, duration_at = sheet.position("video"), sheet.position("duration")
    parse = time_readers(sheet, "start", "end", "duration")["duration"]
    stated: dict[int, int] = {}
    for line, cells in sheet.rows:
        try:
            if cells[duration_at]:
                stated[line] = parse(cells[duration_at])
        except ClipjuryError as error:
            sheet.problems.append((line, str(error)))

    # Other tools call a mark's own length "duration". That says nothing about the video.
    with_length = [(span, stated[span.row.line]) for span in spans if span.row.line in stated]
    if any(span.start_ms > ROUNDING_MS for span, _ in with_length) and all(
        abs(span.end_ms - span.start_ms - length_ms) <= ROUNDING_MS
        for span, length_ms in with_length
    ):
        return {}

    durations: dict[str, int] = {}
    for line, cells in sheet.rows:
        if line in stated:
            known_ms = durations.setdefault(cells[video_at], stated[line])
            if not stated[line]:
                sheet.problems.append((line, "The duration is 0. Leave it empty if not known."))
            elif known_ms != stated[line]:
                why = f"An earlier row gives this video a duration of {seconds_text(known_ms)} s."
                sheet.problems.append((line, why))
    for span in spans:
        duration_ms = durations.get(span.row.cells[video_at])
        if duration_ms and span.start_ms >= duration_ms:
            why = f"The mark starts after the video's end, at {seconds_text(duration_ms)} s."
            sheet.problems.append((span.row.line, why))
    return durations


def marks_lines(
    videos: Iterable[tuple[str, int | None, Mapping[str, Sequence[Mark[str]]]]],
) -> Iterator[str]:
    """Videos in the order given; within each, empty ballots and then the marks by start."""

    def rows() -> Iterator[tuple[str, ...]]:
        for video, duration_ms, ballots in videos:
            duration = "" if duration_ms is None else seconds_text(duration_ms)
            for name in sorted(name for name, marks in ballots.items() if not marks):
                yield video, name, "", "", "", duration
            marks = sorted((mark, name) for name, ballot in ballots.items() for mark in ballot)
            for (start_ms, end_ms, label), name in marks:
                yield video, name, seconds_text(start_ms), seconds_text(end_ms), label, duration

    return csv_lines([*COLUMNS, "duration"], rows())
