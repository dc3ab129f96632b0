from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.actions import jobs
from annotator.management.base import DataCommand
from annotator.management.foreground import progress_bar, run_jobs
from annotator.models import Job
from annotator.pipelines.ingest import ingest
from annotator.queries import projects
from clipjury.errors import ClipjuryError
from clipjury.formats.index import read_index
from clipjury.media.recipe import VIDEO_SUFFIXES


class Command(DataCommand):
    help = "Add videos from files and folders. One bad source stops no other."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("sources", nargs="+", metavar="source")
        parser.add_argument("--index", type=Path, help="a CSV with the columns video and group")

    def handle(self, *, sources: list[str], index: Path | None, **options: Any) -> None:
        project = projects.named(options["project"])
        groups = read_index(index) if index else {}
        self.failures = 0
        files = [file for source in sources for file in self._files(Path(source))]
        preparing: dict[int, Path] = {}
        new = 0
        with jobs.kept_from_workers(), progress_bar() as bar:
            for file in bar.track(files, description="Copying"):
                try:
                    group = groups.get(file.stem) or groups.get(file.name, "")
                    video, is_new = ingest(project, file, file.stem, group)
                except (ClipjuryError, OSError) as error:
                    self._fail(file, error)
                else:
                    new += is_new
                    preparing[video.job_id or 0] = file
        for job in run_jobs(list(preparing), "Preparing"):
            if job.state != Job.State.DONE:
                self._fail(preparing[job.pk], job.error or "It was cancelled.")
        self.say(f"Added {new} videos; {len(preparing) - new} were here already.")
        if self.failures:
            raise ClipjuryError(f"{self.failures} of the sources could not be added.")

    def _files(self, source: Path) -> Iterator[Path]:
        if source.is_dir():
            found = sorted(
                path
                for path in source.rglob("*")
                if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
            )
            if not found:
                self._fail(source, "The folder holds no video files.")
            yield from found
        elif source.is_file():
            yield source
        else:
            self._fail(source, "There is no such file or folder.")

    def _fail(self, source: Path, error: object) -> None:
        self.failures += 1
        self.say(f"{source}: {error}")
