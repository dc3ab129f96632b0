"""What marks and tables share: rows with a video, a start, an end and a class."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from clipjury.algorithms.segments import overlay
from clipjury.errors import ClipjuryError
from clipjury.formats import columns
from clipjury.formats.options import ReadOptions
from clipjury.formats.sheet import Row, Sheet
from clipjury.formats.times import clock_text, decimal_mark_of, parse_ms, seconds_text

FIELDS = ("video", "start", "end", "class")
# Start, end and length, each rounded to a hundredth of a second, differ by no more than this.
ROUNDING_MS = 15


class Span(NamedTuple):
    start_ms: int
    end_ms: int
    label: str
    row: Row


def folded(name: str) -> str:
    """Names of classes and labellers are the same if this is."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def spellings(names: Iterable[str]) -> dict[str, str]:
    """For each name as written, the commonest way of writing it."""
    counts = Counter(names)
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(folded(name), name)
    return {name: usual[folded(name)] for name in counts}


def time_readers(sheet: Sheet, *fields: str) -> dict[str, Callable[[str], int]]:
    """For each of these columns, what turns its cells into milliseconds."""
    positions = {field: sheet.position(field) for field in fields}
    times = {row.cells[at] for row in sheet.rows for at in positions.values()}
    parse = partial(parse_ms, decimal_mark=decimal_mark_of(times, sheet.decimal_mark))
    try:
        units = {field: columns.unit_ms(sheet.header[at]) for field, at in positions.items()}
    except ClipjuryError as error:
        raise ClipjuryError(f"{sheet.name}: {error}") from error
    return {field: lru_cache(4096)(partial(parse, unit_ms=units[field])) for field in fields}


class SpanReader:
    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self.sheet = sheet
        self.positions = [sheet.position(field) for field in FIELDS]
        _, start_at, end_at, class_at = self.positions
        self.times = time_readers(sheet, "start", "end")
        stems = [columns.stem(sheet.header[at]) for at in (start_at, end_at)]
        self.inclusive_end = stems == ["startingtime", "endingtime"]  # the paper's header

        renamed = {folded(old): new.strip() for old, new in options.classes.items()}
        ignored = {folded(name) for name in options.ignore}
        written = [row.cells[class_at] for row in sheet.rows]
        usual = {folded(name): name for name in [*spellings(written).values(), *renamed.values()]}
        new_names = {name: folded(renamed.get(folded(name), name)) for name in set(written)}
        only_new = ignored - set(map(folded, new_names))
        self.labels = {
            name: None if folded(name) in ignored or new in only_new else usual[new]
            for name, new in new_names.items()
        }
        preferred = [folded(renamed.get(folded(name), name)) for name in options.prefer]
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(preferred))}
        self.ranks = {label: ranks[name] for name, label in usual.items() if name in ranks}
        self.footage_ms = options.videos or {}

    def read(self, row: Row) -> Span | None:
        """A row's stretch; None if its class is ignored, or if it is noted as a problem."""
        try:
            return self._parse(row)
        except ClipjuryError as error:
            self.sheet.problems.append((row.line, str(error)))
            return None

    def _parse(self, row: Row) -> Span | None:
        video, start, end, name = cells = [row.cells[at] for at in self.positions]
        if (label := self.labels[name]) is None:
            return None
        if not all(cells):
            empty = [field for field, cell in zip(FIELDS, cells, strict=True) if not cell]
            raise ClipjuryError(f"The row has no {' or '.join(empty)}.")
        start_ms, end_ms = self.times["start"](start), self.times["end"](end)
        if self.inclusive_end:
            if start_ms % 1000 or end_ms % 1000:
                raise ClipjuryError(
                    "Under the paper's header, times are whole seconds and the last one is "
                    "included. For exact times, name the columns start and end."
                )
            end_ms += 1000
        if end_ms <= start_ms:
            raise ClipjuryError(f"The end, {end}, is not after the start, {start}.")
        if (footage_ms := self.footage_ms.get(video)) and start_ms >= footage_ms:
            raise ClipjuryError(
                f"It starts at {clock_text(start_ms)}, and {video} ends at "
                f"{clock_text(footage_ms)}. Check the video, and the unit of the times."
            )
        return Span(start_ms, end_ms, label, row)

    def settle(self, spans: list[Span]) -> list[Span]:
        """Sort one timeline. Where classes overlap, the preferred one wins, or it is a problem."""
        unranked = [span for span in spans if span.label not in self.ranks]
        furthest = None
        for span in sorted(unranked):
            if furthest and span.start_ms < furthest.end_ms and span.label != furthest.label:
                why = (
                    f"{span.label} overlaps {furthest.label} on "
                    f"{self.sheet.place(furthest.row.line)}. "
                    "Correct the times, prefer one of the classes, or ignore one."
                )
                self.sheet.offers["prefer"] = []
                self.sheet.problems.append((span.row.line, why))
            if furthest is None or span.end_ms > furthest.end_ms:
                furthest = span
        if len(unranked) == len(spans):
            return sorted(spans)
        layers = sorted(spans, key=self._rank, reverse=True)
        return [
            layers[index]._replace(start_ms=start_ms, end_ms=end_ms)
            for start_ms, end_ms, index in overlay([layer[:3] for layer in layers])
        ]

    def _rank(self, span: Span) -> int:
        return self.ranks.get(span.label, sys.maxsize)


def video_durations(sheet: Sheet, spans: list[Span]) -> dict[str, int]:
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
