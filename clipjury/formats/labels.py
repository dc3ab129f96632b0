"""A file of labels, of either kind: with a labeller column it holds marks, else a table."""

from pathlib import Path

from clipjury.formats.marks import VideoMarks, marks_of
from clipjury.formats.sheet import DEFAULT_OPTIONS, ReadOptions, read_sheet
from clipjury.formats.spans import FIELDS
from clipjury.formats.table import Table, table_of


def read_labels(
    path: Path, options: ReadOptions = DEFAULT_OPTIONS
) -> dict[str, VideoMarks] | Table:
    sheet = read_sheet(path, FIELDS, options)
    return marks_of(sheet, options) if "labeller" in sheet.fields else table_of(sheet, options)
