"""Builds of footage whose frames show their numbers. At 30 fps, frame k of a build shows 3k."""

import csv
import io
import json
from fractions import Fraction
from zipfile import ZipFile

import av
import numpy as np
import pytest
from django.core.management import call_command

from annotator import storage
from annotator.actions import members, oversight, projects, rulings
from annotator.models import Role
from annotator.pipelines import prepare
from annotator.pipelines.build_folder import lay_out
from annotator.queries import builds as queries
from clipjury.errors import ClipjuryError
from clipjury.formats.build import Manifest
from clipjury.formats.marks import read_marks
from clipjury.media import youtube
from clipjury.media.cut import clip
from clipjury.media.frames import FrameStore
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from tests.app.building import build, filmed
from tests.videos import frame_number, numbered_video

# 1.05–7.5 s holds starts from frame 11 to 55; with Emax = 3 they are spread evenly.
STARTS = [11, 33, 55]


@pytest.fixture
def footage(tmp_path):
    (tmp_path / "footage").mkdir()
    return tmp_path / "footage"


@pytest.fixture
def made(team, footage):
    projects.update_settings(team.project, {"size": 40, "max_samples": 3})
    for name, first_number, side in (("a", 0, "train"), ("b", 1000, "val")):
        path = footage / f"{name}.mp4"
        filmed(team, path, name, (1.05, 7.5, "F"), first_number=first_number)
        team.project.videos.filter(name=name).update(side=side)
    return build(team)


def numbers(mp4):
    with av.open(io.BytesIO(mp4)) as container:
        return [frame_number(f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def exported(team, made, kind, viewer=None):
    response = team.api(viewer or team.lead, "GET", f"builds/{made.pk}/export/{kind}/")
    return ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def rows(data):
    return list(csv.DictReader(io.StringIO(data if isinstance(data, str) else data.decode())))


def test_a_folder_and_its_archive_hold_the_right_frames(team, made, tmp_path):
    lay_out(made, tmp_path / "laid")
    exported(team, made, "build").extractall(tmp_path / "unzipped")
    for folder in (tmp_path / "laid", tmp_path / "unzipped"):
        manifest = Manifest.read(folder / "build.json")
        assert manifest.content_hash() == made.hash
        assert manifest.videos[1].instances[0].first_frames == STARTS
        with FrameStore(folder / manifest.videos[1].store) as store:
            assert list(map(frame_number, store.read(55, 20))) == list(range(1165, 1225, 3))


def test_a_played_sample_has_only_the_frames_that_a_model_gets(team, made):
    def play(query):
        return team.api(team.lead, "GET", f"builds/{made.pk}/sample/?{query}")

    sent = storage.local_path(play("video=a&first_frame=33")[storage.SEND_HEADER])
    assert numbers(sent.read_bytes()) == list(range(99, 159, 6))
    assert play("video=a&first_frame=61").status_code == 400
    assert play("video=c&first_frame=0").status_code == 404


def test_a_clip_keeps_its_colours():
    colours = np.array([[200, 30, 40], [20, 180, 60], [10, 40, 220]], np.uint8)
    frames = np.broadcast_to(colours[:, None, None], (3, 32, 32, 3)).copy()
    with av.open(io.BytesIO(clip(frames, Fraction(10, 3)))) as container:
        decoded = np.stack([f.to_ndarray(format="rgb24") for f in container.decode(video=0)])
        assert container.duration == 900_000
    assert np.abs(decoded.astype(int) - frames).max() <= 3


def test_a_rebuild_decodes_only_what_is_new(team, made, monkeypatch):
    decoded, make_frames = [], prepare.make_frames
    monkeypatch.setattr(
        prepare, "make_frames", lambda *a, **k: decoded.append(a[0]) or make_frames(*a, **k)
    )
    rulings.rule(team.lead, team.project.videos.first(), 0, 3000, team.classes["N"].pk)
    assert build(team).hash != made.hash
    assert decoded == []
    build(team, fps=5)
    build(team, fps=5, stride_frames=1)
    assert len(decoded) == 2


def test_clips_have_the_right_frames_and_are_listed_for_mmaction_and_the_hub(
    team, made, tmp_path, monkeypatch
):
    team.project.classes.filter(name="F").update(name="../a test")
    team.project.videos.filter(name="a").update(name="=a/b")
    archive = exported(team, build(team), "clips")
    paths = [f"train/a_test/a_b_{first:06}.mp4" for first in STARTS]
    for path, first in zip(paths, STARTS, strict=True):
        assert numbers(archive.read(path)) == list(range(3 * first, 3 * first + 60, 3))
    assert archive.read("train_list.txt").decode().splitlines() == [f"{path} 3" for path in paths]
    assert archive.read("label_map.txt") == b"N\nLPG\nLVG\n../a test\n"

    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    archive.extractall(tmp_path / "clips")
    loaded = datasets.load_dataset(str(tmp_path / "clips"), cache_dir=str(tmp_path / "cache"))
    assert loaded.num_rows == {"train": 3, "validation": 3}
    last = loaded["validation"].cast_column("video", datasets.Video(decode=False))[2]
    assert last.pop("video")["path"].endswith("val/a_test/b_000055.mp4")
    assert last == {
        **{"label": 3, "class": "../a test", "source": "b", "group": "b"},
        **{"start": 5.5, "end": 7.5},
    }


def test_a_release_is_frozen_and_has_neither_footage_nor_names(team, made, tmp_path):
    video = team.project.videos.get(name="a")
    rulings.rule(team.lead, video, 7000, 8000, None, "labeller-1 was late")
    made = build(team)
    before = exported(team, made, "release")
    rulings.rule(team.lead, video, 0, 8000, None)
    team.project.guidelines.update(text="Changed")
    team.project.videos.get(name="b").delete()
    archive = exported(team, made, "release")
    files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {name: before.read(name) for name in before.namelist()}

    assert {name.rpartition(".")[2] for name in files} == {"md", "csv", "json"}
    assert [list(row.values()) for row in rows(files["table.csv"])] == [
        ["a", "1.05", "7", "F", "a", "train", "3"],
        ["b", "1.05", "7.5", "F", "b", "val", "3"],
    ]
    assert files["rulings.csv"] == b"video,start,end,class\na,7,8,\n"
    ballots = read_marks(tmp_path / archive.extract("marks.csv", tmp_path))
    assert len(ballots["a"].ballots) == 4
    assert ballots["a"].ballots.keys() == ballots["b"].ballots.keys()
    assert not ballots["a"].ballots.keys() & {each.username for each in team.labellers}
    assert not any(b"was late" in data or b"a.mp4" in data for data in files.values())
    card = files["README.md"].decode()
    assert "| F | 3 | 3 | 1 | 1 |" in card
    assert "is 1.000" in card
    assert made.hash in card


@pytest.mark.parametrize("kind", ["build", "clips", "release"])
def test_exports_leave_out_a_withheld_video(team, made, kind):
    secret = team.project.videos.get(name="a")
    members.set_member(team.project, team.lead, Role.LEAD, labels=True)
    oversight.ask_for_one_more(secret)
    response = team.api(team.lead, "GET", f"~/export/{kind}/")
    assert response["X-Clipjury-Notes"].startswith("Withheld: 1 ")
    archive = ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    everything = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    for trace in (secret.media.sha256, "F/a_0", "\na,"):
        assert trace.encode() not in everything
    assert [each.video.name for each in team.lead.sightings.all()] == ["b"]


@pytest.fixture
def rebuild(team, made, footage, tmp_path, capsys):
    """Releases the latest build and rebuilds it from `footage`. Gives the report and manifest."""

    def run(*options):
        release, out = tmp_path / "release.zip", tmp_path / "rebuilt"
        number = queries.latest(team.project).number
        call_command("export", "Crowds", "release", "--out", release, "--build", number)
        call_command("rebuild", release, footage, "--out", out, *options)
        report = [(r["status"], r["shift"], r["samples"]) for r in rows(capsys.readouterr().out)]
        return report, Manifest.read(out / "build.json")

    return run


def again(path, first_number, seconds=8):
    numbered_video(path, rate="30", seconds=seconds, size=(160, 128), first_number=first_number)


def test_the_same_files_under_any_name_rebuild_to_the_same_hash(made, footage, rebuild):
    (footage / "a.mp4").rename(footage / "renamed.mp4")
    report, manifest = rebuild()
    assert report == [("identical", "0", "3")] * 2
    assert manifest.content_hash() == made.hash


def test_a_shifted_video_is_reported_and_its_samples_follow_it(footage, rebuild, tmp_path):
    again(footage / "a.mp4", 0)
    again(footage / "b.mp4", 1000 + 60, seconds=6)  # its first two seconds are trimmed off
    report, manifest = rebuild()
    assert report == [("re-encoded", "0", "3"), ("shifted", "-2.0", "2")]
    (instance,) = manifest.videos[1].instances
    with FrameStore(tmp_path / "rebuilt" / manifest.videos[1].store) as store:
        shown = [frame_number(store.read(first, 1)[0]) for first in instance.first_frames]
    assert shown == [1000 + 3 * first for first in STARTS[1:]]


def test_other_footage_and_missing_videos_are_reported_and_left_out(footage, rebuild):
    again(footage / "b.mp4", 0b1010_0101_1100_0000_0000)
    report, manifest = rebuild()
    assert report[1] == ("different", "", "0")
    assert [video.name for video in manifest.videos] == ["a"]
    (footage / "b.mp4").unlink()
    assert rebuild()[0][1] == ("gone", "", "0")


def test_a_rebuild_downloads_what_is_missing_and_resumes(team, footage, rebuild, monkeypatch):
    for name in "ab":
        link = f"https://www.youtube.com/watch?v={name * 11}"
        team.project.videos.filter(name=name).update(source="youtube", link=link)
        (footage / f"{name}.mp4").unlink()
    build(team)
    asked, causes = [], [Cause.RATE, Cause.REMOVED]

    def download(video_id, folder, cookies, on_progress):
        asked.append(video_id[0])
        if video_id[0] == "b":
            raise YouTubeFailed(causes.pop(0))
        again(folder / "video.mp4", 0)
        return youtube.Download(folder / "video.mp4", 8, "", "", None, "")

    monkeypatch.setattr(youtube, "download", download)
    with pytest.raises(ClipjuryError, match="Run this again"):
        rebuild()
    assert rebuild()[0][-2:] == [("re-encoded", "0", "3"), ("gone", "", "0")]
    rebuild("--no-download")
    assert asked == ["a", "b", "b"]


def test_what_is_no_release_or_no_free_folder_is_refused(team, made, footage, tmp_path):
    def refusal(release, out=tmp_path / "out"):
        with pytest.raises(ClipjuryError) as raised:
            call_command("rebuild", release, "--out", out)
        return str(raised.value)

    assert "not a zip file" in refusal(footage / "a.mp4")
    for kind in ("build", "release"):
        call_command("export", "Crowds", kind, "--out", tmp_path)
    assert "it has no release.json" in refusal(tmp_path / "build.zip")
    assert "holds something else" in refusal(tmp_path / "release.zip", footage)
    assert "No video was found" in refusal(tmp_path / "release.zip")
    release = json.loads(ZipFile(tmp_path / "release.zip").read("release.json"))
    release["videos"][1]["side"] = "elsewhere"
    with ZipFile(tmp_path / "edited.zip", "w") as edited:
        edited.writestr("release.json", json.dumps(release))
    assert "videos.1.side" in refusal(tmp_path / "edited.zip")
