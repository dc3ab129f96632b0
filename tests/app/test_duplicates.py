import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator import storage
from annotator.actions import library, screening
from annotator.models import FootageKey, Job, Match, Project
from annotator.pipelines import cleanup, duplicates
from annotator.pipelines.ingest import ingest
from annotator.pipelines.runner import run_job
from tests.scenes import black, shot, write

STREET = shot(1, 8, action=1, size=64)
INTRO, SHOP, PARK, YARD, HALL = (shot(camera, 2, action=1, size=64) for camera in range(2, 7))


@pytest.fixture
def add(tmp_path):
    def add(team, name, *shots, group="", project=None, work=True):
        project = project or team.project
        Project.objects.update(size=64)
        video, _ = ingest(project, write(tmp_path / f"{name}.mp4", *shots), name, group)
        if work:
            team.work()
        video.refresh_from_db()
        return video

    return add


def groups(team):
    export = team.api(team.lead, "GET", "~/export/videos/")
    rows = csv.DictReader(io.StringIO(export.getvalue().decode("utf-8-sig")))
    return {row["video"]: row["group"] for row in rows}


def decide(team, joined, path=None):
    path = path or f"matches/{Match.objects.earliest('pk').pk}/"
    return team.api(team.lead, "PUT", path, {"joined": joined})


def test_an_excerpt_joins_its_original_in_the_export_and_in_a_build(team, add):
    videos = [
        add(team, "street", STREET),
        add(team, "best-of", SHOP, STREET[30:60], PARK),
        add(team, "yard", YARD),
    ]
    assert groups(team) == {"street": "street", "best-of": "street", "yard": "yard"}
    [match] = team.api(team.lead, "GET", "~/matches/").json()["results"]
    assert (match["first"]["name"], match["second"]["name"]) == ("street", "best-of")
    assert (match["first_ms"], match["second_ms"], match["length_ms"]) == (3000, 2000, 3000)

    for video in videos:
        team.vote(video, *[[(0, 2, "F")]] * 4)
    assert team.api(team.admin, "POST", "~/builds/").status_code < 300
    team.work()
    sides = dict(team.project.videos.values_list("name", "side"))
    assert sides["street"] == sides["best-of"] != sides["yard"]


def test_a_copy_ties_whole_groups_and_undoing_it_gives_them_back(team, add):
    add(team, "copy", STREET[10:])
    add(team, "street", STREET, group="camera-1")
    team.video("later", given_group="camera-1", group="camera-1")
    assert set(groups(team).values()) == {"camera-1"}
    library.change(team.project, team.project.videos.filter(name="later"), event="riot")
    assert set(groups(team).values()) == {"riot"}

    assert decide(team, False).json()["state"] == "undone"
    assert groups(team) == {"copy": "copy", "street": "riot", "later": "riot"}
    assert decide(team, True).json()["state"] == "joined"
    assert set(groups(team).values()) == {"riot"}


def test_an_undone_match_comes_back_neither_by_a_new_search_nor_under_another_id(team, add):
    add(team, "street", STREET)
    copy = add(team, "copy", STREET[10:])
    decide(team, False)
    copy.searched.delete()
    assert team.api(team.lead, "POST", "~/matches/search/").json() == {"count": 1}
    team.work()
    add(team, "twin", STREET[10:])
    assert groups(team) == {"street": "street", "copy": "copy", "twin": "copy"}


def test_one_file_under_two_ids_cannot_be_kept_apart(team, add):
    add(team, "street", STREET)
    add(team, "twin", STREET)
    refused = decide(team, False)
    assert refused.status_code == 409
    assert "same file" in refused.text


def test_an_intro_and_black_frames_join_nothing_until_a_lead_says_so(team, add):
    add(team, "shop", INTRO, black(2, 64), SHOP)
    add(team, "park", INTRO, black(2, 64), PARK)
    add(team, "night", black(3, 64))
    assert groups(team) == {"shop": "shop", "park": "park", "night": "night"}
    assert decide(team, True, "~/matches/?state=intro").json() == {"count": 1}
    assert groups(team)["park"] == "shop"


def test_a_shot_in_the_middle_of_a_third_video_turns_out_to_be_an_ident(team, add):
    add(team, "one", SHOP, INTRO, PARK)
    add(team, "two", YARD, INTRO, HALL)
    assert groups(team)["two"] == "one"
    add(team, "three", STREET[:20], INTRO, STREET[40:60])
    assert groups(team) == {"one": "one", "two": "two", "three": "three"}


def test_another_project_is_not_searched(team, add):
    add(team, "street", STREET, project=team.elsewhere)
    add(team, "copy", STREET[10:])
    assert not Match.objects.exists()


def test_deleting_a_compilation_frees_its_part_and_parts_what_it_tied(team, add):
    both = add(team, "both", SHOP, PARK)
    add(team, "shop", SHOP)
    add(team, "park", PARK)
    assert set(groups(team).values()) == {"both"}
    assert storage.exists(both.media.miniature_key)
    library.delete(team.project, team.project.videos.filter(name="both"))
    cleanup.free()
    assert groups(team) == {"shop": "shop", "park": "park"}
    assert not FootageKey.objects.filter(video=both.pk).exists()
    assert not storage.exists(both.media.miniature_key)


def test_a_video_limited_to_a_part_is_joined_by_that_part_alone(team, add):
    team.project.screening = True
    team.project.save()
    add(team, "shop", SHOP)
    add(team, "street", STREET)
    both = add(team, "both", SHOP, STREET[:40])
    screening.decide(both, "keep", 2000, None)
    team.work()
    assert groups(team) == {"shop": "shop", "street": "street", "both": "street"}


def test_a_failed_search_fails_no_video_and_can_be_run_again(team, add, monkeypatch):
    add(team, "street", STREET)
    with monkeypatch.context() as patch:
        patch.setattr(duplicates, "best_shared", lambda *_: 1 / 0)
        copy = add(team, "copy", STREET[10:])
    assert copy.playable
    assert copy.job.state == Job.State.DONE
    client, page = team.client(team.lead), reverse("videos-matches", args=[team.project.pk])
    assert "did not finish for 1 video." in client.get(page).text
    client.post(reverse("videos-search-copies", args=[team.project.pk]))
    team.work()
    assert groups(team)["copy"] == "street"
    assert "did not finish" not in client.get(page).text


@pytest.mark.parametrize("step", ["filing_keys", "settled"])
def test_copies_prepared_in_step_find_each_other(committing_team, add, monkeypatch, step):
    team, together, real = committing_team, threading.Barrier(3), getattr(duplicates, step)
    # The first and the last share nothing, so each join is needed for the one group.
    parts = {"early": STREET[:40], "whole": STREET, "late": STREET[40:]}
    jobs = [add(team, name, frames, work=False).job_id for name, frames in parts.items()]

    def in_step(*arguments):
        together.wait(60)
        return real(*arguments)

    def work(job_id):
        run_job(job_id, "test")
        connection.close()

    monkeypatch.setattr(duplicates, step, in_step)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, jobs))
    assert set(groups(team).values()) == {"early"}
    assert Match.objects.count() == 2


def test_the_page_undoes_the_joins_that_a_search_shows_with_queries_that_do_not_grow(team):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get(reverse("videos-matches", args=[team.project.pk]))
        return len(made)

    client, compilation = team.client(team.lead), team.video("compilation")
    team.match(team.video("street"), team.video("copy"))
    decide(team, True)
    few = queries()
    for name in "abc":
        team.match(compilation, team.video(name))
    decide(team, True, "~/matches/")
    assert queries() == few
    client.post(reverse("videos-undo-matches", args=[team.project.pk]), {"search": "COMPIL"})
    assert {name for name, group in groups(team).items() if name != group} == {"copy"}
