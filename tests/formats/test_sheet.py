import csv
from datetime import time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.formats import sheet
from clipjury.formats.sheet import ReadOptions, csv_lines, read_sheet
from clipjury.formats.table import read_table

HEADER = "video,start,end,class\n"
CLEAN = HEADER + "7,1.25,62.5,Mêlée\n7,70,80.125,N\n"
ROWS = [("7", 1250, 62_500, "Mêlée"), ("7", 70_000, 80_125, "N")]


def rows_of(path, **options):
    return [row[:4] for row in read_table(path, ReadOptions(**options)).rows]


def workbook(path, *pages):
    book = openpyxl.Workbook()
    for rows in pages:
        page = book.create_sheet()
        for row in rows:
            page.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " | "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("N\n", "N\0\0\n"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.replace("\n7,70", "\n" + HEADER + "7,70").rstrip(),
        "sep=,\nFights, by video; second round\n\n" + CLEAN,
        CLEAN.replace(HEADER, "File name,FROM,To,Label\n"),
        CLEAN.replace(HEADER, "videoId,Start (s),end_time_sec,Behavior\n"),
        "video,Start [ms],endMs,class\n7,1250,62500,Mêlée\n7,70000,80125,N\n",
        "class,End (hh:mm:ss.ms),Begin - ss.msec,clip\nN,0:01:20.125,70,7\nMêlée,1:02.5,1.25,7",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, text):
    assert rows_of(saved(text)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_unicode_that_spreadsheets_save_is_read(saved, encoding):
    assert rows_of(saved(CLEAN, encoding)) == ROWS


def test_a_code_page_is_not_guessed(saved):
    with pytest.raises(ClipjuryError, match=r"upload\.csv, line 2: this is not UTF-8"):
        rows_of(saved(CLEAN, "cp1252"), name="upload.csv")


def test_three_decimals_after_a_comma_are_seconds_between_semicolons(saved):
    assert rows_of(saved("video;start;end;class\nv;1,250;2,500;F")) == [("v", 1250, 2500, "F")]


def test_a_workbook_is_read_with_its_time_cells_and_row_numbers(tmp_path):
    rows = [
        [],
        [None, "Fights"],
        [None, "video", "start", "end", "class"],
        [None, 7, 1.25, time(0, 1, 2, 500_000), "Mêlée"],
        [None, 7, "1:10", timedelta(seconds=80.125), "N"],
    ]
    path = workbook(tmp_path / "upload", [["Read me"]], rows)
    assert rows_of(path) == ROWS
    assert [row.line for row in read_table(path).rows] == [4, 5]


def test_a_second_table_in_a_workbook_is_not_dropped_unseen(tmp_path):
    rows = list(csv.reader(CLEAN.splitlines()))
    with pytest.raises(ClipjuryError, match="has 2 such tables"):
        rows_of(workbook(tmp_path / "two.xlsx", rows, rows))


@pytest.mark.parametrize(
    "header", ["Start (frames)", "start_frame", "Start (hh:mm)", "Start (1/25)"]
)
def test_a_unit_that_cannot_be_converted_is_refused(saved, header):
    with pytest.raises(ClipjuryError, match="unit that cannot be read"):
        rows_of(saved(CLEAN.replace("start", header)))


def test_a_mapped_column_wins_over_a_usual_name_and_keeps_its_unit(saved):
    path = saved("video,ID,t0_min,end,class\nx,7,0.5,40,F\n")
    assert rows_of(path, columns={"video": "id", "start": "t0_min"}) == [("7", 30_000, 40_000, "F")]
    with pytest.raises(ClipjuryError, match="'vidoe' cannot be mapped"):
        rows_of(path, columns={"vidoe": "ID"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("Title\nvideo;t0;end;class\n", "no column for start.*'t0'.*--column start=NAME"),
        ("video,start,end,label,category\n", "'label' and 'category' could each be class"),
        (HEADER + "v,1,5,2,5,F\n", "line 2: There are more cells than headers"),
        (HEADER + 'v,1,2,F\nv,3,4,"F\nv,5,6,F\n', "line 3: .* quotation marks"),
        (HEADER + 'v,1,2,"two\nlines"\n\nv,x,4,F\n', "line 5: 'x' is not a time"),
        (HEADER + "v,2,1,F\n" * 25, r"line 21: The end, 1, .*\n  and 5 more"),
        ("PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
)
def test_a_bad_file_is_refused_with_cause_and_place(saved, text, message):
    with pytest.raises(ClipjuryError, match=message):
        rows_of(saved(text))


def test_a_missing_file_is_a_plain_error(tmp_path):
    with pytest.raises(ClipjuryError, match=r"gone\.csv cannot be opened"):
        rows_of(tmp_path / "gone.csv")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_a_file_past_a_limit_is_refused(saved, monkeypatch, limit):
    monkeypatch.setattr(sheet, limit, 1)
    with pytest.raises(ClipjuryError, match=r"has more than|a row may have"):
        rows_of(saved(CLEAN))


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ClipjuryError, match="when unpacked"):
        rows_of(workbook(tmp_path / "large.xlsx"))


def test_formulas_are_written_as_text_and_ids_unchanged():
    cells = ["=1+1", "+A1", "@x", "-2+cmd|x!A0", "\t=1", "-abc_12-3", "'tis", -1.5, None]
    assert list(csv_lines(["=h"], [cells])) == [
        "'=h\n",
        "'=1+1,'+A1,'@x,'-2+cmd|x!A0,'\t=1,-abc_12-3,'tis,-1.5,\n",
    ]


any_cell = st.text("'=+-@\",;\t\r\n a") | st.text().filter(lambda text: "\0" not in text)


@given(st.lists(any_cell.map(str.strip), min_size=1))
def test_any_text_survives_a_round_trip(saved, texts):
    path = saved(csv_lines(["video", "class"], [["v", text] for text in texts]))
    rows = read_sheet(path, ["video", "class"], ReadOptions()).rows
    assert [row.cells[1] for row in rows] == texts
