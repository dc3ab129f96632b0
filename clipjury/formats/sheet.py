"""Rows under a header, from CSV, TSV or a workbook; and CSV that is safe in a spreadsheet."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from clipjury.errors import ClipjuryError
from clipjury.formats import columns
from clipjury.formats.options import Offers, Question, ReadOptions
from clipjury.formats.times import clock_text

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 20_000_000
HEADER_WITHIN_ROWS = 50
PROBLEMS_SHOWN = 20

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. An ID such as
# -abc123 can call nothing, so it is left as other programs expect it.
_FORMULA = re.compile(r"'*\s*(?:[=+@]|-(?![\w-]*\Z))")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Sheet:
    """A file's rows, each as wide as the header, and what was found wrong with them so far."""

    name: str
    header: list[str]
    fields: dict[str, list[int]]
    decimal_mark: str  # the one that goes with the file's separator
    rows: list[Row] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    format: str = ""  # the tool or dataset that it comes from, if it is not one of ours
    places: Sequence[str] = ()  # what each row's number stands for, if not a line
    notes: list[str] = field(default_factory=list)
    offers: Offers = field(default_factory=dict)

    def place(self, line: int) -> str:
        return self.places[line] if self.places else f"line {line}"

    def position(self, name: str) -> int:
        """Where one of our columns is."""
        first, *others = self.fields[name]
        if others:
            rivals = " and ".join(repr(self.header[at]) for at in self.fields[name])
            raise Question(
                f"{self.name}: the columns {rivals} could each be {name}. "
                f"Choose one (--column {name}=NAME).",
                self.offers,
            )
        return first

    def refuse_problems(self) -> None:
        if not self.problems:
            return
        lines = [f"  {self.place(at)}: {why}" for at, why in sorted(self.problems)[:PROBLEMS_SHOWN]]
        if len(self.problems) > PROBLEMS_SHOWN:
            lines.append(f"  and {len(self.problems) - PROBLEMS_SHOWN:,} more")
        raise ClipjuryError("\n".join([f"{self.name} has rows to correct:", *lines]))


def read_sheet(path: Path, required: Sequence[str], options: ReadOptions) -> Sheet:
    name = options.name or path.name
    return sheet_of(read_bytes(path, name), name, required, options)


def sheet_of(data: bytes, name: str, required: Sequence[str], options: ReadOptions) -> Sheet:
    """Read the rows under the first header that has the required columns."""
    mapping = columns.own_names(options.columns)
    wanted = list(dict.fromkeys([*required, *(ours for ours in mapping if mapping[ours])]))
    found: list[tuple[str, Sheet, Iterator[Row]]] = []
    nearest: list[Sheet] = []
    broken: list[ClipjuryError] = []
    readings = _readings(data, name)
    titles = [title for title, _, _ in readings if title]
    offers: Offers = {"sheet": titles} if titles[1:] else {}
    if options.sheet and options.sheet not in titles:
        raise Question(f"{name} has no worksheet called {options.sheet!r}.", offers)
    for title, decimal_mark, rows in readings:
        try:
            for _, cells in islice(rows, HEADER_WITHIN_ROWS if options.sheet in ("", title) else 0):
                sheet = Sheet(name, cells, columns.match(cells, mapping), decimal_mark)
                sheet.offers = {**offers, "columns": [text for text in cells if text]}
                if all(column in sheet.fields for column in wanted):
                    found.append((title, sheet, rows))
                    break
                nearest.append(sheet)
        except ClipjuryError as error:
            broken.append(error)
    if not found:
        raise _no_header(name, wanted, nearest, broken)
    if [title for title, _, _ in found] == ["table", "marks"]:  # our own workbook
        found[0][1].notes.append("The worksheet 'table' was read, not 'marks' (--sheet marks).")
    elif len(found) > 1:
        raise Question(f"{name} has {len(found)} such tables. Choose one (--sheet NAME).", offers)
    return _fill(*found[0][1:])


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """CSV, a line at a time. Text that a spreadsheet would run gets an apostrophe before it."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)  # with its own CRLF, so that it quotes both characters in cells
    for row in chain([header], rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
        yield buffer.getvalue().removesuffix("\r\n") + "\n"
        buffer.seek(0)
        buffer.truncate()


def read_bytes(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ClipjuryError(f"{name} cannot be opened: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise too_large(name, f"{MAX_BYTES // 10**6} MB")
    return data


def too_large(name: str, limit: str) -> ClipjuryError:
    return ClipjuryError(f"{name} has more than {limit}. Divide it into files by video.")


def decoded(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ClipjuryError(
            f'{name}, line {line}: this is not UTF-8 text. Save the file as "CSV UTF-8" or xlsx.'
        ) from error


def _readings(data: bytes, name: str) -> list[tuple[str, str, Iterator[Row]]]:
    """Where a table might be, on each worksheet or between each kind of separator: the
    worksheet's title, the decimal mark and the rows."""
    if data.startswith(b"PK\x03\x04"):
        return [(title, ".", rows) for title, rows in _worksheets(data, name).items()]
    text = decoded(data, name)
    return [("", "," if sign == ";" else ".", _text_rows(text, sign, name)) for sign in ",;\t|"]


def _text_rows(text: str, separator: str, name: str) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text))
    # Strict, because a quotation mark left open would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise ClipjuryError(f"{name}, line {line}: a row may have {MAX_COLUMNS:,} cells.")
            yield Row(line, [_cell_text(cell) for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise ClipjuryError(
            f"{name}, line {line}: the row cannot be read ({error}). Check its quotation marks."
        ) from error


def _worksheets(data: bytes, name: str) -> dict[str, Iterator[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise too_large(name, f"{MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            pages = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise ClipjuryError(
            f"{name} cannot be read as a workbook ({error}). Save it again, as xlsx or CSV."
        ) from error
    return {
        page.name: (
            Row(line, [_cell_text(cell) for cell in cells])
            for line, cells in enumerate(page.iter_rows(), start=1)
        )
        for page in pages
        if page.height
    }


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        text = cell.replace("\0", "").strip()  # fixed-width exports pad with NUL
        return text[1:].strip() if text.startswith("'") and _FORMULA.match(text) else text
    if isinstance(cell, timedelta):
        return clock_text(round(cell / timedelta(milliseconds=1)))
    return str(cell).removesuffix(".0")


def _no_header(
    name: str, wanted: list[str], seen: list[Sheet], broken: list[ClipjuryError]
) -> ClipjuryError:
    nearest = max(seen, key=lambda sheet: (len(sheet.fields), len(sheet.header)), default=None)
    if broken and not (nearest and nearest.fields):
        return broken[0]
    if nearest is None or not any(nearest.header):
        return ClipjuryError(f"{name} is empty. It needs the columns {', '.join(wanted)}.")
    missing = [column for column in wanted if column not in nearest.fields]
    has = ", ".join(repr(text[:40]) for text in nearest.header[:30] if text)
    return Question(
        f"{name} has no column for {', '.join(missing)}; its header seems to be {has}. "
        f"Name the columns {', '.join(wanted)}, or match them (--column {missing[0]}=NAME).",
        nearest.offers,
    )


def _fill(sheet: Sheet, rows: Iterator[Row]) -> Sheet:
    width = len(sheet.header)
    max_rows = min(MAX_ROWS, MAX_CELLS // width)
    for line, cells in islice(rows, max_rows):
        if any(cells[width:]):
            why = "There are more cells than headers. Put quotes around a cell with a separator."
            sheet.problems.append((line, why))
        elif any(cells) and cells != sheet.header:  # joined files repeat their header
            sheet.rows.append(Row(line, cells[:width] + [""] * (width - len(cells))))
    if next(rows, None):
        raise too_large(sheet.name, f"{max_rows:,} rows")
    return sheet
