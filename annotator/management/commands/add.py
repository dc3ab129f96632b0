import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize

from annotator.actions import folder_labels, jobs, youtube
from annotator.management.base import DataCommand, add_class_map
from annotator.management.foreground import progress_bar, run_jobs
from annotator.models import Job
from annotator.pipelines.ingest import ingest
from annotator.queries import projects
from annotator.queries.records import batches
from annotator.queries.youtube import listed_by
from clipjury.errors import ClipjuryError
from clipjury.formats.index import read_index
from clipjury.media.recipe import VIDEO_SUFFIXES
from clipjury.media.youtube_links import MAX_TEXT_BYTES, Link, is_video_id, parse_link, read_links


class Command(DataCommand):
    help = "Add videos from files, folders and YouTube. One bad source stops no other."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "sources",
            nargs="+",
            metavar="source",
            help="a file, a folder, a YouTube link or ID, or a .txt file of links",
        )
        parser.add_argument("--index", type=Path, help="a CSV with the columns video and group")
        parser.add_argument(
            "--folder-classes",
            choices=folder_labels.USES,
            help="take each file's class from its folder, as a reference or as its final label",
        )
        add_class_map(parser)

    def handle(self, *, sources: list[str], index: Path | None, **options: Any) -> None:
        self.project = projects.named(options["project"])
        self.index = index
        self.groups = read_index(index) if index else {}
        self.use = options["folder_classes"]
        self.renamed = {old.casefold(): new for old, new in options["class"]}
        if self.renamed and not self.use:
            raise ClipjuryError("--class renames folders for --folder-classes. Give that too.")
        self.bare_ids = {each for each in sources if is_video_id(each) and not Path(each).exists()}
        self.failures = self.known = self.unlisted = 0
        self.sources: dict[int, object] = {}  # by the job that brings each in
        self.old_jobs: set[int] = set()

        found = [each for source in sources for each in self._find(source)]
        with jobs.kept_from_workers():
            files = [each for each in found if not isinstance(each, Link)]
            with progress_bar() as bar:
                for root, file in bar.track(files, description="Copying"):
                    self._add_file(root, file)
            self._add_links(list(dict.fromkeys(e for e in found if isinstance(e, Link))))
        added = len(set(self._wait(self.sources, "Preparing")) - self.old_jobs)
        known = f"; {self.known} {pluralize(self.known, 'was,were')} here already"
        self.say(f"Added {added} video{pluralize(added)}{known if self.known else ''}.")
        if self.unlisted:
            self.say(f"{index} has no group for {self.unlisted} of the files.")
        if self.failures:
            raise ClipjuryError(f"{self.failures} of the sources could not be added.")

    def _find(self, source: str) -> Iterator[Link | tuple[Path, Path]]:
        """Links, and files with the folder in which each was found."""
        path = Path(source)
        try:
            if path.is_dir():
                yield from ((path, file) for file in _video_files(path))
            elif path.is_file() and path.suffix.lower() == ".txt":
                with path.open("rb") as file:
                    links, problems = read_links(file.read(MAX_TEXT_BYTES + 1))
                for problem in problems:
                    self._fail(source, problem)
                yield from links
            elif path.is_file():
                yield path.parent, path
            else:
                yield _link(source)
        except (ClipjuryError, OSError) as error:
            self._fail(source, error)

    def _add_file(self, root: Path, file: Path) -> None:
        inside = file.relative_to(root)
        group = self._group_of(file, inside)
        folders = [root.resolve().name, *inside.parent.parts]
        folders = [self.renamed.get(folder.casefold(), folder) for folder in folders]
        try:
            label = folder_labels.plan(None, self.project, folders, self.use) if self.use else None
            video, new = ingest(self.project, file, group=group, label=label)
        except (ClipjuryError, OSError) as error:
            self._fail(file, error)
            return
        assert video.job_id
        if not new:
            self.known += 1
            if video.job_id not in self.sources:
                self.old_jobs.add(video.job_id)
        elif video.name != file.stem.strip():
            self.say(f"{file}: Another file has the ID {file.stem}, so this one is {video}.")
        self.sources[video.job_id] = file

    def _group_of(self, file: Path, inside: Path) -> str:
        """By its path from the index or from the folder that was named, or else by its name."""
        if not self.index:
            return ""
        for path in (Path(os.path.relpath(file, self.index.parent)), inside, Path(file.name)):
            for spelling in (path.as_posix(), path.with_suffix("").as_posix()):
                if spelling in self.groups:
                    return self.groups[spelling]
        self.unlisted += 1
        return ""

    def _add_links(self, links: list[Link]) -> None:
        lists = [link for link in links if link.kind != "video"]
        listing = zip(youtube.add_links(self.project, lists).listing_ids, lists, strict=True)
        self._wait({job_id: link.url for job_id, link in listing}, "Listing")
        ids = [link.name for link in links if link.kind == "video"]
        ids = list(dict.fromkeys(ids + listed_by(self.project, lists)))
        job_ids = youtube.add_youtube(self.project, ids, groups=self.groups).job_ids
        self.known += len(ids) - len(job_ids)
        for batch in batches(job_ids):
            self.sources.update(
                self.project.videos.filter(job__in=batch).values_list("job", "name")
            )

    def _wait(self, sources: dict[int, object], title: str) -> list[int]:
        """Gives the jobs that succeeded. One that a later job replaced is no failure."""
        ended = run_jobs(list(sources), title)
        for job in ended:
            if job.error or (job.state == Job.State.CANCELLED and job.videos.exists()):
                self._fail(sources[job.pk], job.error or "It was cancelled.")
        return [job.pk for job in ended if job.state == Job.State.DONE]

    def _fail(self, source: object, error: object) -> None:
        self.failures += 1
        if source in self.bare_ids:
            error = f"There is no such file or folder, so it was taken for a YouTube ID. {error}"
        self.say(f"{source}: {error}")


def _video_files(folder: Path) -> list[Path]:
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in VIDEO_SUFFIXES and path.name[0] != "." and not path.is_dir()
    )
    if not found:
        raise ClipjuryError("The folder holds no video files.")
    return found


def _link(source: str) -> Link:
    try:
        return parse_link(source)
    except ClipjuryError:
        raise ClipjuryError("This is no file, no folder and no YouTube link.") from None
