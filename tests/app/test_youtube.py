"""Downloads as jobs, with real yt-dlp against the stand-in; their pacing; links and proposals."""

from datetime import date, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from annotator.actions import jobs, library, pacing
from annotator.actions.imports import import_labels
from annotator.actions.youtube import MAX_PROPOSED, add_youtube
from annotator.models import AuditEntry, Job, Video
from annotator.pipelines import doctor
from annotator.pipelines.ingest import ingest
from clipjury.errors import ClipjuryError
from clipjury.formats.table import Table, TableRow
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from tests.youtube import stand_in

COOKIES = b".youtube.com\tTRUE\t/\tFALSE\t0\tLOGIN_INFO\tvery-secret\n"


@pytest.fixture
def later(monkeypatch):
    def move(**span):
        then = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: then)

    return move


def ids(count):
    return [f"{number:011}" for number in range(count)]


def take_turn():
    """The job whose turn it is, as a worker would claim it."""
    pacing.give_turn()
    job = Job.objects.filter(state="queued", held=False).first()
    return job and jobs.claim(job.pk, "test")


def fetch(team, video_id):
    add_youtube(team.project, [video_id])
    pacing.give_turn()
    team.work()
    return team.project.videos.get(name=video_id)


def label(team, name):
    import_labels(None, team.project, Table([TableRow(name, 0, 2000, "F", 1, {})]))


def test_a_search_flags_what_is_added_and_ticked_results_keep_their_query(team, fake_youtube):
    add_youtube(team.project, ["found000002"])
    library.cancel(team.project.videos.all())
    lead = team.client(team.lead)
    page = lead.get(reverse("videos-youtube", args=[team.project.pk]), {"words": "crowd"}).text
    assert [f'value="{each}"' in page for each in stand_in.FOUND] == [True, False, False]
    assert "&lt;b&gt;Crowd" in page
    body = {"links": ["found000001"], "query": "crowd"}
    lead.post(reverse("videos-links", args=[team.project.pk]), body)
    pacing.give_turn()
    team.work()
    video = Video.objects.get(name="found000001")
    assert (video.stage, video.duration_ms, video.query) == ("open", 3000, "crowd")
    assert (video.channel, video.date) == ("City cameras", date(2019, 5, 6))
    assert video.link == "https://www.youtube.com/watch?v=found000001"
    assert video.media.playable_key == video.media.original_key


def test_the_command_adds_a_playlist_and_a_lost_video_stops_no_other(
    committing_team, fake_youtube, tmp_path, capsys
):
    team = committing_team
    label(team, "listed00001")
    (tmp_path / "links.txt").write_text(f"youtu.be/private0000\n{stand_in.PLAYLIST}\n")
    (tmp_path / "index.csv").write_text("video,group\nlisted00001,market\n")
    with pytest.raises(ClipjuryError, match="1 of the sources"):
        call_command("add", "Crowds", tmp_path / "links.txt", index=tmp_path / "index.csv")
    said = capsys.readouterr().err
    assert f"private0000: {Cause.PRIVATE.value}" in said
    assert "Added 2 videos" in said
    playable = Video.objects.filter(playable=True).values_list("name", "given_group")
    assert dict(playable) == {"listed00001": "market", "-listed0002": ""}
    assert team.table() == [("listed00001", 0, 2, "F")]
    assert Video.objects.get(name="private0000").job.attempt == 1


def test_a_mistyped_folder_that_looks_like_an_id_is_not_blamed_on_youtube_alone(
    committing_team, fake_youtube, capsys
):
    with pytest.raises(ClipjuryError, match="1 of the sources"):
        call_command("add", "Crowds", "private0000")
    assert "private0000: There is no such file or folder" in capsys.readouterr().err


def test_a_download_that_is_shorter_than_stated_is_not_passed_off_as_whole(team, fake_youtube):
    video = fetch(team, "cutshort000")
    assert (video.media, video.job.error[:32]) == (None, "Only 3 of the video's 60 seconds")


def test_a_lost_video_is_replaced_by_a_file_and_keeps_its_labels(team, clip):
    label(team, "removed0000")
    add_youtube(team.project, ["removed0000"])
    jobs.end(take_turn(), Cause.REMOVED.value)
    video, new = ingest(team.project, clip, "removed0000")
    team.work()
    video.refresh_from_db()
    assert (new, video.playable, video.source) == (True, True, "youtube")
    assert team.table() == [("removed0000", 0, 2, "F")]


def test_cookies_reach_youtube_alone_and_are_never_shown(team, fake_youtube):
    admin = team.client(team.admin)
    file = SimpleUploadedFile("cookies.txt", COOKIES)
    url = reverse("videos-cookies", args=[team.project.pk])
    page = admin.post(url, {"file": file}, follow=True).text
    assert "The cookies are saved" in page
    assert fetch(team, "agegated000").playable
    assert {host for host, *_, sent in fake_youtube.requests if "very-secret" in sent} == {
        "www.youtube.com"
    }
    assert "very-secret" not in f"{page}{Job.objects.values()}{AuditEntry.objects.values()}"


def test_a_limit_pauses_all_downloads_and_holds_no_worker(team, fake_youtube, clip, later):
    limited = fetch(team, "limited0000").job
    add_youtube(team.project, ["crowd000001"])
    assert (limited.state, limited.held, limited.setbacks) == ("queued", True, 1)
    assert jobs.claim(limited.pk, "test") is None
    assert take_turn() is None

    video, _ = ingest(team.project, clip)
    team.work()
    assert Video.objects.get(pk=video.pk).playable
    page = team.client(team.lead).get(reverse("videos", args=[team.project.pk])).text
    assert "Downloads go on by themselves" in page
    later(minutes=5)
    assert take_turn()


def test_downloads_go_one_at_a_time_in_a_burst_and_then_at_a_guests_rate(team, later):
    add_youtube(team.project, ids(40))
    later(seconds=1)
    first = take_turn()
    assert take_turn() is None
    jobs.end(first)

    def started():
        while job := take_turn():
            jobs.end(job)
        return Job.objects.filter(state="done").count()

    assert started() == 10
    later(seconds=60)
    assert started() == 15
    later(hours=5)
    assert started() == 25


def test_a_higher_priority_is_downloaded_first(team):
    add_youtube(team.project, ids(3))
    library.change(team.project, Video.objects.filter(name=ids(3)[2]), priority=1)
    assert take_turn().videos.get().name == ids(3)[2]


@pytest.mark.parametrize(
    ("cause", "tries"), [(Cause.NETWORK, 3), (Cause.RATE, 6), (Cause.REMOVED, 1)], ids=repr
)
def test_only_passing_failures_are_tried_again_and_not_for_ever(team, later, cause, tries):
    add_youtube(team.project, ids(1))
    while pacing.wait_after(job := take_turn(), YouTubeFailed(cause)):
        assert take_turn() is None
        later(hours=3)
    assert job.attempt == tries


def test_a_retry_waits_its_turn_too(team):
    add_youtube(team.project, ids(1))
    jobs.end(take_turn(), "It failed.")
    assert library.retry(Video.objects.all()) == 1
    assert Job.objects.get().held


def test_adding_again_queues_nothing_and_takes_a_fixed_number_of_queries(
    team, django_assert_max_num_queries
):
    with django_assert_max_num_queries(50):
        assert add_youtube(team.project, ids(200)).new == 200
    again = team.api(team.lead, "POST", "~/youtube/", {"links": [*ids(2), "example.test/1"]}).json()
    assert (again["new"], again["known"], len(again["problems"])) == (0, 2, 1)
    assert Job.objects.count() == 200


def test_a_proposal_is_screened_even_where_other_videos_are_not(team, fake_youtube):
    def propose(*links):
        return team.api(team.labellers[0], "POST", "~/proposals/", {"links": links})

    assert propose("youtu.be/crowd000001").json()["new"] == 1
    video = fetch(team, "crowd000001")
    assert (video.stage, video.on_offer) == ("screening", False)
    assert "only a lead" in propose(stand_in.PLAYLIST).json()["detail"]
    assert "At most 50" in propose(*ids(MAX_PROPOSED)).json()["detail"]


def test_doctor_downloads_a_video_or_says_why_not(fake_youtube):
    assert doctor.examine_youtube("ordinary000").ok
    assert doctor.examine_youtube("removed0000") == ("YouTube", False, Cause.REMOVED.value)
