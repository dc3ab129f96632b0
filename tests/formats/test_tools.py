"""Label Studio and BORIS."""

import csv
import io
import json
from fractions import Fraction

import pytest

from clipjury.errors import ClipjuryError
from clipjury.formats.marks import read_marks
from clipjury.formats.options import Question, ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.spans import FIELDS
from clipjury.formats.table import read_table
from tests.algorithms.ballots import seconds

AT_25 = ReadOptions(fps=Fraction(25))


def task(video, *results, who=1, **more):
    return {
        "id": 7,
        "data": video,
        "annotations": [{"completed_by": who, "result": results, **more}],
    }


def timeline(first, last, *labels):
    value = {"ranges": [{"start": first, "end": last}], "timelinelabels": labels}
    return {"type": "timelinelabels", "value": value}


def ballots_of(path, options=AT_25):
    return {video: marks.ballots for video, marks in read_marks(path, options).items()}


def test_label_studios_skips_and_drafts_are_no_ballots(shared_data):
    path = shared_data / "formats/label-studio-timeline.json"
    assert ballots_of(path) == {
        "c1": {
            "label-studio-2": seconds((10, 20, "F")),
            "label-studio-3": seconds((0, 9.6, "N"), (9.6, 20.4, "F")),
        },
        "c2": {"label-studio-3": seconds((4, 16, "LVG"), (16, 36, "LPG"))},
        "c3": {
            "label-studio-3": seconds((0, 180, "N")),
            "label-studio-4": seconds((0, 80, "N"), (80, 92, "LPG")),
        },
    }
    assert open_labels(path, FIELDS, AT_25).notes == ["Left out: drafts (1), skips (1)."]


def test_the_rate_is_asked_for_and_frame_times_round_up(saved):
    path = saved(json.dumps([task({"video": "v.mp4"}, timeline(2, 2, "F"))]))
    with pytest.raises(ClipjuryError, match="--fps"):
        read_marks(path)
    ntsc = ReadOptions(fps=Fraction(30000, 1001))
    assert ballots_of(path, ntsc) == {"v": {"label-studio-1": [(34, 67, "F")]}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_in_seconds_need_no_rate(saved, encoding):
    region = {"type": "labels", "value": {"start": 1, "end": 2.5004, "labels": ["F"]}}
    choice = {"type": "choices", "value": {"choices": ["blurry"]}}
    data = {"clip": "/data/upload/3/0a1b2c3d-my%20clip.mp4", "title": "Mêlée"}
    path = saved(json.dumps(task(data, region, choice, who={"email": "a@b.test"})), encoding)
    assert ballots_of(path, ReadOptions()) == {"my clip": {"a@b.test": seconds((1, 2.5, "F"))}}


@pytest.mark.parametrize("separator", [",", "\t", None])
def test_the_flat_exports_give_the_same_ballots(saved, separator):
    def record(who, **labels):
        about = {"annotation_id": who, "annotator": who, "id": 7, "lead_time": 1.5}
        return {**about, "video": "/data/upload/1/0a1b2c3d-v.mp4", **labels}

    records = [record(1, marked=[timeline(26, 50, "F")["value"]]), record(2), record(None)]
    text = io.StringIO()
    if separator:
        writer = csv.DictWriter(text, list(records[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows([{**records[0], "marked": json.dumps(records[0]["marked"])}, *records[1:]])
    else:
        json.dump(records, text)
    assert ballots_of(saved(text.getvalue())) == {
        "v": {"label-studio-1": seconds((1, 2, "F")), "label-studio-2": []}
    }


def test_a_chosen_field_is_still_offered_when_the_rate_is_asked_for(saved):
    path = saved(json.dumps([task({"left": "a.mp4", "right": "b.mp4"}, timeline(1, 9, "F"))]))
    with pytest.raises(Question) as asked:
        read_marks(path, ReadOptions(columns={"video": "right"}))
    assert asked.value.offers == {"video": ["left", "right"], "fps": []}


def test_where_nothing_is_timed_a_choice_covers_its_whole_video(saved):
    path = saved(json.dumps([task({"video": "v.mp4"}, {"value": {"choices": ["F"]}})]))
    assert ballots_of(path, ReadOptions(videos={"v": 2500})) == {
        "v": {"label-studio-1": seconds((0, 2.5, "F"))}
    }


def test_of_one_persons_annotations_on_a_video_the_latest_is_the_ballot(saved):
    tasks = [
        task({"video": "v"}, updated_at="2025-02-01"),
        task({"video": "v"}, timeline(1, 25, "F"), updated_at="2025-01-01"),
    ]
    assert ballots_of(saved(json.dumps(tasks))) == {"v": {"label-studio-1": []}}


def test_labellers_are_renamed_or_left_out(saved):
    path = saved(json.dumps([task({"video": "v"}, who=1), task({"video": "v"}, who=2)]))
    options = ReadOptions(labellers={"label-studio-1": "lead", "Label-Studio-2": ""})
    assert ballots_of(path, options) == {"v": {"lead": []}}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([task({"video": "v"}, timeline(1, 9, "F", "N"))], "task 7, label-studio-1: N overlaps F"),
        ([task({"video": "v"}, timeline("x", 9, "F"))], "/0/annotations/0/result/0/value/ranges"),
        ([task({"a": "a.mp4", "b": "b.mp4"})], "Choose one of a, b"),
        ([{"video": "v.mp4", "annotation_id": 1, "choice": "F"}], "full JSON export"),
        ([task({"video": "v"}, {"value": {"labels": ["F"], "sequence": []}})], "Boxes cannot"),
        ([task({"video": "v"}, {"value": {"choices": ["F"]}})], "Add the videos .* first"),
        ('annotation_id,annotator,lead_time,video,x\n1,1,1,v,[{"ra', "line 2: .* sound JSON"),
        (
            "annotation_id,annotator,lead_time,video,x\n1,1,1,v,[{}]\n2,2,1,v,F",
            "line 3: .* sound JSON",
        ),
        ({"results": {}}, "neither Label Studio"),
        ('[{"data": ', "not sound JSON.* line 1"),
        ('{"a":' * 5000, "not sound JSON"),
    ],
)
def test_bad_json_is_refused_with_cause_and_place(saved, document, message):
    with pytest.raises(ClipjuryError, match=message):
        ballots_of(saved(document if isinstance(document, str) else json.dumps(document)))


def rows_of(path, **options):
    return [row[:4] for row in read_table(path, ReadOptions(**options)).rows]


@pytest.mark.parametrize(
    "videos",
    [
        {"video_test_25fps_180s": 179_960, "video_test_25fps_360s": 359_960},
        {"video_test_25fps_360s": 359_960},
    ],
)
def test_boris_times_move_to_the_clock_of_each_file(shared_data, videos):
    rows = rows_of(shared_data / "formats/boris-aggregated.tsv", videos=videos)
    assert len(rows) == 10
    assert rows[2:4] == [
        ("video_test_25fps_180s", 26_775, 31_475, "s"),
        ("video_test_25fps_360s", 227_765 - 179_960, 253_490 - 179_960, "s"),
    ]


@pytest.mark.parametrize(
    "videos", [None, {"video_test_25fps_180s": 180_000, "video_test_25fps_360s": 100_000}]
)
def test_an_observation_whose_files_cannot_be_placed_stays_whole_and_says_so(shared_data, videos):
    path = shared_data / "formats/boris-aggregated.tsv"
    assert rows_of(path, videos=videos)[3] == ("observation #2", 227_765, 253_490, "s")
    kept, left_out = open_labels(path, FIELDS, ReadOptions(videos=videos)).notes
    assert "kept as one video" in kept
    assert left_out == "Left out: point events, which have no length (8)."


NEWER_BORIS = (
    "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,"
    "Start (s),Stop (s),Duration (s),Media file name\n"
    "first,player #1:C:/a.mp4;C:/b.mp4|player #2:c.mp4,5,60.0;30.0|90.0,x,F,STATE,55,75,20,a.mp4\n"
)


def test_a_newer_boris_export_is_cut_at_its_own_file_lengths_less_its_offset(saved):
    assert rows_of(saved(NEWER_BORIS)) == [("a", 50_000, 60_000, "F"), ("b", 0, 10_000, "F")]


def test_boris_times_saved_with_decimal_commas_are_not_ambiguous(saved):
    header = "Observation id|Media file|Behavior|Behavior type|Start (s)|Stop (s)\n"
    assert rows_of(saved(header + "o|a.mp4|F|STATE|1,800|8,125")) == [("a", 1800, 8125, "F")]


def test_two_observations_of_one_video_are_not_merged_unasked(saved):
    path = saved(NEWER_BORIS + NEWER_BORIS.splitlines()[1].replace("first", "second"))
    with pytest.raises(ClipjuryError, match="line 3: The observations 'first' and 'second'"):
        rows_of(path)
    by_observation = ReadOptions(columns={"labeller": "Observation id"})
    assert list(read_marks(path, by_observation)["b"].ballots) == ["first", "second"]
