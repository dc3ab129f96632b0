"""Whoever holds a video, or could still be given it, learns nothing of other labels on it."""

import io
import re
import zipfile

import pytest
from django.db import transaction
from django.urls import reverse

from annotator.actions import labelling, members, oversight, sightings
from annotator.actions.labelling import take_next
from annotator.errors import Locked
from annotator.models import Reference, Role
from annotator.pipelines.exports import FORMATS
from annotator.queries import dashboard
from tests.app.test_routes import routes

FIGHT = [(10, 20, "F")]


@pytest.fixture
def lead(team):
    """A lead who labels, in a team of exactly four."""
    members.remove_member(team.labellers.pop().memberships.get())
    members.set_member(team.project, team.lead, Role.LEAD, labels=True)
    return team.lead


def everything_readable(team, user, video):
    """Each address that needs only a project or a video, with what a GET gives this person."""
    known = {"project_id": team.project.pk, "video_id": video.pk}
    client, seen = team.client(user), {}
    for name, route in routes():
        wanted = set(route.pattern.converters)
        if not wanted & set(known) or not wanted <= {*known, "kind"}:
            continue
        for kind in FORMATS if "kind" in wanted else [None]:
            url = reverse(name, kwargs={key: {**known, "kind": kind}[key] for key in wanted})
            response = client.get(url)
            seen[url] = response.status_code, readable(response.getvalue())
    return seen


def readable(body):
    """Without what differs at each request: CSRF tokens, and the times inside archives."""
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            return {n: archive.read(n) for n in archive.namelist() if "docProps" not in n}
    return re.sub(rb'csrfmiddlewaretoken" value="\w+|DATE="[^"]+', b"", body)


@pytest.mark.parametrize("role", ["lead", "labeller"])
@pytest.mark.parametrize("holding", [False, True])
def test_nothing_that_they_can_read_depends_on_other_labels(team, lead, role, holding, monkeypatch):
    monkeypatch.setattr("annotator.storage.free_bytes", lambda: 10**12)
    viewer = lead if role == "lead" else team.labellers.pop()
    others = team.labellers if role == "lead" else [*team.labellers, lead]
    video = team.video()
    if holding:
        take_next(viewer, team.project)
    views = []
    for marks, word in ((FIGHT, "fists"), ([(30, 55, "LVG"), (60, 70, "N")], "banners")):
        with transaction.atomic():
            for labeller in others:
                team.submit(labeller, video, *marks)
            labelling.write_note(others[0], video, 0, word)
            Reference.objects.create(video=video, marks=team.marks(*marks))
            views.append(everything_readable(team, viewer, video))
            transaction.set_rollback(True)
    assert sum(status == 200 for status, _ in views[0].values()) >= 4
    assert [url for url in views[0] if views[0][url] != views[1][url]] == []
    assert not viewer.sightings.exists()


def test_what_is_withheld_is_counted(team, lead):
    team.vote(team.video(), FIGHT)
    response = team.api(lead, "GET", "~/export/marks/")
    assert "Withheld: 1 video" in response["X-Clipjury-Notes"]
    assert b"street" not in response.getvalue()


def test_seeing_the_others_locks_the_ballot_and_reopening_flags_it(team, lead):
    video = team.video()
    team.submit(lead, video, *FIGHT)
    team.submit(lead, video, (10, 21, "F"))
    assert team.api(lead, "GET", f"videos/{video.pk}/review/").status_code == 200
    with pytest.raises(Locked):
        team.submit(lead, video, (10, 22, "F"))

    oversight.send_back(team.project, video.ballots.all(), "")
    assert team.api(lead, "GET", f"videos/{video.pk}/review/").status_code == 403
    assert team.submit(lead, video, (10, 22, "F")).blind is False


def test_a_revision_drafted_before_seeing_the_others_cannot_be_handed_in_after(team, lead):
    video = team.video()
    team.submit(lead, video, *FIGHT)
    labelling.save_draft(lead, video, labelling.Draft(team.marks((10, 20, "LVG"))))
    sightings.reveal(lead, video)
    with pytest.raises(Locked):
        team.submit(lead, video, (10, 20, "LVG"))
    assert video.ballots.get().marks == team.marks(*FIGHT)


@pytest.mark.parametrize("path", ["table/", "disputes/", "export/table/", "export/marks/"])
def test_lists_and_exports_count_as_seeing(team, lead, path):
    video = team.vote(team.video(), *[[(0, 9, "N"), *FIGHT]] * 2, [(0, 9, "N")])
    team.submit(lead, video, (0, 9, "N"))
    team.api(lead, "GET", f"~/{path}").getvalue()
    assert team.api(lead, "GET", f"videos/{video.pk}/task/").json()["locked"] is True


def test_a_lead_can_give_up_a_video_to_see_it(team, lead):
    video = team.vote(team.video(), FIGHT)
    take_next(lead, team.project)
    sightings.give_up(lead, video)
    assert len(team.api(lead, "GET", f"videos/{video.pk}/review/").json()["ballots"]) == 1
    assert take_next(lead, team.project) is None
    with pytest.raises(Locked):
        team.submit(lead, video, *FIGHT)


def test_a_lead_who_opts_in_later_is_not_given_what_they_have_seen(team):
    seen, unseen = team.vote(team.video("seen"), FIGHT), team.video("unseen")
    team.api(team.lead, "GET", f"videos/{seen.pk}/review/")
    members.opt_in(team.lead, team.project, labels=True)
    assert take_next(team.lead, team.project) == unseen


def test_a_team_of_four_with_a_labelling_lead_finishes_despite_a_skip_and_a_leaver(team, lead):
    videos = [team.video(f"video-{number}") for number in range(6)]
    skipper, leaver, steady = team.labellers

    def label(labeller, at_most=6):
        for _ in range(at_most):
            if not (video := take_next(labeller, team.project)):
                return
            if labeller == lead:
                assert team.api(lead, "GET", f"videos/{video.pk}/review/").status_code == 403
                assert (
                    video.name.encode() not in team.api(lead, "GET", "~/export/marks/").getvalue()
                )
            if (labeller, video) == (skipper, videos[0]):
                labelling.skip(labeller, video, "distressing")
            else:
                team.submit(labeller, video, *FIGHT)

    label(leaver, at_most=3)
    take_next(leaver, team.project)
    members.remove_member(leaver.memberships.get())
    for labeller in (skipper, steady, lead):
        label(labeller)

    assert dashboard.overview(team.project).stuck_videos == 4
    team.api(lead, "POST", "~/close-stuck/")
    assert team.table() == [(video.name, 10, 20, "F") for video in videos]
    assert dashboard.overview(team.project).ballots_owed == 0
