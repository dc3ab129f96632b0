"""BORIS's "aggregated events", from versions 6 to 9.

An observation's clock runs on across its media files, so each event is moved to its own file's.
Newer exports list the files and their lengths. Older ones name only the file in which an event
starts, and the lengths have to come from the project's footage.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from clipjury.errors import ClipjuryError
from clipjury.formats.converted import Converted
from clipjury.formats.options import ReadOptions
from clipjury.formats.sheet import Sheet
from clipjury.formats.spans import time_readers
from clipjury.formats.video_names import VideoNames

TITLE = "BORIS"
# BORIS and FFmpeg may disagree about a file's length by a few frames.
LENGTH_SLACK_MS = 1000


class _Event(NamedTuple):
    place: str
    start_ms: int
    end_ms: int
    cells: dict[str, str]  # by header, in lower case
    file: str
    label: str
    labeller: str


class _File(NamedTuple):
    name: str
    start_ms: int
    length_ms: int | None


def recognises(sheet: Sheet) -> bool:
    return {"observation id", "behavior", "behavior type"} <= {h.lower() for h in sheet.header}


def read(sheet: Sheet, options: ReadOptions) -> Sheet:
    out = Converted(sheet.name, TITLE, by_labeller="labeller" in sheet.fields)
    out.sheet.offers = sheet.offers
    for line, why in sheet.problems:
        out.problem(sheet.place(line), why)
    # BORIS writes three decimals and no thousands separator, so 1,800 has only one reading.
    start_at = sheet.position("start")
    sheet.decimal_mark = "," if any("," in row.cells[start_at] for row in sheet.rows) else "."
    parse, names = time_readers(sheet, "start", "end")["start"], VideoNames(options.videos)
    observed_in: dict[str, str] = {}
    for observation, events in _observations(sheet, parse, out).items():
        try:
            files = _listed_files(events[0].cells, parse) or _named_files(events, parse, names)
        except ClipjuryError as error:
            out.problem(events[0].place, str(error))
            continue
        if not files:
            files = [_File(observation, 0, None)]
            out.sheet.notes.append(
                f"{observation!r} is kept as one video of that name, since the file does not say "
                "where each of its media files begins. To divide it, add them before importing."
            )
        for file in files:
            other = observed_in.setdefault(file.name, observation)
            if other != observation and "labeller" not in sheet.fields:
                why = (
                    f"The observations {other!r} and {observation!r} are both of {file.name}. "
                    'Choose a column for the labeller (--column labeller="Observation id").'
                )
                out.problem(events[0].place, why)
        for event in events:
            _add(event, files, out)
    return out.done()


def _observations(
    sheet: Sheet, parse: Callable[[str], int], out: Converted
) -> dict[str, list[_Event]]:
    header = [name.lower() for name in sheet.header]
    file_at, start_at, end_at = map(sheet.position, ("video", "start", "end"))
    class_at = header.index("behavior") if len(sheet.fields["class"]) > 1 else None
    class_at = sheet.position("class") if class_at is None else class_at
    labeller_at = sheet.position("labeller") if "labeller" in sheet.fields else None
    observations = defaultdict(list)
    for line, row in sheet.rows:
        cells = dict(zip(header, row, strict=True))
        try:
            offset = cells.get("time offset (s)") or "0"
            offset_ms = -parse(offset[1:]) if offset.startswith("-") else parse(offset)
            start_ms, end_ms = (parse(row[at]) - offset_ms for at in (start_at, end_at))
        except ClipjuryError as error:
            out.problem(sheet.place(line), str(error))
            continue
        labeller = "" if labeller_at is None else row[labeller_at]
        event = _Event(
            sheet.place(line), start_ms, end_ms, cells, row[file_at], row[class_at], labeller
        )
        observations[cells["observation id"]].append(event)
    return observations


def _listed_files(cells: dict[str, str], parse: Callable[[str], int]) -> list[_File]:
    """The first player's, from `player #1:a.mp4;b.mp4|player #2:…` and `60.0;30.0|…`."""
    source, lengths = cells.get("source", ""), cells.get("media duration (s)", "")
    if not (source.startswith("player #") and lengths):
        return []
    names = [name.strip() for name in source.split("|")[0].partition(":")[2].split(";")]
    lengths_ms = [parse(length) for length in lengths.split("|")[0].split(";")]
    return _in_turn(names, lengths_ms) if len(names) == len(lengths_ms) else []


def _named_files(
    events: list[_Event], parse: Callable[[str], int], names: VideoNames
) -> list[_File]:
    """Empty unless the lengths add up: a file with no event in it is not named at all."""
    files = list(dict.fromkeys(e.file for e in sorted(events, key=lambda e: e.start_ms)))
    total = events[0].cells.get("total length", "NA")
    if files in ([""], ["NA"], ["LIVE"]):  # observed live
        return [_File(events[0].cells["observation id"], 0, None)]
    if total in ("", "NA") or files == [events[0].cells["observation id"]]:
        return [_File(files[0], 0, None)] if len(files) == 1 else []
    known_ms = [names.duration_ms(file) for file in files]
    rest_ms = parse(total) - sum(filter(None, known_ms))
    if known_ms.count(None) > 1 or (all(known_ms) and abs(rest_ms) > LENGTH_SLACK_MS * len(files)):
        return []
    laid_out = {file.name: file for file in _in_turn(files, [ms or rest_ms for ms in known_ms])}
    for event in events:
        _, start_ms, length_ms = laid_out[event.file]
        if not -LENGTH_SLACK_MS <= event.start_ms - start_ms <= (length_ms or 0) + LENGTH_SLACK_MS:
            return []
    return list(laid_out.values())


def _in_turn(names: list[str], lengths_ms: list[int]) -> list[_File]:
    return list(map(_File, names, accumulate(lengths_ms, initial=0), lengths_ms))


def _add(event: _Event, files: list[_File], out: Converted) -> None:
    """An event that runs on into the next file is a mark on each."""
    if event.cells["behavior type"].upper() == "POINT" or event.start_ms == event.end_ms:
        out.left_out["point events, which have no length"] += 1
        return
    if event.end_ms <= max(event.start_ms, 0):
        out.problem(event.place, "The event ends before it starts, or before its media does.")
    for file in files:
        start_ms, end_ms = max(event.start_ms - file.start_ms, 0), event.end_ms - file.start_ms
        if file is not files[-1]:
            end_ms = min(end_ms, file.length_ms or 0)
        if start_ms < end_ms:
            stretch = start_ms, end_ms, event.label
            out.add(event.place, file.name, stretch, file.length_ms, event.labeller)
