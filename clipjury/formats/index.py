"""An index of videos: `video, group`, and any further columns."""

from pathlib import Path

from clipjury.formats.options import DEFAULT_OPTIONS, ReadOptions
from clipjury.formats.sheet import read_sheet

COLUMNS = ("video", "group")


def read_index(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> dict[str, str]:
    """Each video's group. A video whose group is empty is left out."""
    sheet = read_sheet(path, COLUMNS, options)
    video_at, group_at = map(sheet.position, COLUMNS)
    groups: dict[str, str] = {}
    for line, cells in sheet.rows:
        video, group = cells[video_at], cells[group_at]
        if not video:
            sheet.problems.append((line, "The row has no video."))
        elif group and groups.setdefault(video, group) != group:
            sheet.problems.append((line, f"An earlier row puts {video} in group {groups[video]}."))
    sheet.refuse_problems()
    return groups
