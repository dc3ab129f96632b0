"""The queue and the order, from scripted scores. `browser/test_suspects.py` has real ones."""

import pytest

from annotator.actions import classes, members, rulings, suspects
from annotator.actions.labelling import take_next
from annotator.pipelines.survey import judge, stretches_of
from annotator.queries.suspects import to_survey
from clipjury.formats.run import InstancePrediction
from tests.app.building import build, labelled
from tests.app.running import scripted_run


@pytest.fixture
def run(team):
    """Each video has N on 0–20 s and the rarer F on 30–34 s; a third of them are for the test."""
    for number in range(6):
        labelled(team, f"video-{number}", (0, 20, "N"), (30, 34, "F"))
    return scripted_run(team, build(team, val_percent=34, test_percent=33))


def on(team, side):
    return team.project.videos.filter(side=side).order_by("name").first()


def check(team, run, fights):
    """A model that sees F in each video's (start_s, end_s, probability), and N elsewhere."""

    def row(name, frame):
        start_s, end_s, likely = fights.get(name, (30, 34, 0.9))
        fight = likely if start_s <= frame / 10 <= end_s - 2 else 0.05
        return [1 - fight, 0, 0, fight]

    surveyed = {each.video.name: each for each in to_survey(team.project, True)}
    predictions = [
        InstancePrediction(
            video=name,
            group=name,
            side="val",
            probabilities=[row(name, frame) for frame in stretch.first_frames],
            **stretch.model_dump(),
        )
        for name, each in surveyed.items()
        for stretch in stretches_of(each, run.build.chosen)
    ]
    suspects.record_check(team.project, *judge(run, surveyed, predictions))


def queue(team):
    names = {each.pk: name for name, each in team.classes.items()}
    return [
        (row["video"], row["start_ms"] // 1000, row["end_ms"] // 1000, names.get(row["class_id"]))
        for row in team.api(team.lead, "GET", "~/suspects/").json()["results"]
    ]


def test_contradicted_labels_and_unmarked_lookalikes_are_queued_surest_first(team, run):
    video = on(team, "train")
    check(team, run, {video.name: (50, 56, 0.7)})
    assert queue(team) == [(video.name, 30, 34, "F"), (video.name, 50, 56, None)]


def test_the_test_side_feeds_no_queue(team, run):
    check(team, run, {on(team, "test").name: (50, 56, 0.9)})
    assert queue(team) == []


def test_a_kept_label_does_not_come_back_unless_that_is_undone(team, run):
    video = on(team, "val")
    check(team, run, {video.name: (0, 0, 0)})
    kept = rulings.rule(team.lead, video, 30_000, 34_000, team.classes["F"].pk)
    check(team, run, {video.name: (0, 0, 0)})
    assert (queue(team), kept.prompted) == ([], False)
    rulings.undo(team.lead, kept)
    assert queue(team) == [(video.name, 30, 34, "F")]


def test_a_suspect_goes_when_the_ballots_change_and_follows_a_renamed_class(team, run):
    video = on(team, "val")
    classes.update_class(team.classes["F"], name="Fight")
    check(team, run, {video.name: (0, 0, 0)})
    assert len(queue(team)) == 1
    team.submit(team.labellers[0], video, (0, 20, "N"), (30, 34, "N"))
    assert queue(team) == []


def test_scores_after_a_prompted_correction_say_so(team, run):
    video = on(team, "val")
    check(team, run, {video.name: (0, 0, 0)})
    rulings.rule(team.lead, video, 30_000, 34_000, team.classes["N"].pk)
    rulings.rule(team.lead, video, 70_000, 80_000, team.classes["F"].pk)  # the lead's own idea
    later = scripted_run(team, build(team))
    assert (run.corrections, later.corrections) == (0, 1)
    assert "prompted the correction of 1 " in team.client(team.lead).get(f"/runs/{later.pk}/").text


def test_likely_fights_are_labelled_first_until_the_order_is_dropped(team, run):
    calm, likely = team.video("calm"), team.video("likely")
    check(team, run, {"calm": (0, 0, 0), "likely": (40, 60, 0.9)})
    assert take_next(team.labellers[0], team.project) == likely
    members.remove_member(team.labellers[0].memberships.get())
    team.api(team.admin, "DELETE", "~/model-order/")
    assert take_next(team.labellers[1], team.project) == calm


def test_no_score_or_suspect_reaches_someone_who_could_still_label_the_video(team, run):
    video = on(team, "val")
    check(team, run, {video.name: (0, 0, 0)})
    members.opt_in(team.lead, team.project, labels=True)
    team.api(team.admin, "POST", f"videos/{video.pk}/one-more/")
    assert queue(team) == []
    for method in ("GET", "POST"):
        assert team.api(team.lead, method, f"videos/{video.pk}/scores/").status_code == 403
        assert team.api(team.labellers[0], method, f"videos/{video.pk}/scores/").status_code == 404
    assert team.api(team.admin, "GET", f"videos/{video.pk}/scores/").json()["job"] is None
    assert team.admin.sightings.filter(video=video).exists()
