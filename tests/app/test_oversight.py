from datetime import timedelta

from django.utils import timezone

from annotator.actions import guidelines, labelling, oversight, rulings
from annotator.actions.labelling import take_next
from annotator.models import BallotRevision, Job
from annotator.queries import dashboard
from annotator.queries.labelling import answered_notes

FIGHT = [(10, 20, "F")]


def post(team, path, body=None):
    return team.api(team.lead, "POST", path, body)


def test_the_lead_is_told_when_nobody_is_left_and_can_close_in_bulk(team):
    video = team.vote(team.video(), FIGHT, FIGHT, [])
    team.give(team.labellers[3], video)
    assert dashboard.overview(team.project).stuck_videos == 0
    labelling.skip(team.labellers[3], video, "broken")
    assert dashboard.overview(team.project).stuck_videos == 1
    assert post(team, "~/close-stuck/").json() == {"count": 1}
    assert team.table() == [("street", 10, 20, "F")]


def test_a_new_labeller_frees_a_stuck_video(team):
    video = team.vote(team.video(), FIGHT, FIGHT, [])
    team.give(team.labellers[3], video)
    labelling.skip(team.labellers[3], video, "broken")
    team.member("fifth")
    assert dashboard.overview(team.project).stuck_videos == 0


def test_a_video_without_ballots_cannot_be_closed(team):
    assert post(team, f"videos/{team.video().pk}/close/").status_code == 409


def test_a_ballot_that_comes_after_closing_is_late(team):
    video = team.vote(team.video(), FIGHT)
    team.give(team.labellers[1], video)
    post(team, f"videos/{video.pk}/close/")
    assert team.submit(team.labellers[1], video).status == "late"
    assert team.table() == [("street", 10, 20, "F")]


def test_one_more_ballot_breaks_a_tie(team):
    video, fifth = team.disputed(), team.member("fifth")
    post(team, f"videos/{video.pk}/one-more/")
    assert not team.project.disputes.exists()
    assert take_next(fifth, team.project) == video
    team.submit(fifth, video, (10, 20, "LVG"))
    assert team.table() == [("square", 10, 20, "LVG")]


def test_a_ballot_sent_back_reaches_its_labeller_with_the_note(team):
    video, labeller = team.disputed(), team.labellers[0]
    team.video("other")
    body = {"labeller_id": labeller.pk, "message": "Count the crowd."}
    assert post(team, f"videos/{video.pk}/send-back/", body).json() == {"count": 1}
    assert take_next(team.member("fifth"), team.project) != video
    task = team.api(labeller, "POST", "~/next/").json()
    assert (task["video"]["id"], task["message"]) == (video.pk, "Count the crowd.")
    team.submit(labeller, video, (10, 20, "LVG"))
    assert team.table() == [("square", 10, 20, "LVG")]


def test_videos_reopen_by_class_and_by_guideline_version(team):
    team.agreed("old fight")
    team.agreed("old calm", (0, 9, "N"))
    guidelines.publish(team.lead, team.project, "New words.", {}, based_on=1)
    team.agreed("new fight")
    body = {"class_id": team.classes["F"].pk, "before_version": 2}
    assert post(team, "~/reopen/", body).json() == {"count": 4}
    assert [row[0] for row in team.table()] == ["new fight", "old calm"]
    assert post(team, "~/reopen/").status_code == 400


def test_a_lead_who_is_told_of_newer_guidelines_can_then_publish_their_own(team):
    guidelines.publish(team.lead, team.project, "Theirs.", {}, based_on=1)
    client, path = team.client(team.lead), f"/projects/{team.project.pk}/guidelines/edit/"
    refused = client.post(path, {"version": 1, "text": "Mine."})
    assert "published version 2 while you were writing" in refused.text
    client.post(path, {field.name: field.value() or "" for field in refused.context["form"]})
    assert team.project.guidelines.get(version=3).text == "Mine."


def test_a_video_that_is_not_prepared_yet_is_not_said_to_have_no_footage(team):
    job = Job.objects.create(project=team.project, kind=Job.Kind.PREPARE, send_at=timezone.now())
    video = team.video(playable=False, job=job)
    assert "on its way in" in team.client(team.lead).get(video.get_absolute_url()).text


def test_ballots_set_aside_stop_counting_until_they_are_brought_back(team):
    team.agreed()
    path = f"~/set-aside/{team.labellers[0].pk}/"
    team.api(team.lead, "PUT", path, {"aside": True})
    assert (team.table(), dashboard.overview(team.project).ballots_owed) == ([], 1)
    team.api(team.lead, "PUT", path, {"aside": False})
    assert team.table() == [("street", 10, 20, "F")]


def test_an_excluded_video_leaves_the_table_and_comes_back_with_its_rulings(team):
    video = team.disputed()
    rulings.rule(team.lead, video, 10_000, 20_000, team.classes["F"].pk)
    team.api(team.lead, "PATCH", f"videos/{video.pk}/flags/", {"excluded": True})
    assert team.table() == []
    team.api(team.lead, "PATCH", f"videos/{video.pk}/flags/", {"excluded": False})
    assert team.table() == [("square", 10, 20, "F")]


def test_practice_goes_first_to_everyone_and_stays_out_of_the_figures(team):
    team.video("real")
    practice, everyone = team.video("practice", practice=True), [*team.labellers, team.member("5")]
    for labeller in everyone:
        assert take_next(labeller, team.project) == practice
        assert team.api(labeller, "GET", f"videos/{practice.pk}/review/").status_code == 404
        team.submit(labeller, practice, *FIGHT)
    assert (team.table(), dashboard.overview(team.project).fleiss_kappa) == ([], None)
    assert len(team.api(everyone[0], "GET", f"videos/{practice.pk}/review/").json()["ballots"]) == 5


def test_labellers_are_scored_on_gold_videos_and_their_pace(team):
    video = team.video()
    team.give(team.labellers[0], video)
    labelling.save_draft(team.labellers[0], video, labelling.Draft([], worked_ms=150_000))
    team.vote(video, FIGHT, FIGHT, FIGHT, [])
    oversight.adopt_as_reference(video)
    records = dashboard.quality(team.project).labellers
    assert [record.gold for record in records] == [1, 1, 1, 0]
    assert [record.pace for record in records] == [1.5, None, None, None]


def test_an_answer_reaches_the_labeller_and_clears_the_note(team):
    labeller, video = team.labellers[0], team.agreed()
    note = labelling.write_note(labeller, video, 1000, "Is shoving a fight?")
    team.api(team.lead, "PUT", f"notes/{note.pk}/answer/", {"answer": "Yes."})
    assert team.api(team.lead, "GET", "~/notes/").json()["count"] == 0
    assert [each.answer for each in answered_notes(labeller, team.project)] == ["Yes."]


def test_the_finish_is_expected_at_the_pace_so_far(team):
    videos = [team.video(str(number)) for number in range(6)]
    assert dashboard.overview(team.project).expected_finish is None
    for video in videos[:3]:
        team.vote(video, [], [], [], [])
    BallotRevision.objects.update(created_at=timezone.now() - timedelta(days=2))
    # Half of the ballots took two days.
    left = dashboard.overview(team.project).expected_finish - timezone.now()
    assert round(left / timedelta(hours=1)) == 48


def test_setting_no_flag_changes_nothing(team):
    video = team.agreed()
    assert team.api(team.lead, "PATCH", f"videos/{video.pk}/flags/").status_code < 300
    assert team.table() == [("street", 10, 20, "F")]
