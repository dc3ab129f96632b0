"""Giving videos their groups, from an index and while others change them."""

from functools import partial

from django.db import transaction

from annotator.actions import duplicates, library, projects
from annotator.actions.revote import lock
from annotator.models import Video
from tests.app.test_consistency import assert_consistent, at_once


def groups():
    return dict(Video.objects.values_list("name", "group"))


def test_regroupings_at_once_lose_no_tie_and_deadlock_with_nothing(committing_team):
    team = committing_team
    project = team.project
    a, b, c, d = (team.video(name) for name in "abcd")
    team.match(c, d)

    def change(*videos, **ties):
        library.change(project, project.videos.filter(pk__in=[v.pk for v in videos]), **ties)

    @transaction.atomic
    def finish_a_build():
        lock(project.videos.all())

    change(a, d, given_group="camera")
    for turn in range(8):
        event, joined = f"event {turn}", turn % 2 == 0
        work = [
            partial(change, d, event=event),
            partial(change, b, given_group="camera" if joined else ""),
            partial(duplicates.decide, project, project.matches.all(), joined),
            partial(projects.update_settings, project, {"unanimous": joined}),
            finish_a_build,
        ]
        at_once(work, lambda each: each())
        apart = {} if joined else {"b": "b", "c": "c"}
        assert groups() == dict.fromkeys("abcd", event) | apart
    assert_consistent(team)
