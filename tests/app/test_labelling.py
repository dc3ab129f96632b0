from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.actions import members
from annotator.actions.labelling import take_next
from annotator.models import Assignment, BallotRevision, Video
from annotator.queries.labelling import Progress, progress


def as_json(marks):
    return [{"start_ms": a, "end_ms": b, "class_id": label} for a, b, label in marks]


def abandon(labeller):
    labeller.assignments.update(held_until=timezone.now() - timedelta(seconds=1))


def save(team, labeller, video, *marks, to="draft", **body):
    method = "PUT" if to == "draft" else "POST"
    body["marks"] = as_json(team.marks(*marks))
    return team.api(labeller, method, f"videos/{video.pk}/{to}/", body)


def test_a_video_goes_to_exactly_four_labellers(team):
    first, second = team.video("first"), team.video("second")
    given = [take_next(each, team.project) for each in [*team.labellers, team.member("fifth")]]
    assert given == [first] * 4 + [second]


def test_a_started_video_comes_before_a_new_one_of_higher_priority(team):
    started = team.video("started")
    team.submit(team.labellers[0], started)
    urgent = team.video("urgent", priority=5)
    team.video("usual")
    assert take_next(team.labellers[1], team.project) == started
    assert take_next(team.labellers[0], team.project) == urgent


def test_asking_again_gives_the_held_video_and_preloading_gives_one_other(team):
    labeller, (first, second, _) = team.labellers[0], [team.video(name) for name in "abc"]
    assert [take_next(labeller, team.project) for _ in range(2)] == [first] * 2
    assert [take_next(labeller, team.project, after=first.pk) for _ in range(2)] == [second] * 2
    assert labeller.assignments.count() == 2


def test_next_is_a_204_when_nothing_is_left(team):
    team.submit(team.labellers[0], team.video())
    team.video("not prepared", playable=False)
    assert team.api(team.labellers[0], "POST", "~/next/").status_code == 204


def test_a_lead_is_given_videos_only_after_opting_in(team):
    video = team.video()
    assert "opt in" in team.api(team.lead, "POST", "~/next/").json()["detail"]
    team.api(team.lead, "PUT", "~/opt-in/", {"labels": True})
    assert team.api(team.lead, "POST", "~/next/").json()["video"]["id"] == video.pk


def test_an_abandoned_video_goes_to_another_and_the_late_ballot_is_kept_uncounted(team):
    video, (slow, *others) = team.video(), team.labellers
    take_next(slow, team.project)
    save(team, slow, video, (1, 5, "N"))
    abandon(slow)
    for labeller in [*others, team.member("fifth")]:
        assert take_next(labeller, team.project) == video
        team.submit(labeller, video, (10, 20, "F"))

    task = team.api(slow, "GET", f"videos/{video.pk}/task/").json()
    assert task["marks"] == as_json(team.marks((1, 5, "N")))
    assert save(team, slow, video, (1, 6, "N")).json()["has_place"] is False
    assert save(team, slow, video, (1, 6, "N"), to="ballot").json()["counted"] is False
    video.refresh_from_db()
    assert (video.ballots.count(), video.ballots_counted) == (5, 4)


def test_an_abandoned_draft_comes_back_first_while_its_place_is_free(team):
    labeller, drafted, busier = team.labellers[0], team.video("a"), team.video("b")
    take_next(labeller, team.project)
    save(team, labeller, drafted, (1, 5, "N"))
    team.submit(team.labellers[1], busier)
    abandon(labeller)
    assert take_next(labeller, team.project) == drafted


def test_saving_regains_a_free_place_and_keeps_the_preloaded_video(team):
    labeller, current, _ = team.labellers[0], team.video("a"), team.video("b")
    take_next(labeller, team.project)
    abandon(labeller)
    take_next(team.labellers[1], team.project)
    assert save(team, labeller, current, (1, 5, "N")).json()["has_place"] is True

    take_next(labeller, team.project, after=current.pk)
    abandon(labeller)
    save(team, labeller, current, (1, 6, "N"))
    take_next(team.labellers[2], team.project)
    assert labeller.assignments.filter(state=Assignment.State.HELD).count() == 2


def test_a_second_tab_cannot_overwrite_the_first(team):
    labeller, video = team.labellers[0], team.video()
    team.give(labeller, video)
    assert save(team, labeller, video, (1, 5, "N"), version=0).json()["version"] == 1
    assert save(team, labeller, video, (1, 5, "N"), version=0).json()["version"] == 1
    for to in ("draft", "ballot"):
        assert save(team, labeller, video, (2, 9, "F"), version=0, to=to).status_code == 409
    assert labeller.assignments.get().draft == team.marks((1, 5, "N"))


def test_a_repeated_submit_stores_one_ballot_and_a_revision_keeps_the_history(team):
    labeller, video = team.labellers[0], team.video()
    team.give(labeller, video)
    ends = (5, 5, 7)
    answers = [save(team, labeller, video, (1, end, "N"), to="ballot").json() for end in ends]
    assert [answer["revision"] for answer in answers] == [1, 1, 2]
    history = BallotRevision.objects.order_by("number").values_list("marks", flat=True)
    assert list(history) == [team.marks((1, 5, "N")), team.marks((1, 7, "N"))]


def test_a_draft_of_a_revision_does_not_touch_the_table(team):
    video = team.vote(team.video(), *[[(10, 20, "F")]] * 3, [])
    save(team, team.labellers[0], video)
    assert team.table() == [("street", 10, 20, "F")]
    save(team, team.labellers[0], video, to="ballot")
    assert team.table() == []


@pytest.mark.parametrize(
    ("marks", "complaint"),
    [
        ([(1, 5, "N"), (4, 8, "F")], "overlap"),
        ([(5, 5, "N")], "end after"),
        ([(90, 101, "N")], "after the video's end"),
    ],
)
def test_impossible_marks_are_refused_with_the_cause(team, marks, complaint):
    labeller, video = team.labellers[0], team.video()
    team.give(labeller, video)
    response = save(team, labeller, video, *marks, to="ballot")
    assert (response.status_code, video.ballots.count()) == (400, 0)
    assert complaint in response.json()["detail"]


def test_a_class_of_another_project_is_refused(team):
    labeller, video = team.labellers[0], team.video()
    team.give(labeller, video)
    body = {"marks": as_json([(0, 1000, team.elsewhere.classes.get().pk)])}
    assert team.api(labeller, "POST", f"videos/{video.pk}/ballot/", body).status_code == 400


def test_a_skip_is_no_ballot_and_frees_the_place(team):
    video, fifth = team.video(), team.member("fifth")
    for labeller in team.labellers:
        take_next(labeller, team.project)
    for _ in range(2):
        team.api(team.labellers[0], "POST", f"videos/{video.pk}/skip/", {"reason": "distressing"})
    assert take_next(team.labellers[0], team.project) is None
    assert take_next(fifth, team.project) == video
    assert [
        note["skip_reason"] for note in team.api(team.lead, "GET", "~/notes/").json()["results"]
    ] == ["distressing"]
    assert not video.ballots.exists()


def test_a_removed_member_loses_access_and_their_place_but_not_their_ballots(team):
    labeller, done, held = team.labellers[0], team.video("done"), team.video("held")
    team.submit(labeller, done)
    take_next(labeller, team.project)
    members.remove_member(labeller.memberships.get())
    assert team.api(labeller, "GET", f"videos/{held.pk}/play/").status_code == 404
    assert list(Video.objects.order_by("name").values_list("places_taken", flat=True)) == [1, 0]


def test_progress_counts_what_is_done_and_what_could_still_come(team):
    labeller, videos = team.labellers[0], [team.video(name) for name in "abcd"]
    team.submit(labeller, videos[0])
    team.give(labeller, videos[1])
    for other in [*team.labellers[1:], team.member("fifth")]:
        team.give(other, videos[2])
    assert progress(labeller, team.project) == Progress(done=1, left=2)


def test_labellers_are_shown_what_changed_in_the_guidelines_until_they_have_read_it(team):
    labeller, fight = team.labellers[0], team.classes["F"].pk
    team.video()
    old = team.api(labeller, "GET", "~/").json()["guideline"]
    new = {**old, "classes": {fight: "Blows must land."}}
    assert team.api(team.lead, "PUT", "~/guideline/", new).json()["version"] == 2
    assert team.api(team.admin, "PUT", "~/guideline/", {**old, "text": "x"}).status_code == 409

    assert team.api(labeller, "POST", "~/next/").json()["guideline_changes"] == [
        {"class_id": fight, "before": old["classes"][str(fight)], "after": "Blows must land."}
    ]
    team.api(labeller, "POST", "~/guideline/read/", {"version": 2})
    assert team.api(labeller, "POST", "~/next/").json()["guideline_changes"] == []


def test_a_labeller_is_not_told_a_name_that_could_give_the_class_away(team):
    video, labeller = team.video("fight-001"), team.labellers[0]
    assert b"fight-001" not in team.api(labeller, "POST", "~/next/").content
    assert b"fight-001" not in team.client(labeller).get(f"/videos/{video.pk}/label/").content
