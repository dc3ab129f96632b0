"""From a release, and footage that is found or downloaded, to a build's folder."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple
from zipfile import BadZipFile, ZipFile

from clipjury.algorithms.windows import first_frames
from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, BuildInstance, BuildVideo, Manifest, store_path
from clipjury.formats.json_file import Model, parse
from clipjury.formats.release import RELEASE, Release, ReleaseVideo, fingerprint_path
from clipjury.media import youtube
from clipjury.media.fingerprint import Fingerprint, shift
from clipjury.media.frames import FrameStore
from clipjury.media.prepare import make_frames, make_playable
from clipjury.media.probe import probe
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from clipjury.media.youtube_links import parse_link

MAX_MEMBER_BYTES = 200 * 10**6
# These say nothing about the video, and would hold for the next one too.
PASSING_CAUSES = (Cause.RATE, Cause.NETWORK, Cause.DISK, Cause.OUTDATED)

Status = Literal["identical", "re-encoded", "shifted", "different", "gone", "failed"]


class Finding(NamedTuple):
    video: str
    status: Status
    detail: str = ""
    shift_ms: int | None = None
    samples: int = 0


class Rebuild:
    """Downloads and frame stores stay in the folder, so a second run does only what is left."""

    def __init__(self, archive: Path, files: Sequence[Path], out: Path, download: bool) -> None:
        try:
            self._archive = ZipFile(archive)
        except BadZipFile:
            raise ClipjuryError(f"{archive} is no release: it is not a zip file.") from None
        self.release = self._read(RELEASE, Release)
        self.wanted = [video for video in self.release.videos if video.side]
        self._sampling = self.release.settings.sampling
        self._out, self._may_download = out, download
        self._sha256 = cache(_sha256)
        self._by_hash = {self._sha256(path): path for path in files}
        self._by_name = {path.stem: path for path in files}
        self._outage = ""
        self._videos: list[BuildVideo] = []

    def findings(self) -> Iterator[Finding]:
        """Works through `wanted`. One bad video stops no other."""
        self._claim_folder()
        for video in self.wanted:
            try:
                yield self._take(video)
            except YouTubeFailed as error:
                if error.cause in PASSING_CAUSES:
                    self._outage = str(error)
                # The rest of the message is advice to the admin of a server.
                cause = str(error).partition(". ")[0].rstrip(".")
                yield Finding(video.name, "failed" if self._outage else "gone", f"{cause}.")
            except ClipjuryError as error:
                yield Finding(video.name, "failed", str(error))

    def finish(self) -> Manifest:
        if not self._videos:
            raise ClipjuryError("No video was found. Name the folder that holds the footage.")
        classes = self.release.classes
        manifest = Manifest(classes=classes, sampling=self._sampling, videos=self._videos)
        (self._out / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
        return manifest

    def _claim_folder(self) -> None:
        """What is already there is used as it is, so it must come from this release."""
        note = self._out / "release-hash.txt"
        ours = note.exists() and note.read_text(encoding="utf-8") == self.release.hash
        if not ours and self._out.exists() and any(self._out.iterdir()):
            raise ClipjuryError(f"{self._out} holds something else. Name a new or empty folder.")
        (self._out / "stores").mkdir(parents=True, exist_ok=True)
        note.write_text(self.release.hash, encoding="utf-8")

    def _read(self, name: str, model: type[Model]) -> Model:
        where = self._archive.filename
        try:
            if self._archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
                raise ClipjuryError(f"{name} in {where} is over {MAX_MEMBER_BYTES // 10**6} MB.")
            return parse(model, self._archive.read(name), f"{name} in {where}")
        except KeyError:
            raise ClipjuryError(f"{where} is not a whole release: it has no {name}.") from None
        except (BadZipFile, zlib.error):
            raise ClipjuryError(f"{where} is damaged. Download it again.") from None

    def _take(self, video: ReleaseVideo) -> Finding:
        assert video.source_hash
        path = self._by_hash.get(video.source_hash) or self._by_name.get(video.name)
        if not path and video.link:
            path = self._downloaded(video)
        if not path:
            return Finding(video.name, "gone", "No file has its hash or its ID.")
        source_hash = self._sha256(path)
        identical = source_hash == video.source_hash
        with FrameStore(self._store(path, video.duration_ms if identical else None)) as store:
            expected = 0 if identical else round(video.offset_ms * self._sampling.fps / 1000)
            frames: int | None = 0
            if not identical:
                fingerprint = self._read(fingerprint_path(video.source_hash), Fingerprint)
                frames = shift(fingerprint, store, expected)
            if frames is None:
                detail = f"{path.name} shows something else, or was edited inside."
                return Finding(video.name, "different", detail)
            instances = self._instances(video, frames, len(store))
        if instances:
            kept = video.model_dump(include={"name", "group", "side"})
            kept |= {"source_hash": source_hash, "store": store_path(source_hash)}
            self._videos.append(BuildVideo(**kept, instances=instances))
        samples = sum(len(each.first_frames) for each in instances)
        lost = sum(len(first_frames(a, b, self._sampling)) for a, b, _ in video.instances) - samples
        status: Status = "identical" if identical else "shifted"
        status = "re-encoded" if not identical and frames == expected else status
        detail = f"Samples outside what is left of it: {lost}." if lost else ""
        return Finding(
            video.name, status, detail, self._sampling.frame_ms(frames - expected), samples
        )

    def _downloaded(self, video: ReleaseVideo) -> Path | None:
        link = parse_link(video.link)
        if link.kind != "video":
            raise ClipjuryError("Its link is not to one video.")
        path = self._out / "downloads" / f"{link.name}.mp4"
        if path.exists() or not self._may_download:
            return path if path.exists() else None
        if self._outage:
            raise ClipjuryError("Not tried, since an earlier download could not be made.")
        path.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._out) as folder:
            return youtube.download(link.name, Path(folder), "", _unwatched).path.replace(path)

    def _store(self, source: Path, duration_ms: int | None) -> Path:
        target, sampling = self._out / store_path(self._sha256(source)), self._sampling
        if not target.exists():
            info = probe(source)
            with TemporaryDirectory(dir=self._out) as name:
                folder = Path(name)
                duration_ms = (
                    duration_ms or make_playable(source, info, folder, _unwatched).duration_ms
                )
                shape = sampling.fps, sampling.size
                made = make_frames(source, info, duration_ms, folder, *shape, False, _unwatched)
                made.store.replace(target)
        return target

    def _instances(self, video: ReleaseVideo, frames: int, length: int) -> list[BuildInstance]:
        """Moved by so many frames, less the samples that fall outside a store of this length."""
        last, by_ms = length - self._sampling.sample_frames, self._sampling.frame_ms(frames)
        instances = []
        for start_ms, end_ms, class_index in video.instances:
            moved = (first + frames for first in first_frames(start_ms, end_ms, self._sampling))
            if starts := [first for first in moved if 0 <= first <= last]:
                instance = BuildInstance(
                    start_ms=max(0, start_ms + by_ms),
                    end_ms=min(end_ms + by_ms, self._sampling.frame_ms(length)),
                    class_index=class_index,
                    first_frames=starts,
                )
                instances.append(instance)
        return instances


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unwatched(fraction: float) -> None:
    """Progress is counted in whole videos."""
