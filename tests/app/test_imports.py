"""Imports, through the API and the command. The page is in tests/browser/test_transfer.py."""

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.actions import classes, imports, members, rulings, sightings
from annotator.models import Assignment, Ballot, Job, Role, User
from annotator.pipelines.ingest import ingest
from annotator.queries.import_plan import plan
from clipjury.algorithms.segments import Mark
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import VideoMarks

MARKS = "video,labeller,start,end,class\n"
TABLE = "video,start,end,class\n"
FOUR = MARKS + "street,A,10,20,F\nstreet,B,12,22,F\nstreet,C,11,19,F\nstreet,D,,,\n"
KINETICS = "label,youtube_id,time_start,time_end,split\n"


def send(team, content, user=None, status=200, **options):
    file = SimpleUploadedFile("labels", content.encode() if isinstance(content, str) else content)
    url = f"/api/v1/projects/{team.project.pk}/import/"
    response = team.client(user or team.lead).post(url, {"file": file, **options})
    assert response.status_code == status, response.content
    return response.json()


def everything():
    models = apps.get_app_config("annotator").get_models()
    return {
        model: list(model.objects.order_by("pk").values())
        if model is not User
        else list(User.objects.order_by("pk").values_list("username"))
        for model in models
    }


def counts(answer):
    return tuple(answer["result"][key] for key in ("new", "replaced", "unchanged"))


def test_marks_become_ballots_by_accounts_that_cannot_log_in(team):
    team.video()
    answer = send(team, FOUR.replace(",A,", ",LABELLER-1,"))
    assert team.table() == [("street", 12, 19, "F")]
    assert answer["result"]["new_accounts"] == ["B", "C", "D"]
    assert team.labellers[0].ballots.count() == 1
    place = team.labellers[0].assignments.get()
    assert (place.state, place.draft, place.watched) == ("submitted", team.marks((10, 20, "F")), [])
    assert not User.objects.get(username="B").has_usable_password()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (FOUR, {}),
        ("video,labeller,start,end,class,duration\nnew,Émile,1,70,F,60\n", {"close": True}),
        ("video,start,end,class,group\nstreet,1,200,F,g\nnew,1,2,Other,g\n", {}),
        (TABLE + "street,1,2,F\nstreet,2,3,f\n", {"reference": True}),
        (KINETICS + "F,-abcdefghij,1,11,val\n", {}),
    ],
)
def test_a_dry_run_foretells_the_import_and_a_second_changes_nothing(team, content, options):
    team.video()
    options = {"user": team.admin, "unknown_classes": "add", **options}
    before = everything()
    foretold = send(team, content, dry_run=True, **options)
    assert everything() == before
    assert send(team, content, **options) == foretold
    after = everything()
    assert after != before
    assert counts(send(team, content, **options))[:2] == (0, 0)
    assert everything() == after


def test_one_bad_row_stops_the_whole_import_and_a_dry_run_lists_each(team):
    team.video()
    content = FOUR + "street,E,soon,2,F\nstreet,E,100,101,F\nnew,E,1,2,F\n"
    before = everything()
    assert "line 6: 'soon' is not a time" in send(team, content, status=400)["detail"]
    assert everything() == before
    answer = send(team, content, dry_run=True)
    assert [row["place"] for row in answer["problems"]] == ["line 6", "line 7"]
    assert "street ends at 1:40.000" in answer["problems"][1]["why"]
    assert answer["result"] is None


def test_a_failure_at_the_last_step_leaves_nothing_behind(team, monkeypatch):
    def refuse(*_, **__):
        raise ClipjuryError("No.")

    monkeypatch.setattr(imports, "add_youtube", refuse)
    before = everything()
    send(team, KINETICS + "new,abcdefghijk,1,11,val\n", team.admin, 400, unknown_classes="add")
    assert everything() == before


def test_a_changed_ballot_is_a_new_revision_and_outdates_an_open_editor(team):
    video = team.video()
    team.submit(team.labellers[0], video, (1, 2, "N"))
    version = Assignment.objects.get().version
    sightings.record(team.labellers[0], [video.pk])
    assert counts(send(team, MARKS + "street,labeller-1,3,4,F\n")) == (0, 1, 0)
    history = Ballot.objects.get().revisions.order_by("number")
    assert list(history.values_list("marks", "imported", "blind")) == [
        (team.marks((1, 2, "N")), False, True),
        (team.marks((3, 4, "F")), True, False),
    ]
    place = Assignment.objects.get()
    assert (place.version, place.draft) == (version + 1, team.marks((3, 4, "F")))


def test_close_votes_on_ballots_that_were_imported_before(team):
    content = MARKS + "street,A,10,20,F\nstreet,B,10,20,F\n"
    assert send(team, content)["result"]["short"] == 1
    assert team.table() == []
    assert send(team, content, close=True)["result"]["closed"] == 1
    assert team.table() == [("street", 10, 20, "F")]


def test_a_later_table_takes_the_place_of_an_earlier_one_but_not_of_a_leads_ruling(team):
    video = team.video()
    send(team, TABLE + "street,10,20,F\nstreet,30,40,N\n")
    rulings.rule(team.lead, video, 50_000, 60_000, team.classes["LVG"].pk)
    assert counts(send(team, TABLE + "street,10,15,F\n")) == (0, 1, 0)
    assert team.table() == [("street", 10, 15, "F"), ("street", 50, 60, "LVG")]


@pytest.mark.parametrize("content", [TABLE + "street,1,2,F\n", MARKS + "street,gold,1,2,F\n"])
def test_a_reference_leaves_its_video_to_be_labelled(team, content):
    video = team.video()
    send(team, content, reference=True)
    video.refresh_from_db()
    assert (video.reference.marks, video.on_offer) == (team.marks((1, 2, "F")), True)
    assert not Ballot.objects.exists()
    assert "one answer for a video" in send(team, FOUR, status=400, reference=True)["detail"]


def test_the_papers_last_second_stops_at_the_videos_end(team):
    team.video(seconds=36.5)
    answer = send(team, "Video ID,Starting time,Ending time,Class\nstreet,00:00:35,00:00:36,F\n")
    assert (team.table(), answer["result"]["overrun"]) == ([("street", 35, 36.5, "F")], 0)
    assert send(team, TABLE + "street,30,40,F\n", dry_run=True)["result"]["overrun"] == 1


@pytest.mark.parametrize("filename", ["Cam 2 (north).mp4", "0a1b2c3d-Cam_2_north.mp4"])
@pytest.mark.parametrize("labels_first", [True, False])
def test_a_file_that_label_studio_renamed_meets_its_labels(team, clip, filename, labels_first):
    steps = [
        lambda: send(team, TABLE + "/data/upload/1/0a1b2c3d-Cam_2_north.mp4,0,2,F\n"),
        lambda: ingest(team.project, clip, filename=filename),
    ]
    for step in (steps if labels_first else steps[::-1]) * 2:
        step()
    video = team.project.videos.get()
    assert (video.title, video.rulings.count()) == (filename, 1)


def test_a_file_name_or_link_finds_its_video_and_makes_no_other(team):
    team.video()
    answer = send(team, TABLE + "street.mp4,1,2,F\nhttps://files.test/street.mp4?a=b,3,4,N\n")
    assert team.table() == [("street", 1, 2, "F"), ("street", 3, 4, "N")]
    assert answer["result"]["new_videos"] == []
    assert "is taken for the video 'street'" in answer["notes"][0]


def test_classes_match_by_letter_case_longer_name_and_name_before_a_merge(team):
    classes.merge_class(team.classes["LVG"], team.classes["LPG"])
    send(team, TABLE + "v,1,2,f\nv,3,4,natural\nv,5,6,LVG\n")
    assert [row[3] for row in team.table()] == ["F", "N", "LPG"]


def test_unknown_classes_are_refused_matched_left_out_or_added_by_an_admin(team):
    content = TABLE + "v,1,9,walk\nv,3,4,punch\nv,10,11,=1+1\n"
    refusal = send(team, content, status=400, prefer="punch")["detail"]
    assert "'walk' (line 2), 'punch' (line 3)" in refusal
    send(team, content, status=403, prefer="punch", unknown_classes="add")
    send(team, content, classes="punch=F", unknown_classes="ignore")
    assert team.table() == [("v", 3, 4, "F")]
    send(
        team, content, team.admin, classes=["punch=F", "walk=N"], prefer="F", unknown_classes="add"
    )
    assert [row[1:] for row in team.table()] == [
        (1, 3, "N"),
        (3, 4, "F"),
        (4, 9, "N"),
        (10, 11, "=1+1"),
    ]


def test_a_class_merged_between_plan_and_import_is_followed(team):
    labels = {"v": VideoMarks(None, {"A": [Mark(0, 1000, "F"), Mark(1000, 2000, "LVG")]}, 0)}
    planned = plan(None, team.project, labels)
    classes.merge_class(team.classes["LVG"], team.classes["F"])
    imports.carry_out(None, team.project, planned)
    assert Ballot.objects.get().marks == team.marks((0, 2, "F"))


def test_a_tables_groups_go_to_videos_that_have_none(team):
    team.video("a")
    team.video("b", group="kept", given_group="kept")
    send(team, "video,start,end,class,group\na,1,2,F,g\nb,1,2,F,g\nc,1,2,F,g\n")
    assert dict(team.project.videos.values_list("name", "group")) == {
        "a": "g",
        "b": "kept",
        "c": "g",
    }


def test_a_stated_length_goes_to_videos_that_have_no_footage(team):
    team.video()
    send(team, MARKS + "a,A,1,2,F\nb,A,1,2,F\n")
    send(team, "video,labeller,start,end,class,duration\na,A,1,2,F,7\nb,A,1,2,F,8\nstreet,A,,,,9\n")
    lengths_ms = dict(team.project.videos.values_list("name", "duration_ms"))
    assert lengths_ms == {"a": 7000, "b": 8000, "street": 100_000}


def test_kinetics_queues_a_download_for_each_video_that_is_kept_and_lacks_footage(team):
    team.video("here_______")
    content = (
        KINETICS + "F,-abcdefghij,1,11,val\nF,here_______,1,11,val\nyoga,other______,1,9,val\n"
    )
    assert not send(team, content, ignore="yoga", no_download=True)["result"]["downloads"]
    assert not Job.objects.exists()
    assert send(team, content, ignore="yoga")["result"]["downloads"] == 1
    assert [(job.kind, job.videos.get().name) for job in Job.objects.all()] == [
        (Job.Kind.DOWNLOAD, "-abcdefghij")
    ]


def test_a_dry_run_cannot_be_used_to_guess_a_withheld_ballot(team):
    members.set_member(team.project, team.lead, Role.LEAD, labels=True)
    team.vote(team.video(), [(10, 20, "F")])
    right, wrong = (
        send(team, f"{MARKS}street,labeller-1,10,{end},F\n", dry_run=True) for end in (20, 30)
    )
    assert right == wrong
    assert right["result"]["withheld"] == 1


def test_a_dry_run_says_what_the_file_needs(team, shared_data):
    content = (shared_data / "formats/label-studio-timeline.json").read_bytes()
    assert list(send(team, content, dry_run=True)["offers"]) == ["fps"]
    answer = send(team, content, fps="25", labellers="label-studio-2=labeller-1")
    assert (answer["format"], counts(answer)) == ("Label Studio", (5, 0, 0))
    assert team.labellers[0].ballots.get().marks == team.marks((10, 20, "F"))


def test_a_name_that_cannot_be_stored_is_refused_in_a_dry_run_too(team):
    for row in ("v" * 201 + ",A,1,2,F", "v," + "A" * 151 + ",1,2,F"):
        assert "at most" in send(team, MARKS + row, dry_run=True)["error"]


def test_queries_do_not_grow_with_rows_and_a_repeat_takes_no_lock(team):
    def queries(*videos):
        labels = {name: VideoMarks(9000, {"lead": [Mark(0, 1000, "F")]}, 0) for name in videos}
        with CaptureQueriesContext(connection) as captured:
            imports.import_labels(None, team.project, labels, close=True)
        return [query["sql"].split()[0] for query in captured]

    assert len(queries("a")) == len(queries(*"bcdefghijk"))
    assert set(queries(*"abc")) == {"SELECT"}


def test_the_page_finds_a_class_among_many_and_applies_only_the_file_that_it_previewed(team):
    content = TABLE + "".join(f"v{number},1,2,class-{number}\n" for number in range(400))

    def post(**fields):
        file = SimpleUploadedFile("many.csv", content.encode())
        url = f"/projects/{team.project.pk}/transfer/preview/"
        return team.client(team.lead).post(url, {"file": file, **fields})

    assert b"class-399" not in post().content
    assert b"What class-399 becomes" in post(previewed="many.csv", find="-399").content
    choices = {"class_name": "class-399", "class_target": "=F", "unknown_classes": "ignore"}
    post(previewed="other.csv", apply="now", **choices)
    assert team.table() == []
    post(previewed="many.csv", apply="now", **choices)
    assert team.table() == [("v399", 1, 2, "F")]


def test_the_command_imports_with_its_options(committing_team, tmp_path, capsys):
    path = tmp_path / "labels.csv"
    path.write_text("ID;Who;From;To;Label\nv;A;1,5;2,5;punch\n")
    options = ["--column", "video=ID", "--column", "labeller=Who", "--class", "punch=F", "--close"]
    call_command("import", "Crowds", path, *options, "--dry-run")
    assert committing_team.table() == []
    call_command("import", "Crowds", path, *options)
    assert committing_team.table() == [("v", 1.5, 2.5, "F")]
    out, err = capsys.readouterr()
    assert (out, err.count("Ballots on 1 video: 1 new")) == ("", 2)
