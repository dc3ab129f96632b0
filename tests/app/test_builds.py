import hashlib
import json
from dataclasses import asdict

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator import storage
from annotator.actions import builds, jobs, members, oversight, rulings
from annotator.errors import Conflict
from annotator.models import Build, FrameStore, Job, Role, Video
from annotator.queries import build_contents
from annotator.queries import builds as queries
from annotator.queries.build_plan import preview
from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from tests.app.building import build, labelled


def several(team, count=5, prefix="video"):
    """Each has F on 10–20 s, which is nine samples."""
    return [labelled(team, f"{prefix}-{number}") for number in range(count)]


def sides(made):
    return {video.name: video.side for video in queries.manifest(made).videos}


def put(team, **by_name):
    for name, side in by_name.items():
        team.project.videos.filter(name=name).update(side=side)


def test_the_papers_table_gives_its_samples_and_equal_videos_split_80_20(team):
    # The lengths of the five rows of the paper's table 1.
    marks = [(0, 61, "N"), (62, 81, "LPG"), (82, 84, "LVG"), (85, 90, "F"), (91, 95, "F")]
    for name in "abcde":
        labelled(team, name, *marks)
    previewed, made = preview(team.project), build(team)
    first = queries.manifest(made).videos[0]
    assert [len(each.first_frames) for each in first.instances] == [60, 18, 1, 4, 3]
    assert made.figures.samples == {
        "train": {"N": 240, "LPG": 72, "LVG": 4, "F": 28},
        "val": {"N": 60, "LPG": 18, "LVG": 1, "F": 7},
    }
    assert made.figures.instances["val"] == {"N": 1, "LPG": 1, "LVG": 1, "F": 2}
    assert (made.figures.warnings, made.figures) == ([], previewed)
    assert team.api(team.lead, "GET", f"builds/{made.pk}/counts/").text.splitlines() == [
        "Class,Training samples,Validation samples,Training instances,Validation instances",
        *("N,240,60,4,1", "LPG,72,18,4,1", "LVG,4,1,4,1", "F,28,7,8,2", "Total,344,86,20,5"),
    ]
    latex = team.api(team.lead, "GET", f"builds/{made.pk}/counts/?format=tex").text
    assert r"Total & 344 & 86 & 20 & 5 \\" in latex


def test_the_hash_covers_sources_labels_sides_and_settings_and_nothing_of_the_database(team):
    names = ["-d", "B", "_c", "a", "é"]  # by code point, which is not PostgreSQL's order
    for name in reversed(names):
        labelled(team, name, (10, 12, "F"))
    first = build(team)
    instance = {"start_ms": 10_000, "end_ms": 12_000, "class_index": 3, "first_frames": [100]}
    content = {
        "version": 1,
        "classes": ["N", "LPG", "LVG", "F"],
        "sampling": asdict(Sampling()),
        "videos": [
            {
                "name": n,
                "group": n,
                "side": sides(first)[n],
                "source_hash": n,
                "instances": [instance],
            }
            for n in names
        ],
    }
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False)
    assert first.hash == hashlib.sha256(text.encode()).hexdigest()
    team.project.videos.all().delete()
    for name in names:
        labelled(team, name, (10, 12, "F"))
    assert build(team).hash == first.hash


def test_later_edits_leave_a_build_as_it_was_and_are_listed(team):
    videos = several(team)
    made = build(team)
    frozen = queries.manifest(made)
    assert team.api(team.lead, "GET", f"builds/{made.pk}/changes/").json()["same"]
    assert "out of date" not in team.client(team.lead).get(f"/builds/{made.pk}/outdated/").text

    rulings.rule(team.lead, videos[0], 15_000, 20_000, team.classes["N"].pk)
    videos[1].delete()
    labelled(team, "new")
    assert queries.manifest(made) == frozen
    page = team.client(team.lead).get(f"/builds/{made.pk}/outdated/").text
    assert "out of date: 1 video added, 1 video changed, 1 video removed" in page
    now = team.api(team.lead, "GET", f"builds/{made.pk}/changes/").json()
    assert [(v["video"], v["kind"]) for v in now["videos"]] == [
        ("new", "added"),
        ("video-0", "changed"),
        ("video-1", "removed"),
    ]
    assert [tuple(each.values()) for each in now["videos"][1]["gained"]] == [
        (10_000, 15_000, "F"),
        (15_000, 20_000, "N"),
    ]
    later = build(team)
    assert team.api(team.lead, "GET", f"builds/{made.pk}/changes/?to={later.pk}").json() == now
    assert "video-0" in team.client(team.lead).get(f"/builds/{made.pk}/changes/?to={later.pk}").text


def test_a_renamed_class_changes_no_video(team):
    several(team, 2)
    made = build(team)
    team.project.classes.filter(name="F").update(name="Fight")
    assert build_contents.changes(made) == (
        [("classes", "N, LPG, LVG, F", "N, LPG, LVG, Fight")],
        [],
    )


def test_sides_stay_put_and_new_videos_mend_the_balance(team):
    several(team, 2)
    before = sides(build(team))
    several(team, 3, "new")
    assert sides(build(team, seed=7)) == before | {f"new-{n}": "train" for n in range(3)}


def test_a_video_that_misses_a_build_returns_to_its_side(team):
    videos = several(team, 3)
    put(team, **{"video-0": "val", "video-1": "val", "video-2": "train"})
    ruling = rulings.rule(team.lead, videos[0], 0, 100_000, None)
    assert "video-0" not in sides(build(team))
    rulings.undo(team.lead, ruling)
    assert sides(build(team))["video-0"] == "val"


def test_a_group_found_on_two_sides_goes_to_training_and_is_named_once(team):
    for name in "abcd":
        labelled(team, name)
    put(team, a="val", b="train", c="val", d="train")
    team.project.videos.filter(name__in="ab").update(group="riot")
    made = build(team)
    assert sides(made) == {"a": "train", "b": "train", "c": "val", "d": "train"}
    assert "moved whole: riot to training" in " ".join(made.figures.warnings)
    assert build(team).figures.mended == []


def test_copies_of_one_file_tie_their_groups_even_through_an_unlabelled_video(team):
    a, _, _ = (labelled(team, name) for name in "abc")
    team.project.videos.create(name="copy of a", group="b", media=a.media)
    put(team, a="val", b="train", c="val")
    videos = queries.manifest(build(team)).videos
    assert [(v.group, v.side) for v in videos] == [("a", "train"), ("a", "train"), ("c", "val")]


def test_a_drifted_build_offers_a_fresh_split(team):
    several(team)
    team.project.videos.update(side="val")
    put(team, **{"video-0": "train"})
    drifted = build(team)
    assert (drifted.figures.drift_points, drifted.figures.fresh_split_helps) == (60, True)
    assert "?fresh_split=on" in team.client(team.admin).get(drifted.get_absolute_url()).text
    fresh = build(team, fresh_split=True)
    assert (fresh.figures.drift_points, fresh.figures.fresh_split_helps) == (0, False)
    again = build(team)
    assert (again.hash, again.chosen.fresh_split) == (fresh.hash, False)


def test_the_last_builds_shares_are_the_next_ones_defaults(team):
    several(team)
    build(team, test_percent=20)
    assert build(team).figures.videos == {"train": 3, "val": 1, "test": 1}
    assert build(team, test_percent=0).figures.videos == {"train": 4, "val": 1}


def test_a_class_in_one_group_is_named_before_training(team):
    several(team, 2)
    labelled(team, "only", (0, 10, "LVG"))
    absent, rare = preview(team.project).warnings
    assert absent.startswith("Classes N, LPG: no samples")
    assert rare.startswith("Class LVG: no validation samples, for want of groups.")


def test_a_split_far_from_its_shares_says_why(team):
    several(team, 2)
    assert "30 points off its share, since there are only 2" in preview(team.project).warnings[-1]


def test_the_preview_warns_until_a_video_has_been_given_a_group(team):
    several(team, 2)
    admin, address = team.client(team.admin), f"/projects/{team.project.pk}/builds/preview/"
    assert "has been given a group" in admin.get(address).text
    team.project.videos.filter(name="video-0").update(given_group="camera")
    assert "has been given a group" not in admin.get(address).text


def test_the_form_offers_the_sampling_of_the_last_build_where_that_differs(team):
    several(team, 2)
    build(team, sample_ms=400)
    admin, page = team.client(team.admin), f"/projects/{team.project.pk}/builds/"
    assert 'href="?like=1"' in admin.get(page).text
    filled = admin.get(f"{page}?like=1").text
    assert 'name="sample_ms" value="400"' in filled
    assert "?like=1" not in filled
    said = admin.get(f"{page}preview/?sample_ms=400").text
    assert "of which a model sees 2" in said
    assert "goes unused" in said


def test_all_that_is_left_out_is_counted(team):
    labelled(team, "long", (0, 50, "N"), (60, 61.9, "F"))
    labelled(team, "other", (10, 20, "N"))
    team.disputed()
    team.video("open")
    team.video("excluded", excluded=True)
    team.video("practice", practice=True)
    Video.objects.filter(pk=labelled(team, "absent").pk).update(playable=False, media=None)
    made = build(team, max_samples=10)
    assert dict(made.figures.left_out) == {
        "disputes": 1,
        "unfinished_videos": 1,
        "videos_without_footage": 1,
        "excluded_videos": 1,
        "practice_videos": 1,
        "short_instances": 1,
        "capped_samples": 49 - 10,
    }
    assert {b.from_s: b.instances for b in made.figures.lengths if b.instances} == {10: 1, 30: 1}


def test_an_unusable_build_is_refused_with_the_way_out(team):
    def refusal(**settings):
        response = team.api(team.admin, "POST", "~/builds/", settings)
        assert response.status_code == 400
        return response.text

    assert "The table is empty" in refusal()
    labelled(team, "a")
    assert "the longest instance is 10000 ms" in refusal(sample_ms=11_000)
    assert "every sample is in the group 'a'" in refusal()
    labelled(team, "other class", (0, 10, "N"))
    assert "No class is in two groups" in refusal()
    labelled(team, "b")
    team.project.videos.update(side="train")
    assert "ask for a fresh split" in refusal()
    assert "whole number of frames" in refusal(sample_ms=2050)
    assert "each need at least 1 %" in refusal(val_percent=60, test_percent=40)
    assert "fps" in refusal(fps=61)
    assert not Build.objects.exists()


def test_a_cancelled_build_changes_no_side(team):
    several(team, 2)
    made = builds.start_build(team.project, team.admin)
    jobs.cancel(made.job)
    team.work()
    assert queries.latest(team.project) is None
    assert not team.project.videos.exclude(side="").exists()
    assert "Try again" in team.client(team.admin).get(made.get_absolute_url()).text
    assert team.api(team.lead, "GET", f"builds/{made.pk}/export/clips/").status_code == 400


def test_a_video_deleted_during_a_build_fails_it_until_it_is_tried_again(team, monkeypatch):
    gone, *_ = several(team, 3)
    made, publish = builds.start_build(team.project, team.admin), storage.publish
    with monkeypatch.context() as patch:
        doomed = Video.objects.filter(pk=gone.pk)
        patch.setattr(storage, "publish", lambda *args: doomed.delete() and publish(*args))
        team.work()
    assert "deleted during this build" in Job.objects.get(pk=made.job_id).error
    assert queries.latest(team.project) is None
    jobs.retry(made.job)
    team.work()
    assert list(sides(queries.latest(team.project))) == ["video-1", "video-2"]


def test_a_build_outlives_its_videos_and_says_which_it_touches(team):
    gone, _ = several(team, 2)
    made = build(team)
    unbuilt = labelled(team, "later")
    assert list(queries.touching(Video.objects.filter(pk=gone.pk))) == [made]
    assert not queries.touching(Video.objects.filter(pk=unbuilt.pk))
    gone.delete()
    assert len(queries.files(made)) == 3
    assert (
        "video-0 (deleted)" in team.client(team.lead).get(f"/builds/{made.pk}/samples/some/").text
    )


def test_deleting_a_build_frees_only_the_stores_that_nothing_else_wants(team):
    for video in several(team, 2):
        video.media.stores.create(fps=5, size=224, recipe=video.media.stores.get().recipe)
    usual, first, second = build(team), build(team, fps=5), build(team, fps=5)

    def rates():
        return sorted(FrameStore.objects.values_list("fps", flat=True))

    builds.delete_build(usual)
    builds.delete_build(first)
    assert rates() == [5, 5, 10, 10]
    assert team.api(team.admin, "DELETE", f"builds/{second.pk}/").status_code == 204
    assert rates() == [10, 10]
    assert not Job.objects.filter(kind=Job.Kind.BUILD).exists()


def test_a_build_that_runs_use_is_not_deleted(team):
    several(team, 2)
    made = build(team)
    job = jobs.enqueue(team.project, Job.Kind.TRAIN)
    team.project.runs.create(number=3, build=made, job=job, config={})
    with pytest.raises(Conflict, match="Delete run 3 first"):
        builds.delete_build(made)
    assert queries.latest(team.project) == made


def test_a_video_opened_again_is_withheld_from_a_lead_who_could_be_given_it(team):
    secret, *others = several(team, 3)
    made = build(team)
    members.set_member(team.project, team.lead, Role.LEAD, labels=True)
    oversight.ask_for_one_more(secret)
    client = team.client(team.lead)
    for part in ("samples/some/", "samples/", "changes/"):
        page = client.get(f"/builds/{made.pk}/{part}").text
        assert "Withheld: 1 video" in page
        assert secret.name not in page
    listed = team.api(team.lead, "GET", f"builds/{made.pk}/samples/")
    assert (listed.json()["count"], listed["X-Clipjury-Withheld"]) == (18, "1")
    changes = team.api(team.lead, "GET", f"builds/{made.pk}/changes/").json()
    assert (changes["same"], changes["videos"], changes["withheld"]) == (False, [], 1)
    assert {each.video for each in team.lead.sightings.all()} == set(others)


def test_samples_are_listed_once_each_with_classes_and_instances_taking_turns(team):
    labelled(team, "a", (0, 4, "N"), (10, 12, "F"))
    labelled(team, "b", (0, 3, "N"))
    made = build(team)

    def listed(query=""):
        found = team.api(team.lead, "GET", f"builds/{made.pk}/samples/?{query}").json()["results"]
        return [(each["class_index"], each["first_frame"]) for each in found]

    assert listed() == [(0, 0), (3, 100), (0, 0), (0, 10), (0, 10), (0, 20)]
    assert listed("class_index=0&below_length_ms=4000") == [(0, 0), (0, 10)]
    assert listed("side=test") == []


def test_query_counts_do_not_grow_with_videos(team):
    def count():
        team.project.videos.update(side="")
        with CaptureQueriesContext(connection) as made_queries:
            client = team.client(team.admin)
            page = build(team).get_absolute_url()
            for part in "", "outdated/", "samples/some/":
                client.get(page + part)
            client.get(f"/projects/{team.project.pk}/builds/")
            client.get(f"/projects/{team.project.pk}/builds/preview/")
        return len(made_queries)

    several(team, 2)
    count()
    few = count()
    several(team, 6, "more")
    assert count() <= few + 1  # sightings are written for the new ones


def test_the_command_prints_counts_by_side_and_class(committing_team, capsys):
    several(committing_team)
    call_command("build", "Crowds", "--preview", "--stride-frames", "20")
    assert "train,F,4,20\n" in capsys.readouterr().out
    assert not Build.objects.exists()
    call_command("build", "Crowds", "--json")
    printed = json.loads(capsys.readouterr().out)
    nothing = dict.fromkeys(["N", "LPG", "LVG"], 0)
    assert printed["samples"] == {"train": {**nothing, "F": 36}, "val": {**nothing, "F": 9}}
    assert printed["instances"] == {"train": {**nothing, "F": 4}, "val": {**nothing, "F": 1}}
    with pytest.raises(ClipjuryError, match="size cannot be 5000"):
        call_command("build", "Crowds", "--size", "5000")
