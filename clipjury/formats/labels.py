"""A file of labels, of either kind: with a labeller column it holds marks, else a table."""

from pathlib import Path

from clipjury.formats.marks import VideoMarks, marks_of
from clipjury.formats.options import DEFAULT_OPTIONS, ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.sheet import Sheet
from clipjury.formats.spans import FIELDS
from clipjury.formats.table import Table, table_of


def read_labels(
    path: Path, options: ReadOptions = DEFAULT_OPTIONS
) -> dict[str, VideoMarks] | Table:
    return labels_of(open_labels(path, FIELDS, options), options)


def labels_of(sheet: Sheet, options: ReadOptions) -> dict[str, VideoMarks] | Table:
    return marks_of(sheet, options) if "labeller" in sheet.fields else table_of(sheet, options)
