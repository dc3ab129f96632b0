"""The vote, rulings and settings, as they reach the table, the queue and the dashboards."""

import pytest

from annotator.actions import classes, projects, rulings
from annotator.actions.imports import import_labels
from annotator.errors import Conflict
from annotator.models import BallotRevision, Ruling
from annotator.queries import dashboard
from clipjury.formats.marks import read_marks


def queue(team, query=""):
    found = team.api(team.lead, "GET", f"~/disputes/?{query}").json()["results"]
    return [(item["video"], item["start_ms"] / 1000, item["end_ms"] / 1000) for item in found]


def rule(team, video, start_s, end_s, name, lead=None, **options):
    class_id = name and team.classes[name].pk
    return rulings.rule(lead or team.lead, video, start_s * 1000, end_s * 1000, class_id, **options)


def test_the_table_fills_when_the_fourth_ballot_comes(team):
    video = team.vote(team.video(), [(10, 20, "F")], [(12, 22, "F")], [(11, 19, "F")])
    assert team.table() == []
    team.submit(team.labellers[3], video)
    assert team.table() == [("street", 12, 19, "F")]
    assert queue(team) == []
    assert dashboard.overview(team.project).sliver_ms == 2000


def test_ties_around_too_short_an_agreement_are_one_item(team):
    team.vote(team.video(), *[[(10, 13, "F")]] * 2, *[[(11.5, 14.5, "F")]] * 2)
    assert queue(team) == [("street", 10, 14.5)]
    assert team.project.disputes.get().samples == 3  # 4.5 s gives three, and 1.5 s gave none


def test_the_queue_puts_most_samples_first_and_filters(team):
    team.disputed("ten seconds")
    team.vote(team.video("a minute"), *[[(0, 60, "N")]] * 2, [], [])
    fight, fifth = team.classes["F"].pk, team.member("fifth")
    assert [item[0] for item in queue(team)] == ["a minute", "ten seconds"]
    assert [item[0] for item in queue(team, f"between={fight}")] == ["ten seconds"]
    assert [item[0] for item in queue(team, "against=0")] == ["a minute"]
    assert [item[0] for item in queue(team, "video=MINUTE")] == ["a minute"]
    assert queue(team, f"labeller={fifth.pk}") == []


def test_a_ruling_joins_its_neighbours_and_can_be_undone(team):
    video = team.vote(team.video(), *[[(10, 30, "F")]] * 2, *[[(10, 20, "F")]] * 2)
    ruling = rule(team, video, 20, 30, "F")
    assert (team.table(), queue(team)) == ([("street", 10, 30, "F")], [])
    rulings.undo(team.lead, ruling)
    assert (team.table(), queue(team)) == ([("street", 10, 20, "F")], [("street", 20, 30)])
    assert Ruling.objects.get().undone_by == team.lead


def test_a_ruling_survives_changed_ballots_and_is_shown_again(team):
    video = team.disputed()
    rule(team, video, 10, 20, "F")
    team.submit(team.labellers[0], video, (10, 20, "F"), (50, 60, "N"))
    assert queue(team) == []
    team.submit(team.labellers[0], video, (10, 20, "LVG"))
    assert (team.table(), queue(team)) == ([("square", 10, 20, "F")], [("square", 10, 20)])
    rule(team, video, 10, 20, "F")
    assert queue(team) == []


def test_two_leads_do_not_overwrite_each_other_unawares(team):
    video = team.disputed()
    first = rule(team, video, 10, 20, "F")
    with pytest.raises(Conflict, match="lead ruled F on 0:10"):
        rule(team, video, 15, 20, "LVG", team.admin)
    rule(team, video, 15, 20, "LVG", team.admin, last_seen=first.pk)
    assert team.table() == [("square", 10, 15, "F"), ("square", 15, 20, "LVG")]


def test_the_small_remainder_is_left_out_in_bulk(team):
    team.disputed("large")
    team.vote(team.video("small"), *[[(5, 6, "F")]] * 2, [], [])
    assert team.api(team.lead, "POST", "~/disputes/leave-out/?max_samples=0").json() == {"count": 1}
    assert [item[0] for item in queue(team)] == ["large"]
    assert team.api(team.lead, "POST", "~/disputes/leave-out/?max_samples=x").status_code == 400


def test_short_gaps_in_one_class_are_joined_in_bulk_and_no_other_dispute_is(team):
    whole = [(5, 15, "F")]
    for name, one, other in [
        ("blink", whole, [(5, 10, "F"), (10.04, 15, "F")]),
        ("pause", whole, [(5, 10, "F"), (11, 15, "F")]),
        ("two classes", [(5, 6, "F"), (6, 7, "N")], [(5, 6, "F"), (6.04, 7, "N")]),
        (
            "nobody's",
            [(5, 10, "F"), (10, 10.04, "N"), (10.04, 15, "F")],
            [(5, 10, "F"), (10.04, 15, "F")],
        ),
    ]:
        team.vote(team.video(name), one, one, other, other)
    assert queue(team, "gap_ms=100") == [("blink", 10, 10.04)]
    client, path = team.client(team.lead), f"/projects/{team.project.pk}/disputes/"
    assert "Join across 1 gap<" in client.get(f"{path}?gap_ms=100").text
    client.post(f"{path}join-gaps/?gap_ms=100")
    assert [row for row in team.table() if row[1:] == whole[0]] == [("blink", *whole[0])]
    assert team.api(team.lead, "POST", "~/disputes/join-gaps/").json() == {"count": 1}
    assert {item[0] for item in queue(team)} == {"two classes", "nobody's"}


def test_the_table_sorts_and_filters(team):
    team.agreed("long", (0, 50, "N"))
    team.vote(team.video("split"), *[[(0, 5, "F")]] * 3, [])
    rule(team, team.disputed("ruled"), 10, 20, "LVG")

    def rows(query):
        found = team.api(team.lead, "GET", f"~/table/?{query}").json()["results"]
        return [(row["video"], row["support"]) for row in found]

    assert rows("order=-length") == [("long", 4), ("ruled", 0), ("split", 3)]
    assert rows("order=support") == [("ruled", 0), ("split", 3), ("long", 4)]
    assert rows("support=majority") == [("split", 3)]
    assert rows("support=ruled") == rows(f"class_id={team.classes['LVG'].pk}") == [("ruled", 0)]


@pytest.mark.parametrize(
    ("settings", "table"),
    [
        ({"unanimous": True}, [("street", 12, 20, "F")]),
        ({"split_slivers": True}, [("street", 10.5, 20, "F")]),
        ({"labellers": 5}, []),
    ],
)
def test_settings_preview_what_they_then_do(team, settings, table):
    team.vote(team.video(), *[[(10, 20, "F")]] * 2, [(11, 20, "F")], [(12, 20, "F")])
    preview = team.api(team.admin, "POST", "~/preview/", settings).json()
    assert team.table() == [("street", 11, 20, "F")]
    team.api(team.admin, "PATCH", "~/", settings)
    assert team.table() == table
    assert team.api(team.admin, "POST", "~/preview/").json()["before"] == preview["after"]
    assert preview["before"] != preview["after"]


def test_the_settings_page_applies_a_change_only_after_its_preview(team):
    team.agreed()
    client, url = team.client(team.admin), f"/projects/{team.project.pk}/settings/"
    form = {**client.get(url).context["form"].initial, "labellers": 5}
    previewed = client.post(url, form).context["previewed"]
    assert team.table() != []
    assert client.post(url, {**form, "labellers": 6, "previewed": previewed}).status_code == 200
    client.post(url, {**form, "previewed": previewed})
    assert team.table() == []


def test_settings_that_give_no_whole_sample_change_nothing(team):
    response = team.api(team.admin, "PATCH", "~/", {"sample_ms": 250})
    assert "not a whole number of frames" in response.json()["detail"]
    team.project.refresh_from_db()
    assert team.project.sample_ms == 2000


def test_merging_classes_loses_no_mark_and_reopens_no_ruling(team):
    team.disputed()
    rule(team, team.vote(team.video(), *[[(0, 9, "LVG")]] * 2, [], []), 0, 9, "LVG")
    classes.merge_class(team.classes["LVG"], team.classes["F"])
    assert team.table() == [("square", 10, 20, "F"), ("street", 0, 9, "F")]
    assert queue(team) == []
    assert BallotRevision.objects.filter(marks__has_class=team.classes["LVG"].pk).count() == 4

    # An editor that was open meanwhile still sends the old class.
    ballot = team.submit(team.labellers[0], team.video("later"), (0, 5, "LVG"), (5, 9, "F"))
    assert ballot.marks == team.marks((0, 9, "F"))


def test_a_renamed_class_keeps_its_marks_and_names_stay_distinct(team):
    team.agreed()
    path = f"classes/{team.classes['F'].pk}/"
    team.api(team.admin, "PATCH", path, {"name": "Fight"})
    assert team.table() == [("street", 10, 20, "Fight")]
    assert team.api(team.admin, "PATCH", path, {"name": "lvg"}).status_code == 400


def test_two_marks_two_seconds_apart_give_the_worked_figures(team):
    projects.update_settings(team.project, {"labellers": 2})
    team.vote(team.video(), [(10, 20, "F")], [(12, 22, "F")])
    quality = team.api(team.lead, "GET", "~/quality/").json()
    assert quality["fleiss_kappa"] == pytest.approx(0.778, abs=5e-4)
    assert quality["classes"][3] == {"name": "F", "iou": pytest.approx(0.667, abs=5e-4)}
    assert [each["start_bias_ms"] for each in quality["labellers"]] == [-2000, 2000]


def test_five_scorers_give_the_known_answers(team, shared_data):
    project = projects.create_project("Sleep", ["Wake", "N1", "N2", "N3", "REM"], labellers=5)
    import_labels(None, project, read_marks(shared_data / "five-scorers" / "marks.csv"))
    overview = dashboard.overview(project)
    assert (project.instances.count(), project.disputes.count()) == (2587, 387)
    assert [each.total_ms // 1000 for each in overview.classes] == [
        *(102_090, 39_090, 356_880, 102_240, 138_600)
    ]
    assert overview.disputed_ms == 19_830_000
    assert overview.fleiss_kappa == pytest.approx(0.6960, abs=5e-5)


def test_the_histogram_tells_brief_events_apart(team):
    team.agreed("brief", (10, 10.3, "F"), (20, 20.4, "F"), (30, 31.5, "N"))
    bars = team.api(team.lead, "GET", "~/overview/").json()["lengths"]
    assert [tuple(bar.values()) for bar in bars] == [(0.25, 0.5, 2), (0.5, 1, 0), (1, 2, 1)]
    page = team.client(team.lead).get(team.project.get_absolute_url()).text
    assert "min_length_ms=250&amp;below_length_ms=500" in page
