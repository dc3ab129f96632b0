import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.formats.index import read_index
from clipjury.formats.options import ReadOptions
from clipjury.formats.paper import paper_lines, whole_seconds
from clipjury.formats.table import Table, TableRow, read_table, table_lines

PAPER_HEADER = "Video ID,Starting time,Ending time,Class\n"


def test_rows_are_sorted_and_keep_their_further_columns(saved):
    path = saved("note,video,start,end,class,Group ID,note\nx,b,1,2,F,g,y\n,a,3,4,N,h\n")
    assert read_table(path) == Table(
        [
            TableRow("a", 3000, 4000, "N", 3, {"note": "", "group": "h", "note (column 7)": ""}),
            TableRow("b", 1000, 2000, "F", 2, {"note": "x", "group": "g", "note (column 7)": "y"}),
        ],
    )


def test_classes_overlapping_on_one_video_are_refused_unless_one_is_preferred(saved):
    path = saved("video,start,end,class\na,0,5,N\nb,0,5,F\na,4,6,F\n")
    with pytest.raises(ClipjuryError, match="line 4: F overlaps N on line 2"):
        read_table(path)
    rows = read_table(path, ReadOptions(prefer=("F",))).rows
    assert [row[:4] for row in rows[:2]] == [("a", 0, 4000, "N"), ("a", 4000, 6000, "F")]


def test_a_table_is_written_in_seconds_and_reads_back(saved):
    lines = list(table_lines([("-abc", 1500, 62_000, "=1+1", 60)], ["samples"]))
    assert lines == ["video,start,end,class,samples\n", "-abc,1.5,62,'=1+1,60\n"]
    assert read_table(saved(lines)).rows == [
        TableRow("-abc", 1500, 62_000, "=1+1", 2, {"samples": "60"})
    ]


def test_the_papers_header_includes_the_last_second(saved):
    table = read_table(saved(PAPER_HEADER + "2,00:00:35,00:00:36,LPG\n2,00:00:40,00:00:40,F\n"))
    assert table.whole_seconds
    assert [row[1:3] for row in table.rows] == [(35_000, 37_000), (40_000, 41_000)]


def test_fractions_under_the_papers_header_are_not_guessed_at(saved):
    with pytest.raises(ClipjuryError, match="line 2: Under the paper's header"):
        read_table(saved(PAPER_HEADER + "2,35,36.5,LPG\n"))


def test_the_papers_table_is_written_back_as_it_was(shared_data):
    path = shared_data / "paper/table-1.csv"
    assert "".join(paper_lines(row[:4] for row in read_table(path).rows)) == path.read_text()


def test_an_instance_with_no_whole_second_is_left_out_of_the_papers_table():
    lines = paper_lines([("v", 100, 1999, "F"), ("v", 3_599_001, 3_602_999, "N")])
    assert list(lines) == [PAPER_HEADER, "v,01:00:00,01:00:01,N\n"]


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_only_seconds_wholly_inside_an_instance_are_kept(start_ms, length_ms):
    inside = [s for s in range(11) if start_ms <= s * 1000 <= start_ms + length_ms - 1000]
    expected = (inside[0], inside[-1]) if inside else None
    assert whole_seconds(start_ms, start_ms + length_ms) == expected


def test_the_kinetics_list_reads_as_a_table_with_its_ids_intact(shared_data):
    rows = read_table(shared_data / "formats/kinetics-400-val.csv").rows
    assert (len(rows), sum(row.video.startswith("-") for row in rows)) == (19_906, 644)


def test_an_index_gives_each_videos_group(shared_data):
    groups = read_index(shared_data / "fights/index.csv")
    assert (len(groups), len(set(groups.values()))) == (215, 31)


def test_a_video_with_no_group_is_left_out_of_an_index(saved):
    assert read_index(saved("File;Group\na;g\nb;\na;g\n")) == {"a": "g"}


def test_a_video_in_two_groups_is_refused(saved):
    with pytest.raises(ClipjuryError, match="line 3: An earlier row puts a in group g"):
        read_index(saved("video,group\na,g\na,h\n"))
