"""The exports of today's labels, read by others' readers and by our own."""

import csv
import io
import json
import sys
import zipfile
from dataclasses import replace

import openpyxl
import pympi
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.actions import classes, oversight, projects, rulings
from annotator.models import Ballot
from annotator.pipelines.exports import FORMATS
from annotator.pipelines.streams import Export
from clipjury.errors import ClipjuryError
from clipjury.formats import workbook
from tests.app.test_imports import counts, everything, send

OF_LABELS = [kind for kind, each in FORMATS.items() if not each.of_build]
IMPORTABLE = [kind for kind in OF_LABELS if kind != "videos"]
EXACT = [("-abc", 1.5, 9.25, "=1+1"), ("-abc", 20.2, 20.9, "N"), ("square", 10, 20, "LVG")]


@pytest.fixture
def labelled(team):
    """A vote, a ruling, a video with nothing in it, and a revised ballot on an open video."""
    team.classes["=1+1"] = classes.add_class(team.project, "=1+1")
    team.vote(team.video("-abc"), *[[row[1:] for row in EXACT[:2]]] * 3, [])
    team.vote(team.video("empty"), [], [], [], [])
    rulings.rule(team.lead, team.disputed(), 10_000, 20_000, team.classes["LVG"].pk)
    video = team.video("open")
    team.submit(team.labellers[0], video, (1, 2, "F"))
    team.submit(team.labellers[0], video, (1, 3, "F"))
    return team


def exported(team, kind):
    response = team.api(team.lead, "GET", f"~/export/{kind}/")
    assert response["Content-Disposition"].endswith(f'Crowds-{kind}{FORMATS[kind].suffix}"')
    return response.getvalue()


def test_importing_a_projects_own_export_changes_nothing(labelled):
    files = [(kind, exported(labelled, kind), {}) for kind in IMPORTABLE]
    files.append(("its marks", exported(labelled, "xlsx"), {"sheet": "marks"}))
    before = everything()
    for kind, content, options in files:
        new, replaced, unchanged = counts(send(labelled, content, **options))
        assert (kind, new, replaced, unchanged > 0) == (kind, 0, 0, True)
    assert everything() == before


def test_each_export_carries_the_labels_to_another_project_to_its_own_precision(labelled):
    whole = [("-abc", 2, 9, "=1+1"), EXACT[2]]
    expected = dict.fromkeys(["table", "xlsx", "activitynet"], EXACT)
    expected |= dict.fromkeys(["paper", "kinetics"], whole)
    expected |= dict.fromkeys(["marks", "ballots", "elan"], EXACT[:2])  # no rulings
    files = {kind: exported(labelled, kind) for kind in IMPORTABLE}
    labelled.lead.is_superuser = True
    labelled.lead.save()
    for kind, content in files.items():
        labelled.project = projects.create_project(kind, ["N", "F", "LVG", "=1+1"])
        send(labelled, content)
        assert (kind, labelled.table()) == (kind, expected[kind])
        if expected[kind] == EXACT[:2]:
            again = FORMATS["marks"].make(None, labelled.project)
            assert b"".join(again.pieces) == files["marks"]


def test_the_table_is_sorted_with_its_support_and_formulas_as_text(labelled):
    assert exported(labelled, "table").decode().splitlines() == [
        "video,start,end,class,group,support,ballots,ruled",
        "-abc,1.5,9.25,'=1+1,-abc,3,4,no",
        "-abc,20.2,20.9,N,-abc,3,4,no",
        "square,10,20,LVG,square,0,4,yes",
    ]


@pytest.mark.parametrize("kind", ["paper", "kinetics"])
def test_instances_too_short_for_whole_seconds_are_counted(labelled, kind):
    response = labelled.api(labelled.lead, "GET", f"~/export/{kind}/")
    assert "too short to hold a whole second (1)" in response["X-Clipjury-Notes"]


def test_every_ballot_has_revisions_and_those_that_do_not_count(labelled):
    video = labelled.project.videos.get(name="open")
    labelled.submit(labelled.labellers[1], video)
    labelled.submit(labelled.labellers[2], video, (5, 6, "N"))
    oversight.send_back(labelled.project, video.ballots.filter(labeller=labelled.labellers[1]), "")
    Ballot.objects.filter(labeller=labelled.labellers[2]).update(set_aside=True)
    rows = csv.DictReader(io.StringIO(exported(labelled, "ballots").decode()))
    keys = ("labeller", "end", "revision", "status", "counts")
    assert [tuple(row[key] for key in keys) for row in rows if row["video"] == "open"] == [
        ("labeller-1", "2", "1", "revised", "no"),
        ("labeller-1", "3", "2", "counted", "yes"),
        ("labeller-2", "", "1", "sent_back", "no"),
        ("labeller-3", "6", "1", "set_aside", "no"),
    ]


def test_openpyxl_finds_numbers_as_numbers_and_formulas_as_text(labelled):
    book = openpyxl.load_workbook(io.BytesIO(exported(labelled, "xlsx")))
    assert book.sheetnames == ["table", "marks", "videos"]
    cells = [(cell.value, cell.data_type) for cell in book["table"][2][:4]]
    assert cells == [("-abc", "s"), (1.5, "n"), (9.25, "n"), ("=1+1", "s")]


def test_a_workbook_too_long_for_excel_is_refused_before_the_download(labelled, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 5)
    response = labelled.api(labelled.lead, "GET", "~/export/xlsx/")
    assert (response.status_code, "too few for marks" in response.json()["detail"]) == (400, True)


def test_elan_has_a_safely_named_file_for_each_video_and_a_tier_for_each_labeller(team, tmp_path):
    for name in ("../up", "Case", "case"):
        team.vote(team.video(name), [(1, 2, "F")], [])
    with zipfile.ZipFile(io.BytesIO(exported(team, "elan"))) as archive:
        assert archive.namelist() == ["(0) ..%2Fup.eaf", "Case.eaf", "(2) case.eaf"]
        document = pympi.Eaf(archive.extract("Case.eaf", tmp_path))
    tiers = {tier: document.get_annotation_data_for_tier(tier) for tier in document.tiers}
    assert tiers == {"labeller-1": [(1000, 2000, "F")], "labeller-2": []}


def test_activitynet_lists_every_voted_video_on_its_side(labelled):
    labelled.project.videos.filter(name="square").update(side="val")
    database = json.loads(exported(labelled, "activitynet"))["database"]
    assert {name: (v["subset"], len(v["annotations"])) for name, v in database.items()} == {
        "-abc": ("training", 2),
        "empty": ("training", 0),
        "square": ("validation", 1),
    }


def test_videos_come_in_one_order_on_any_database_and_across_batches(team, monkeypatch):
    monkeypatch.setattr("annotator.queries.records.BATCH", 2)
    for name in ("b", "É", "a-2", "B", "a1", "_z", "a"):
        team.video(name)
    names = [line.split(",")[0] for line in exported(team, "videos").decode().splitlines()[1:]]
    assert names == ["B", "_z", "a", "a-2", "a1", "b", "É"]


def test_queries_do_not_grow_with_videos(team):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for kind in OF_LABELS:
                assert b"".join(FORMATS[kind].make(None, team.project).pieces)
        return len(captured)

    team.agreed("a")
    few = queries()
    team.agreed("b")
    assert queries() == few


def test_the_command_writes_a_file_whole_or_not_at_all(
    committing_team, tmp_path, monkeypatch, capsys
):
    committing_team.agreed()
    out = tmp_path / "table.csv"
    call_command("export", "Crowds", "table", "--out", out)
    call_command("export", "Crowds", "table")
    assert out.read_text() == capsys.readouterr().out
    whole = out.read_text()

    def failing():
        yield b"half"
        raise ClipjuryError("No.")

    broken = replace(FORMATS["table"], make=lambda *_: Export(failing()))
    monkeypatch.setitem(FORMATS, "table", broken)
    with pytest.raises(ClipjuryError, match="No"):
        call_command("export", "Crowds", "table", "--out", out)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], whole)

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(ClipjuryError, match="not text"):
        call_command("export", "Crowds", "xlsx")
