"""The exports that come from a build: its folder, its samples as clips, and its release."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from annotator import storage
from annotator.actions.builds import note_sightings
from annotator.models import Build, Project, User
from annotator.pipelines.streams import Export, Format, zipped
from annotator.queries import build_contents, builds
from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.clip_lists import Layout
from clipjury.formats.release import Release, fingerprint_path
from clipjury.formats.release_files import release_files

Members = Iterator[tuple[str, bytes | Path]]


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


def _shown(viewer: User | None, build: Build) -> tuple[Manifest, list[str]]:
    manifest, withheld = build_contents.manifest_for(viewer, build)
    note_sightings(viewer, build.project, (video.name for video in manifest.videos))
    return manifest, _notes(withheld)


def _notes(withheld: int) -> list[str]:
    return (
        [f"Withheld: {withheld} videos that you hold or could still be given."] if withheld else []
    )


def _texts(files: Iterable[tuple[str, Iterable[str]]]) -> Members:
    return ((name, "".join(lines).encode()) for name, lines in files)


def _folder(viewer: User | None, build: Build) -> Export:
    manifest, notes = _shown(viewer, build)
    keys = builds.files(build)

    def members() -> Members:
        yield MANIFEST, manifest.model_dump_json().encode()
        for store in sorted({video.store for video in manifest.videos}):
            yield store, storage.local_path(keys[store])

    return Export(zipped(members()), notes)


def _clips(viewer: User | None, build: Build) -> Export:
    from clipjury.media.cut import clip  # PyAV stays out of a web process until it is needed
    from clipjury.media.frames import FrameStore

    manifest, notes = _shown(viewer, build)
    keys, layout, sampling = builds.files(build), Layout(manifest), manifest.sampling

    def members() -> Members:
        yield from _texts(layout.lists())
        for video in manifest.videos:
            with FrameStore(storage.local_path(keys[video.store])) as store:
                for each in layout.clips(video):
                    frames = store.read(each.first_frame, sampling.sample_frames)
                    yield f"{video.side}/{each.path}", clip(frames, Fraction(sampling.fps))

    return Export(zipped(members()), notes)


def _release(viewer: User | None, build: Build) -> Export:
    from clipjury.media import fingerprint
    from clipjury.media.frames import FrameStore

    manifest, _ = build_contents.manifest_for(viewer, build)
    keys, hidden = builds.files(build), build_contents.withheld_names(viewer, build.project)
    release = Release.model_validate_json(storage.local_path(build.release_key).read_bytes())
    notes = _notes(sum(video.name in hidden for video in release.videos))
    release.videos = [video for video in release.videos if video.name not in hidden]
    note_sightings(viewer, build.project, (video.name for video in release.videos))

    def members() -> Members:
        yield from _texts(release_files(release))
        for video in {video.source_hash: video for video in manifest.videos}.values():
            starts = [first for instance in video.instances for first in instance.first_frames]
            with FrameStore(storage.local_path(keys[video.store])) as store:
                taken = fingerprint.take(store, starts, manifest.sampling.sample_frames)
            yield fingerprint_path(video.source_hash), taken.model_dump_json().encode()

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
