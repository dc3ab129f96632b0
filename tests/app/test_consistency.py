"""Whatever people do, in any order or at once, what is derived stays right."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from copy import copy
from datetime import timedelta
from random import Random

import pytest
from django.db import connection, transaction
from django.utils import timezone

from annotator import access
from annotator.actions import (
    classes,
    jobs,
    labelling,
    members,
    oversight,
    projects,
    rulings,
    sightings,
)
from annotator.actions.imports import carry_out
from annotator.actions.labelling import take_next
from annotator.models import Assignment, Job, Role, Video
from annotator.queries.derivation import Standing, derive
from annotator.queries.import_plan import plan
from annotator.queries.labelling import progress
from annotator.queries.records import labeller_ids, records
from annotator.queries.totals import totals
from clipjury.algorithms.segments import Mark
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import VideoMarks


def assert_consistent(team):
    project = team.project
    project.refresh_from_db()
    afresh = Counter()
    for record in records(list(project.videos.values_list("pk", flat=True))):
        video, derived = record.video, derive(record, project, labeller_ids(project))
        assert derived.standing == tuple(getattr(video, name) for name in Standing._fields)
        assert derived.needless_holds == []
        stored = video.instances.order_by("start_ms").values_list(
            "start_ms", "end_ms", "label_class"
        )
        assert list(stored) == [(i.start_ms, i.end_ms, i.label_class_id) for i in derived.instances]
        assert video.disputes.count() == len(derived.disputes)
        afresh.update(derived.counts)
    assert totals(project, pairs=True) == afresh

    for member in project.memberships.filter(labels=True):
        held = project.videos.filter(
            assignments__labeller=member.user, assignments__state=Assignment.State.HELD
        )
        offered = project.videos.filter(access.could_be_given(member.user), on_offer=True)
        coming = {*held, *offered}
        assert progress(member.user, project).left == len(coming)
        assert coming <= set(access.withheld(member.user, project))
        assert not project.instances.filter(video__in=coming).exists()


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_actions_leaves_the_totals_equal_to_a_recount(team, seed):
    random, project, lead = Random(seed), team.project, team.lead
    members.opt_in(lead, project, labels=True)
    projects.update_settings(project, {"labellers": 2})
    videos = [team.video(name) for name in "abc"]

    def marks():
        start = random.randrange(3)
        return team.marks((start, start + random.randint(1, 5), random.choice(["F", "N"])))

    def label(person, video):
        if given := take_next(person, project):
            labelling.submit_ballot(person, given, labelling.Draft(marks()))

    def with_own(action):
        return lambda p, v: v.assignments.filter(labeller=p).exists() and action(p, v)

    def coin():
        return random.random() < 0.3

    def just(video):
        return Video.objects.filter(pk=video.pk)

    actions = [
        *[label] * 5,
        lambda p, v: take_next(p, project, after=v.pk),
        with_own(lambda p, v: labelling.save_draft(p, v, labelling.Draft(marks()))),
        with_own(lambda p, v: labelling.submit_ballot(p, v, labelling.Draft(marks()))),
        with_own(lambda p, v: labelling.skip(p, v, "broken")),
        lambda p, v: p.assignments.update(held_until=timezone.now() - timedelta(1)),
        lambda p, v: members.set_member(project, p, Role.LEAD, labels=not coin()),
        lambda p, v: sightings.reveal(lead, v),
        lambda p, v: sightings.give_up(lead, v),
        lambda p, v: rulings.rule(lead, v, *marks()[0]),
        lambda p, v: oversight.close_video(v),
        lambda p, v: oversight.ask_for_one_more(v),
        lambda p, v: oversight.send_back(project, v.ballots.filter(labeller=p), ""),
        lambda p, v: oversight.set_aside(project, p, coin()),
        lambda p, v: oversight.set_flags(project, just(v), excluded=coin(), practice=coin()),
        lambda p, v: projects.update_settings(project, {"labellers": random.randint(1, 3)}),
    ]
    for _ in range(60):
        with suppress(ClipjuryError):
            random.choice(actions)(random.choice([lead, *team.labellers]), random.choice(videos))
        assert_consistent(team)


def test_videos_are_stuck_exactly_while_nobody_labels(team):
    team.video()
    for labels in (False, True):
        for person in team.labellers:
            members.set_member(team.project, person, Role.LEAD, labels)
            assert_consistent(team)
        assert team.project.videos.get().stuck is not labels


def at_once(people, work):
    start = threading.Barrier(len(people))

    def run(person):
        try:
            start.wait()
            return work(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(run, people))


def test_simultaneous_last_submits_give_one_right_table(committing_team):
    team = committing_team
    videos = [team.video(f"video-{number}") for number in range(5)]
    for video in videos:
        for labeller in team.labellers:
            team.give(labeller, video)
        draft = labelling.Draft(team.marks((10, 20, "F")))
        at_once(
            team.labellers * 2,
            lambda p, pk=video.pk, d=draft: labelling.submit_ballot(p, Video.objects.get(pk=pk), d),
        )
        assert list(video.ballots.values_list("revision", flat=True)) == [1] * 4
    assert team.table() == [(video.name, 10, 20, "F") for video in videos]
    assert_consistent(team)


def test_a_crowd_of_labellers_gives_each_video_exactly_four_ballots(committing_team):
    team = committing_team
    crowd = [*team.labellers, *(team.member(f"labeller-{number}") for number in range(5, 13))]
    for number in range(12):
        team.video(f"video-{number}")

    def label_all(person):
        while video := take_next(person, team.project):
            labelling.submit_ballot(person, video, labelling.Draft(team.marks((10, 20, "F"))))

    at_once(crowd, label_all)
    assert {video.assignments.count() for video in team.project.videos.all()} == {4}
    assert len(team.table()) == 12
    assert_consistent(team)


def overlapping(first, second):
    """`second` starts while `first` has yet to commit. Gives what it raised."""

    def run():
        try:
            second()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            later = pool.submit(run)
            wait([later], 0.3)
        return later.exception(30)


def test_a_labeller_who_is_removed_while_asking_for_a_video_is_refused(committing_team):
    team = committing_team
    team.video()
    leaver = team.project.memberships.get(user=team.labellers[0])
    refusal = overlapping(
        lambda: members.remove_member(leaver), lambda: take_next(leaver.user, team.project)
    )
    assert "not given videos" in str(refusal)
    assert_consistent(team)


def planned_fight(team, name):
    ballots = {person.username: [Mark(10_000, 20_000, "F")] for person in team.labellers}
    return plan(None, team.project, {name: VideoMarks(100_000, ballots, 1)})


def test_an_import_follows_a_merge_that_it_waited_for(committing_team):
    team = committing_team
    planned = planned_fight(team, team.video().name)
    assert not overlapping(
        lambda: classes.merge_class(team.classes["F"], team.classes["LVG"]),
        lambda: carry_out(None, team.project, planned),
    )
    assert team.table() == [("street", 10, 20, "LVG")]


def test_new_rules_reach_the_videos_of_an_import_under_way(committing_team):
    team = committing_team
    assert not overlapping(
        lambda: carry_out(None, team.project, planned_fight(team, "new")),
        lambda: projects.update_settings(team.project, {"labellers": 5}),
    )
    assert team.project.videos.get().ballots_wanted == 5
    assert_consistent(team)


def test_two_settings_that_only_fit_apart_are_not_both_taken(team):
    stale = copy(team.project)
    projects.update_settings(team.project, {"sample_ms": 500})
    with pytest.raises(ClipjuryError, match="whole number of frames"):
        projects.update_settings(stale, {"fps": 5})


def test_a_renewal_that_waited_behind_a_long_write_keeps_its_job(committing_team):
    job = jobs.claim(jobs.enqueue(committing_team.project, Job.Kind.BUILD).pk, "worker")
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))

    def renew_late():
        time.sleep(0.1)
        return jobs.renew(job)

    at_once([renew_late, lambda: jobs.requeue_lost(grace_s=1)], lambda step: step())
    assert Job.objects.values_list("state", "crashes").get() == ("running", 0)
