"""Finding videos, changing many at once, deleting them, and the sweep of their files."""

import os
import time
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator import storage
from annotator.actions import jobs, library, uploads
from annotator.actions.youtube import add_youtube
from annotator.models import BuildSource, Job, Media, Upload, Video
from annotator.pipelines import cleanup
from annotator.pipelines.ingest import ingest
from annotator.queries.disk import disk_use
from annotator.queries.totals import totals


def found(team, query):
    return [
        row["name"] for row in team.api(team.lead, "GET", f"~/videos/?{query}").json()["results"]
    ]


def bulk(team, query="", **fields):
    url = reverse("videos-bulk", args=[team.project.pk])
    return team.client(team.lead).post(f"{url}?{query}", fields, follow=True).text


def groups():
    return dict(Video.objects.values_list("name", "group"))


def stored_bytes():
    return sum(storage.local_path(key).stat().st_size for key, _ in storage.objects())


def publish(key):
    with storage.scratch() as folder:
        (folder / "file").write_text(key)
        return storage.publish(folder / "file", key)


def age(path, **span):
    then = time.time() - timedelta(**span).total_seconds()
    os.utime(path, (then, then))


@pytest.fixture
def prepared(team, clip):
    video, _ = ingest(team.project, clip)
    team.work()
    video.refresh_from_db()
    return video


def test_videos_are_found_by_text_state_source_and_class(team):
    fight = team.agreed("fight")
    team.video("calm", title="100% Sunday")
    add_youtube(team.project, ["crowd000001"], query="market")
    assert found(team, "search=0%25") == found(team, "state=open") == ["calm"]
    assert found(team, "search=MARKET") == found(team, "source=youtube") == ["crowd000001"]
    assert found(team, f"search=Video+{fight.pk}") == ["fight"]
    assert found(team, "state=working") == ["crowd000001"]
    assert not team.lead.sightings.exists()
    assert found(team, f"class_id={team.classes['F'].pk}") == ["fight"]
    assert team.lead.sightings.get().video == fight


def test_opening_the_library_reads_one_page_of_videos_and_no_more(team):
    def queries():
        client = team.client(team.lead)
        with CaptureQueriesContext(connection) as captured:
            page = client.get(reverse("videos", args=[team.project.pk])).text
        return page, [query["sql"] for query in captured]

    add_youtube(team.project, ["crowd000001"])
    _, few = queries()
    add_youtube(team.project, [f"{number:011}" for number in range(120)])
    page, many = queries()
    assert len(many) == len(few)
    assert "1–50 of 121" in page
    (only,) = [sql for sql in many if 'FROM "annotator_video"' in sql]
    assert only.endswith("DESC LIMIT 50")


def test_a_bulk_change_takes_the_ticked_or_all_that_match(team):
    a, *_ = (team.video(name) for name in ("a", "b1", "b2"))
    assert "Excluded 2 videos" in bulk(team, "search=b&state=open", action="exclude", everything=1)
    bulk(team, action="priority", priority=5, videos=[a.pk])
    bulk(team, action="practice", videos=[a.pk])
    rows = Video.objects.order_by("name").values_list("stage", "priority", "practice")
    assert list(rows) == [("open", 5, True), ("excluded", 0, False), ("excluded", 0, False)]


def test_nothing_is_done_with_a_bad_filter_or_another_projects_video(team):
    ours, theirs = team.video(), team.video("theirs", project=team.elsewhere)
    bulk(team, "state=typo", action="exclude", everything=1)
    bulk(team, action="exclude", videos=[ours.pk, theirs.pk])
    body = {"videos": [ours.pk, theirs.pk], "excluded": True}
    assert team.api(team.lead, "POST", "~/videos/change/", body).status_code == 400
    assert not Video.objects.filter(excluded=True).exists()


def test_numbers_too_large_for_the_database_are_refused(team):
    team.agreed()
    assert team.api(team.lead, "GET", f"~/videos/?class_id={10**30}").status_code == 400
    assert "less than or equal" in bulk(team, action="exclude", videos=[10**30])


def test_an_event_ties_whole_groups_and_can_be_taken_off(team, clip):
    a, b, c, d = (team.video(name).pk for name in "abcd")

    def change(*videos, **fields):
        team.api(team.lead, "POST", "~/videos/change/", {"videos": videos, **fields})

    change(a, b, group="camera")
    change(b, c, event="riot")
    ingest(team.project, clip, "e", "camera")
    assert groups() == {**dict.fromkeys("abce", "riot"), "d": "d"}
    change(a, d, event="march")
    assert set(groups().values()) == {"march"}
    change(a, b, c, d, event="")
    assert groups() == {**dict.fromkeys("abe", "camera"), "c": "c", "d": "d"}


def test_deleting_asks_first_and_then_frees_every_byte(team, prepared):
    team.vote(prepared, *[[(0, 2, "F")]] * 4)
    use = disk_use(team.project)
    assert use.originals_bytes + use.derived_bytes == stored_bytes() > 0
    assert "4 ballots" in bulk(team, action="delete", everything=1)
    assert "Delete 1 video?" in bulk(team, action="delete", everything=1, confirmed=2)
    assert "Deleted 1 video" in bulk(team, action="delete", everything=1, confirmed=1)
    assert not any(settings.HOME.glob("files/*"))
    assert not Media.objects.exists()
    assert not Job.objects.exists()
    assert not totals(team.project, pairs=True)


def test_bytes_that_another_video_shares_are_kept(team, prepared, clip):
    ingest(team.elsewhere, clip)
    before = stored_bytes()
    answer = team.api(team.lead, "POST", "~/videos/delete/", {"videos": [prepared.pk]}).json()
    assert (answer["count"], answer["freed_bytes"], stored_bytes()) == (1, 0, before)


def test_a_build_is_named_and_keeps_its_frames_and_the_file_can_come_back(team, prepared, clip):
    job = jobs.enqueue(team.project, Job.Kind.BUILD)
    jobs.cancel(job)
    build = team.project.builds.create(number=7, job=job, settings={})
    store = prepared.media.stores.get()
    BuildSource.objects.create(build=build, name="clip", video=prepared, store=store)
    before = stored_bytes()
    answer = team.api(team.lead, "POST", "~/videos/delete/", {"videos": [prepared.pk]}).json()
    assert (answer["builds"], answer["freed_bytes"]) == ([7], before - stored_bytes())
    assert [key for key, _ in storage.objects()] == [store.key]

    ingest(team.project, clip)
    team.work()
    assert stored_bytes() == before


def test_a_video_that_is_deleted_while_it_is_prepared_leaves_nothing(team, clip, monkeypatch):
    ingest(team.project, clip)
    real_publish = storage.publish

    def publish_after_deletion(path, key):
        library.delete(team.project, Video.objects.all())
        cleanup.free()
        return real_publish(path, key)

    monkeypatch.setattr(storage, "publish", publish_after_deletion)
    team.work()
    monkeypatch.setattr(cleanup, "GRACE", timedelta())
    cleanup.sweep()
    assert not Media.objects.exists()
    assert not stored_bytes()


def test_the_sweep_spares_what_is_used_or_new_or_older_than_the_database(
    team, prepared, monkeypatch
):
    used = {key for key, _ in storage.objects()}
    age(storage.local_path(publish("of/another/database")), days=1)
    publish("not/yet/referred/to")
    cleanup.sweep()
    assert len(list(storage.objects())) == len(used) + 2
    monkeypatch.setattr(cleanup, "GRACE", timedelta())
    cleanup.sweep()
    assert {key for key, _ in storage.objects()} == {*used, "of/another/database"}


def test_the_sweep_clears_dead_scratch_folders_and_abandoned_uploads(team, monkeypatch):
    upload = uploads.begin(team.lead, team.project, 10, {"name": "", "group": ""})
    storage.upload_part(upload.pk).touch()
    (dead := settings.HOME / "scratch" / "dead").mkdir()
    with storage.scratch() as in_use:
        for folder in (dead, in_use.parent):
            age(folder, days=30)
        cleanup.sweep()
        assert (dead.exists(), in_use.exists()) == (False, True)
    assert storage.upload_part(Upload.objects.get().pk).exists()
    monkeypatch.setattr(cleanup, "UPLOADS_KEPT", timedelta())
    cleanup.sweep()
    assert not Upload.objects.exists()
    assert not storage.upload_part(upload.pk).exists()
