"""The exports that come from a build: its folder, its samples as clips, and its release."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TypeVar

from annotator import storage
from annotator.actions.builds import note_sightings
from annotator.models import Build, Project, User
from annotator.pipelines.streams import Export, Format, Members, encoded, withheld_note, zipped
from annotator.queries import build_contents, builds
from annotator.queries.records import BATCH
from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, BuildVideo, Manifest
from clipjury.formats.clip_lists import Layout
from clipjury.formats.release import Release, ReleaseVideo, fingerprint_path
from clipjury.formats.release_files import release_files
from clipjury.formats.video_stream import Videos, json_lines, read_head, video_names

Head = TypeVar("Head", Manifest, Release)
Video = TypeVar("Video", BuildVideo, ReleaseVideo)


FOLDER_README = """\
A build from clipjury. `build.json` has the classes, the sampling, and each video's side and
instances. A sample is a range of frames in one of the small videos in `stores/`, from one of its
instance's `first_frames`. With clipjury installed:

- `python -m training train THIS_FOLDER RUN` trains a model. The Runs page takes RUN back.
- `training.dataset.Samples("THIS_FOLDER", "train")` is a PyTorch dataset.
"""


@dataclass(frozen=True)
class BuildFormat:
    title: str
    description: str
    make: Callable[[User | None, Build], Export]

    @property
    def of_latest(self) -> Format:
        return Format(self.title, self.description, self._latest, ".zip", of_build=True)

    def _latest(self, viewer: User | None, project: Project) -> Export:
        if build := builds.latest(project):
            return self.make(viewer, build)
        raise ClipjuryError("This export comes from a build, and there is none yet. Build first.")


def _opened(
    viewer: User | None, build: Build, key: str, head: type[Head], video: type[Video]
) -> tuple[Head, Videos[Video], list[str]]:
    """One of a build's two files, less the videos that are withheld; and the note that says so."""
    builds.refuse_unfinished(build)
    path, hidden = storage.local_path(key), build_contents.withheld_names(viewer, build.project)
    withheld, names = 0, video_names(path)
    while viewer and (some := set(islice(names, BATCH))):
        withheld += len(some & hidden)
        note_sightings(viewer, build.project, some - hidden)
    return read_head(head, path), Videos(video, path, hidden), withheld_note(withheld)


def _texts(files: Iterable[tuple[str, Iterable[str]]]) -> Members:
    return ((name, encoded(lines)) for name, lines in files)


def _one_a_store(videos: Iterable[BuildVideo]) -> Iterator[BuildVideo]:
    seen = set()
    for video in videos:
        if video.store not in seen:
            seen.add(video.store)
            yield video


def _folder(viewer: User | None, build: Build) -> Export:
    manifest, videos, notes = _opened(viewer, build, build.manifest_key, Manifest, BuildVideo)
    keys = builds.files(build)

    def members() -> Members:
        yield "README.md", [FOLDER_README.encode()]
        yield MANIFEST, encoded(json_lines(manifest, videos))
        for video in _one_a_store(videos):
            yield video.store, storage.local_path(keys[video.store])

    return Export(zipped(members()), notes)


def _clips(viewer: User | None, build: Build) -> Export:
    from clipjury.media.cut import clip  # PyAV stays out of a web process until it is needed
    from clipjury.media.frames import FrameStore

    manifest, videos, notes = _opened(viewer, build, build.manifest_key, Manifest, BuildVideo)
    keys, sampling = builds.files(build), manifest.sampling

    def members() -> Members:
        layout = Layout(manifest.classes, sampling, videos)
        yield from _texts(layout.lists())
        for video in videos:
            with FrameStore(storage.local_path(keys[video.store])) as store:
                for each in layout.clips(video):
                    frames = store.read(each.first_frame, sampling.sample_frames)
                    yield f"{video.side}/{each.path}", [clip(frames, Fraction(sampling.fps))]

    return Export(zipped(members()), notes)


def _release(viewer: User | None, build: Build) -> Export:
    from clipjury.media import fingerprint
    from clipjury.media.frames import FrameStore

    release, videos, notes = _opened(viewer, build, build.release_key, Release, ReleaseVideo)
    built = Videos(BuildVideo, storage.local_path(build.manifest_key), videos.left_out)
    keys = builds.files(build)

    def members() -> Members:
        yield from _texts(release_files(release, videos))
        for video in _one_a_store(built):
            starts = [first for instance in video.instances for first in instance.first_frames]
            with FrameStore(storage.local_path(keys[video.store])) as store:
                taken = fingerprint.take(store, starts, release.settings.sample_frames)
            yield fingerprint_path(video.source_hash), [taken.model_dump_json().encode()]

    return Export(zipped(members()), notes)


BUILD_FORMATS = {
    "build": BuildFormat(
        "Build folder", "To train elsewhere, with python -m training or your own code.", _folder
    ),
    "clips": BuildFormat(
        "Sample clips", "side/class/*.mp4, with lists for MMAction2 and Hugging Face.", _clips
    ),
    "release": BuildFormat(
        "Release", "To publish: labels, split and a dataset card. No footage, no names.", _release
    ),
}


def of_numbered_build(project: Project, kind: str, number: int) -> Export:
    """For a command on the server."""
    if kind not in BUILD_FORMATS:
        raise ClipjuryError(f"Only these come from a build: {', '.join(BUILD_FORMATS)}.")
    if not (build := project.builds.filter(number=number).first()):
        raise ClipjuryError(f"{project} has no build {number}.")
    return BUILD_FORMATS[kind].make(None, build)
