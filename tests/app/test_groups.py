"""Giving videos their groups, from an index and while others change them."""

from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from annotator.actions import duplicates, library, projects
from annotator.actions.revote import lock
from annotator.models import Video
from tests.app.test_consistency import assert_consistent, at_once


def groups():
    return dict(Video.objects.values_list("name", "group"))


def send_index(team, text, route="videos-groups"):
    file = SimpleUploadedFile("index.csv", text.encode())
    page = reverse("videos", args=[team.project.pk])
    url = reverse(route, args=[team.project.pk])
    return team.client(team.lead).post(url, {"file": file}, follow=True, HTTP_REFERER=page)


def test_an_index_groups_videos_by_id_or_file_and_may_list_others(team):
    for name in ("a", "b", "c", "take.2", "take"):
        team.video(name)
    rows = ["Video;Class;Group", "a;F;gate", "clips/b.MP4;F;gate", r"C:\clips\c.avi;N;hall"]
    page = send_index(team, "\r\n".join([*rows, "old/take.2;N;hall", "absent;N;yard"])).text
    assert "Put 4 videos in 2 groups." in page
    assert "index.csv has no group for the other 1." in page
    assert groups() == {"a": "gate", "b": "gate", "c": "hall", "take.2": "hall", "take": "take"}

    answer = send_index(team, "video,group\ntake,gate", "api:group-videos").json()
    assert answer == {"videos": 1, "groups": 1, "unlisted": 4}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("video,group\nx/a.mp4,gate\ny/a.mp4,hall", "Two rows could mean the video a"),
        ("video,group\nabsent,gate", "a group to no video of this project"),
        ("video,class\na,F", "index.csv has no column for group"),
        (f"video,group\na,gate\nb,{'x' * 201}", "200"),
    ],
)
def test_an_index_that_cannot_be_followed_changes_nothing(team, text, reason):
    team.video("a"), team.video("b")
    (message,) = send_index(team, text).context["messages"]
    assert reason in str(message)
    assert groups() == {"a": "a", "b": "b"}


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
