"""What a project's first page tells a lead to do next, and when settings ask before saving."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from annotator.actions import jobs, library, members, oversight
from annotator.actions.imports import import_labels
from annotator.actions.youtube import add_youtube
from annotator.models import Job
from annotator.models.projects import SETTINGS
from annotator.queries.videos import Intake, intake
from clipjury.formats.table import Table, TableRow


def overview(team):
    return strip_tags(team.client(team.admin).get(team.project.get_absolute_url()).text)


def test_labels_without_footage_ask_for_files_and_not_for_a_build(team):
    import_labels(None, team.project, Table([TableRow("gate", 0, 9000, "F", 1, {})]))
    page = overview(team)
    assert "1 video has labels but no footage" in page
    assert "Build a dataset" not in page
    team.agreed()
    assert "Build a dataset" in overview(team)


def test_the_lengths_are_drawn_once_there_is_an_instance(team):
    assert "Lengths of instances" not in overview(team)
    import_labels(None, team.project, Table([TableRow("gate", 0, 3000, "F", 1, {})]))
    assert "Lengths of instances 1 2–5 Seconds." in " ".join(overview(team).split())


def test_an_excluded_video_is_not_asked_for_on_either_page(team):
    rows = [TableRow(name, 0, 9000, "F", 1, {}) for name in ("gate", "yard")]
    import_labels(None, team.project, Table(rows))
    oversight.set_flags(team.project, team.project.videos.filter(name="yard"), excluded=True)
    assert "1 video has labels but no footage" in overview(team)
    page = team.client(team.admin).get(reverse("transfer", args=[team.project.pk]))
    assert "1 video has labels and no footage" in page.text


def test_videos_on_their_way_are_counted_and_then_those_that_failed(team):
    add_youtube(team.project, [f"{number:011}" for number in range(5)])
    assert "5 videos on the way in." in overview(team)

    Job.objects.update(created_at=timezone.now() - timedelta(minutes=30))
    done = Job.objects.filter(pk__in=list(Job.objects.values_list("pk", flat=True)[:3]))
    done.update(state=Job.State.DONE, ended_at=timezone.now())
    assert intake(team.project) == Intake(2, 3, pytest.approx(20 * 60, rel=0.1))

    for job in Job.objects.all():
        jobs.cancel(job)
    page = overview(team)
    assert "2 videos could not be brought in" in page
    assert "on the way in" not in page
    library.change(team.project, team.project.videos.all(), excluded=True)
    assert "could not be brought in" not in overview(team)


def test_an_admin_is_told_who_has_not_joined_while_ballots_are_owed(team):
    video = team.video()
    team.client(team.lead)
    assert "4 invited people have not joined" in overview(team)
    team.vote(video, *[[]] * 4)
    assert "not joined" not in overview(team)


def test_closing_is_offered_only_for_videos_that_have_a_ballot(team):
    team.video("untouched")
    team.submit(team.labellers[0], team.video("begun"))
    for member in team.project.memberships.filter(labels=True):
        members.remove_member(member)
    assert "Close 1 with fewer" in overview(team)
    team.client(team.admin).post(reverse("close-stuck", args=[team.project.pk]))
    page = overview(team)
    assert "Nobody is left to label 1 video. Invite another labeller, or exclude it." in page
    assert "with fewer" not in page


def test_settings_are_previewed_only_if_they_change_the_table(team):
    def save(**changes):
        team.project.refresh_from_db()
        fields = {name: getattr(team.project, name) for name in SETTINGS} | changes
        url = reverse("settings", args=[team.project.pk])
        return team.client(team.admin).post(url, fields, follow=True).text

    assert "a sample has 4 frames, of which a model sees 2" in save(sample_ms=400)
    refused = save(sample_ms=250)
    assert "not a whole number of frames" in refused
    assert 'name="sample_ms" value="250"' in refused
    team.agreed()
    assert "The settings are saved" in save(size=112)
    assert "What this would change" in save(sample_ms=5000)
    team.project.refresh_from_db()
    assert (team.project.sample_ms, team.project.size) == (400, 112)
