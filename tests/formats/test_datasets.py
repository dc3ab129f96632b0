"""ActivityNet, Kinetics, UCF-Crime and UBI-Fights."""

import json
import zipfile
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.formats.activitynet import activitynet_lines
from clipjury.formats.kinetics import kinetics_lines
from clipjury.formats.labels import read_labels
from clipjury.formats.marks import read_marks
from clipjury.formats.options import ReadOptions
from clipjury.formats.table import read_table
from clipjury.formats.times import parse_fps
from tests.algorithms.ballots import ballots_within

UCF = (
    "Arson001_x264.mp4  Arson  1  30  61  91  \r\n"
    "\r\nNormal_Videos_001_x264.mp4  Normal  -1  -1  -1  -1  \r\n"
)


def rows_of(path, **options):
    return [row[:4] for row in read_table(path, ReadOptions(**options)).rows]


@given(st.dictionaries(st.sampled_from(["-abc", 'é"']), ballots_within(5000, ["F", "=1+1"])))
def test_activitynet_survives_a_round_trip(saved, videos):
    entries = [(video, 5000, "val", marks) for video, marks in videos.items()]
    table = read_table(saved(activitynet_lines(["F", "=1+1"], entries)))
    assert [row[:4] for row in table.rows] == sorted(
        (video, *mark) for video, marks in videos.items() for mark in marks
    )
    assert table.durations_ms == {video: 5000 for video, marks in videos.items() if marks}


def test_activitynet_is_written_with_the_fields_that_its_evaluation_requires():
    document = json.loads("".join(activitynet_lines(["F"], [("v", 9000, "val", [(1, 2500, "F")])])))
    assert document.keys() == {"database", "taxonomy", "version"}
    assert document["database"]["v"] == {
        "duration": 9,
        "subset": "validation",
        "annotations": [{"segment": [0.001, 2.5], "label": "F"}],
    }


@pytest.mark.parametrize(
    ("segment", "message"),
    [([5, 1], "v, annotation 2: The end, 1, is not"), ([1], "/v/annotations/1/segment")],
)
def test_a_bad_activitynet_segment_is_refused_by_its_place(saved, segment, message):
    annotations = [{"segment": each, "label": "F"} for each in ([3, 3], segment)]
    with pytest.raises(ClipjuryError, match=message):
        rows_of(saved(json.dumps({"database": {"v": {"annotations": annotations}}})))


def test_kinetics_keeps_the_whole_seconds_inside_an_instance(saved):
    lines = list(kinetics_lines([("-abc", 500, 3999, "F", "val"), ("v", 1, 1999, "F", "")]))
    assert lines == ["label,youtube_id,time_start,time_end,split\n", "F,-abc,1,3,val\n"]
    assert rows_of(saved(lines)) == [("-abc", 1000, 3000, "F")]


def test_the_kinetics_list_survives_a_round_trip(shared_data):
    path = shared_data / "formats/kinetics-400-val.csv"
    written = kinetics_lines((*row, "val") for row in rows_of(path))
    originals = (line.rpartition(",")[0] + "\n" for line in path.read_text().splitlines())
    assert sorted(written) == sorted(line.replace('"', "") for line in originals)


def test_ucf_crime_counts_frames_from_one_with_the_last_included(saved):
    assert rows_of(saved(UCF)) == [
        ("Arson001_x264", 0, 1000, "Arson"),
        ("Arson001_x264", 2000, 3034, "Arson"),
    ]


def test_a_ucf_crime_video_with_no_event_is_its_class_throughout(saved):
    rows = rows_of(saved(UCF), videos={"Normal_Videos_001_x264": 7000})
    assert rows[2:] == [("Normal_Videos_001_x264", 0, 7000, "Normal")]


@pytest.mark.parametrize("frames", ["5 -1 -1 -1", "1 2 3", "1 two -1 -1", "9 3 -1 -1"])
def test_a_bad_ucf_crime_line_is_refused_by_number(saved, frames):
    with pytest.raises(ClipjuryError, match="line 4: "):
        rows_of(saved(f"{UCF}v.mp4 Arson {frames}"))


@given(st.text("01", min_size=1, max_size=40), st.sampled_from(["\n", "\r\n", ",", ".0\n"]))
def test_each_ubi_fights_frame_has_its_class_while_it_is_on_screen(saved, frames, separator):
    rows = rows_of(saved(frame + separator for frame in frames), fps=Fraction(10))
    shown = [label for _, start_ms, end_ms, label in rows for _ in range(start_ms, end_ms, 100)]
    assert shown == [{"0": "Normal", "1": "Fighting"}[frame] for frame in frames]


def test_a_zip_of_ubi_fights_files_gives_a_video_for_each_at_30_frames_a_second(tmp_path):
    with zipfile.ZipFile(tmp_path / "annotation.zip", "w") as archive:
        archive.writestr("annotation/F_0_1_0_0_0.csv", "0\n" * 30 + "1\n" * 15)
        archive.writestr("annotation/N_1_0_0_0_0.csv", "0\n" * 60)
    assert rows_of(tmp_path / "annotation.zip") == [
        ("F_0_1_0_0_0", 0, 1000, "Normal"),
        ("F_0_1_0_0_0", 1000, 1500, "Fighting"),
        ("N_1_0_0_0_0", 0, 2000, "Normal"),
    ]


def test_a_ubi_fights_frame_that_is_neither_is_refused_by_line(saved):
    with pytest.raises(ClipjuryError, match="line 31: Expected a 0 or a 1"):
        rows_of(saved("0\n" * 30 + "2\n"))


def test_a_table_cannot_be_voted_on(saved):
    with pytest.raises(ClipjuryError, match="table from UCF-Crime, and does not say who"):
        read_marks(saved(UCF))


@pytest.mark.parametrize(
    "title", ["[draft] 1", "{draft}", "<draft>", "Round two 1 2 3 4", "1", "PK", ",,,\n" * 9]
)
def test_a_title_above_a_table_is_taken_for_no_other_format(saved, title):
    assert rows_of(saved(f"{title}\nvideo,start,end,class\nv,1,2,F")) == [("v", 1000, 2000, "F")]


@given(
    st.sampled_from([b"", b"[{", b'{"database":', b"<?xml ", b"PK\3\4", b"0\n" * 10]), st.binary()
)
def test_any_bytes_are_read_or_refused_in_plain_words(saved, start, rest):
    path = saved((start + rest).decode("latin-1"), "latin-1")
    try:
        assert read_labels(path) is not None
    except ClipjuryError as error:
        assert "labels.csv" in str(error)  # noqa: PT017


@pytest.mark.parametrize("text", ["0", "-25", "1/0", "1e9", "fast", "2000"])
def test_a_frame_rate_must_be_one(text):
    with pytest.raises(ClipjuryError, match="not a frame rate"):
        parse_fps(text)
