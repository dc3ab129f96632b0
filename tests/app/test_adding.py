"""Files get in: by command, by one request, and in pieces."""

import shutil
import tracemalloc
from base64 import b64encode

import pytest
from django.conf import settings
from django.core.management import call_command

from annotator import storage
from annotator.actions import uploads
from annotator.api.uploads import PIECE
from annotator.errors import Conflict
from annotator.models import Media, Reference, Upload, Video
from annotator.pipelines import prepare
from annotator.pipelines.ingest import ingest
from annotator.pipelines.uploads import receive, received_bytes
from clipjury.errors import ClipjuryError
from clipjury.media.recipe import MAX_BYTES
from tests.videos import numbered_video


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Two different files of one name, in a folder for each class."""
    root = tmp_path_factory.mktemp("dataset")
    for number, folder in enumerate(["f", "NonFight/camera 2"]):
        (root / folder).mkdir(parents=True)
        numbered_video(root / folder / "001.mp4", rate="10", seconds=2, first_number=100 * number)
    (root / "README.txt").write_text("Not a video.")
    return root


class Tus:
    def __init__(self, team, size, **metadata):
        self.client = team.client(team.lead)
        pairs = {"filename": "café.mp4", **metadata}.items()
        headers = {
            "Upload-Length": str(size),
            "Upload-Metadata": ",".join(f"{k} {b64encode(v.encode()).decode()}" for k, v in pairs),
        }
        url = f"/api/v1/projects/{team.project.pk}/uploads/"
        self.created = self.client.post(url, headers=headers)
        self.url = self.created.get("Location")

    def send(self, offset, data):
        return self.client.patch(self.url, data, PIECE, headers={"Upload-Offset": str(offset)})

    @property
    def offset(self):
        return int(self.client.head(self.url)["Upload-Offset"])


def test_folders_give_final_labels_and_files_of_one_name_both_get_in(
    committing_team, dataset, capsys
):
    arguments = ["add", "Crowds", dataset, "--folder-classes=final", "--class=nonfight=N"]
    call_command(*arguments)
    table = committing_team.table()
    assert [row[1:] for row in table] == [(0, 2, "N"), (0, 2, "F")]
    assert f"so this one is {table[1][0]}" in capsys.readouterr().err
    assert not Video.objects.filter(on_offer=True).exists()

    call_command(*arguments)
    assert "Added 0 videos; 2 were here already" in capsys.readouterr().err
    assert committing_team.table() == table


def test_an_index_names_files_from_its_own_folder_and_those_it_lacks_are_counted(
    committing_team, dataset, capsys
):
    index = dataset / "index.csv"
    index.write_text("video,group\nf/001.mp4,gate\n")
    call_command("add", "Crowds", dataset / "f", dataset / "NonFight", "--index", index)
    assert [video.given_group for video in Video.objects.order_by("pk")] == ["gate", ""]
    assert "index.csv has no group for 1 of the files." in capsys.readouterr().err


def test_a_map_of_classes_without_folder_classes_is_refused(team, dataset):
    with pytest.raises(ClipjuryError, match="--folder-classes"):
        call_command("add", "Crowds", dataset, "--class=f=F")
    assert not Video.objects.exists()


def test_a_folder_that_is_no_class_and_a_missing_file_stop_no_other(
    committing_team, dataset, capsys
):
    with pytest.raises(ClipjuryError, match="2 of the sources"):
        call_command("add", "Crowds", "missing.mp4", dataset, "--folder-classes=reference")
    assert "no class called" in capsys.readouterr().err
    video = Video.objects.get()
    assert (video.stage, Reference.objects.get().marks) == (
        "open",
        committing_team.marks((0, 2, "F")),
    )


def test_the_same_bytes_are_stored_once(team, clip):
    ingest(team.project, clip)
    ingest(team.elsewhere, clip, "other")
    assert (Media.objects.count(), len(list(storage.objects()))) == (1, 1)


def test_an_id_that_was_asked_for_is_never_taken_from_another_file(team, dataset, clip):
    first, _ = ingest(team.project, clip, "street")
    with pytest.raises(Conflict, match="different file"):
        ingest(team.project, dataset / "f" / "001.mp4", "street")
    assert [key for key, _ in storage.objects()] == [first.media.original_key]


def test_a_video_that_proves_damaged_is_withdrawn_and_can_be_replaced(
    team, dataset, clip, monkeypatch
):
    def damaged(*_, **__):
        raise ClipjuryError("The video is damaged.")

    ingest(team.project, clip, "street")
    with monkeypatch.context() as patch:
        patch.setattr(prepare, "make_frames", damaged)
        team.work()
    assert Video.objects.values_list("stage", "on_offer").get() == ("waiting", False)
    ingest(team.project, dataset / "f" / "001.mp4", "street")
    team.work()
    assert Video.objects.values_list("stage", "duration_ms").get() == ("open", 2000)


def test_a_plain_upload_is_moved_and_not_copied(team, clip, monkeypatch):
    monkeypatch.delattr(shutil, "copyfile")
    with clip.open("rb") as file:
        url = f"/api/v1/projects/{team.project.pk}/videos/"
        answer = team.client(team.lead).post(url, {"file": file, "group": "market"}).json()
    assert (answer["name"], answer["group"], answer["source"]) == ("clip", "market", "file")
    assert storage.local_path(Media.objects.get().original_key).read_bytes() == clip.read_bytes()


def test_an_upload_goes_on_from_where_it_broke(team, clip):
    data = clip.read_bytes()
    tus = Tus(team, len(data), label_class="f", label_use="final")
    assert tus.send(0, data[:1000])["Upload-Offset"] == "1000"
    assert [tus.send(offset, data[offset:]).status_code for offset in (0, 1001)] == [409, 409]
    assert tus.send(tus.offset, data[1000:]).status_code == 204
    assert (tus.offset, tus.client.get(tus.url).json()["video"]["name"]) == (len(data), "café")
    assert storage.local_path(Media.objects.get().original_key).read_bytes() == data
    team.work()
    assert team.table() == [("café", 0, 3, "F")]


def test_a_crash_after_the_last_byte_is_not_taken_for_success(team, clip):
    data = clip.read_bytes()
    tus = Tus(team, len(data))
    storage.upload_part(Upload.objects.get().pk).write_bytes(data)
    assert tus.offset == len(data) - 1
    tus.send(tus.offset, data[-1:])
    assert Video.objects.get().media.size_bytes == len(data)


def test_a_connection_that_wakes_up_late_cannot_damage_the_file(team):
    upload = uploads.begin(team.lead, team.project, 100, {"name": "", "group": ""})

    def stalled(_):
        receive(upload, 0, lambda _, blocks=iter([b"new", b""]): next(blocks))  # noqa: B008
        return b"old"

    with pytest.raises(Conflict):
        receive(upload, 0, stalled)
    assert storage.upload_part(upload.pk).read_bytes() == b"new"


def test_an_upload_takes_constant_memory(team):
    upload = uploads.begin(team.lead, team.project, 2**27, {"name": "", "group": ""})
    blocks = iter(range(64))
    tracemalloc.start()
    receive(upload, 0, lambda size: b"" if next(blocks, None) is None else bytes(size))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert received_bytes(upload) == 2**26
    assert peak < 2**23
    uploads.drop(upload)


@pytest.mark.parametrize(
    ("size", "metadata", "words"),
    [
        (0, {}, "empty"),
        (MAX_BYTES + 1, {}, "limit of 20 GB"),
        ("-1", {}, "number of bytes"),
        (10, {"label_class": "Riot"}, "no class called 'Riot'"),
        (10, {"name": "a\nb"}, "control characters"),
    ],
)
def test_an_upload_that_cannot_succeed_is_refused_before_its_bytes(team, size, metadata, words):
    assert words in Tus(team, size, **metadata).created.json()["detail"]
    assert not Upload.objects.exists()


def test_a_refused_upload_says_why_and_leaves_nothing(team):
    data = b"#EXTM3U\nclip.mp4\n"
    tus = Tus(team, len(data))
    part = storage.upload_part(Upload.objects.get().pk)
    assert "announced" in tus.send(0, data + b"more").json()["detail"]
    assert "playlist" in tus.send(0, data).json()["detail"]
    assert not part.exists()
    assert not Upload.objects.exists()
    assert not any(settings.HOME.glob("files/*"))
