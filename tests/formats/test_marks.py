import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.formats.labels import read_labels
from clipjury.formats.marks import VideoMarks, marks_lines, read_marks
from clipjury.formats.options import ReadOptions
from clipjury.formats.table import Table
from tests.algorithms.ballots import ballots_within, seconds

HEADER = "video,labeller,start,end,class,duration\n"
OVERLAPPING = HEADER + "v,a,0,10,walk\nv,a,4,6,punch\nv,b,4,6,walk\n"


def ballots_of(path, **options):
    return read_marks(path, ReadOptions(**options))["v"].ballots


def test_rows_become_joined_ballots_and_a_bare_row_an_empty_one(saved):
    path = saved(HEADER + "w,a\nv,a,3,5,F,\nv,b,,,,1:00\nv,a,1,4,F,60\n")
    assert read_marks(path) == {
        "v": VideoMarks(60_000, {"a": seconds((1, 5, "F")), "b": []}, line=3),
        "w": VideoMarks(None, {"a": []}, line=2),
    }


def test_names_that_differ_in_case_or_space_take_their_commonest_spelling(saved):
    path = saved(HEADER + "v,LEAD ,0,1, fight\nv,Lead,1,2,Fight\nv,Lead,2,3,Fight\n")
    assert ballots_of(path) == {"Lead": seconds((0, 3, "Fight"))}


def test_overlapping_classes_are_refused_with_both_lines(saved):
    with pytest.raises(ClipjuryError, match="line 3: punch overlaps walk on line 2"):
        ballots_of(saved(OVERLAPPING))


def test_a_preferred_class_wins_an_overlap(saved):
    assert ballots_of(saved(OVERLAPPING), classes={"Punch": "F"}, prefer=("punch",))[
        "a"
    ] == seconds((0, 4, "walk"), (4, 6, "F"), (6, 10, "walk"))
    assert ballots_of(saved(OVERLAPPING), prefer=("walk", "punch"))["a"] == seconds((0, 10, "walk"))


def test_a_labeller_with_only_ignored_marks_still_has_a_ballot(saved):
    ballots = ballots_of(saved(OVERLAPPING), ignore=frozenset({"WALK"}))
    assert ballots == {"a": seconds((4, 6, "punch")), "b": []}


def test_classes_mapped_to_one_name_join(saved):
    ballots = ballots_of(saved(OVERLAPPING), classes={"punch": "WALK"})
    assert ballots["a"] == seconds((0, 10, "WALK"))


def test_a_duration_column_of_the_marks_own_lengths_is_not_the_videos(saved):
    path = saved(HEADER + "v,a,1,11,F,10\nv,b,2,12,F,10\n")
    assert read_marks(path)["v"].duration_ms is None


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("v,,1,2,F", "line 2: The row has no labeller"),
        (",a,1,2,F", "line 2: The row has no video"),
        ("v,a,1,,F", "line 2: The row has no end"),
        ("v,a,1,2,", "line 2: The row has no class"),
        ("v,a,1,2,F,long", "line 2: 'long' is not a time"),
        ("v,a,1,2,F,0", "line 2: The duration is 0"),
        ("v,a,1,2,F,9\nv,b,1,2,F,8", "line 3: An earlier row gives this video a duration of 9 s"),
        ("v,a,9,12,F,9", "line 2: The mark starts after the video's end"),
    ],
)
def test_a_bad_row_is_refused_by_line(saved, rows, message):
    with pytest.raises(ClipjuryError, match=message):
        read_marks(saved(HEADER + rows))


def test_a_labeller_column_tells_marks_from_a_table(saved):
    assert read_labels(saved("video,Rater,from,to,label\nv,a,1,2,F"))["v"].ballots.keys() == {"a"}
    assert isinstance(read_labels(saved("video,from,to,label\nv,1,2,F")), Table)


@given(
    st.dictionaries(
        st.sampled_from(["-abc", "007", "a,b", "A,b"]),
        st.tuples(
            st.sampled_from([None, 5000]),
            st.dictionaries(
                st.sampled_from(["a", "@b"]), ballots_within(5000, ["F", "=1+1"]), min_size=1
            ),
        ),
    )
)
def test_marks_survive_a_round_trip(saved, videos):
    path = saved(marks_lines((video, *content) for video, content in videos.items()))
    assert {video: marks[:2] for video, marks in read_marks(path).items()} == videos


def test_voting_on_a_file_loads_no_heavy_library():
    code = (
        "import sys, clipjury.formats.labels, clipjury.algorithms.vote, "
        "clipjury.algorithms.agreement; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "python_calamine"} & set(loaded)
