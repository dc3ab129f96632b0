"""What `classify` writes: JSON Lines of `video`, `start`, `end`, `class` and `scores`."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from clipjury.algorithms.smoothing import Scored, segments


def read_window(line: str) -> tuple[str, Scored]:
    row = json.loads(line)
    return row["video"], Scored(round(row["start"] * 1000), round(row["end"] * 1000), row["scores"])


def window_line(video: str, window: Scored) -> str:
    times = {"start": window.start_ms / 1000, "end": window.end_ms / 1000}
    row = {"video": video, **times, "class": window.label, "scores": window.scores}
    return json.dumps(row, separators=(",", ":")) + "\n"


def segment_lines(lines: Iterable[str]) -> Iterator[str]:
    """Lines of windows in, lines of segments out."""
    file_number = 0

    def file_of(row: tuple[str, Scored]) -> tuple[int, str]:
        nonlocal file_number
        file_number += row[1].start_ms == 0  # two files may share a stem
        return file_number, row[0]

    for (_, video), rows in groupby(map(read_window, lines), file_of):
        for segment in segments(window for _, window in rows):
            yield window_line(video, segment)
