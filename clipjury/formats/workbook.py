"""Writing xlsx, in which text is never a formula."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from clipjury.errors import ClipjuryError

MAX_ROWS = 1_048_576  # Excel's

Page = tuple[Sequence[str], Iterable[Sequence[str | float | None]]]  # a header and rows


def write_workbook(path: Path, pages: Mapping[str, Page]) -> None:
    """A row at a time, through temporary files beside `path`."""
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        bold = book.add_format({"bold": True})
        for title, (header, rows) in pages.items():
            page = book.add_worksheet(title)
            page.freeze_panes(1, 0)
            page.set_column(0, 0, 24)
            page.set_column(1, len(header) - 1, 14)
            page.write_row(0, 0, header, bold)
            for line, row in enumerate(rows, start=1):
                if line >= MAX_ROWS:
                    raise ClipjuryError(
                        f"A worksheet holds {MAX_ROWS:,} rows, too few for {title}. Export as CSV."
                    )
                for at, cell in enumerate(row):
                    if isinstance(cell, str):
                        page.write_string(line, at, cell)
                    elif cell is not None:
                        page.write_number(line, at, cell)
