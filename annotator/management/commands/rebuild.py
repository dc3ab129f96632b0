from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.progress import track

from annotator.management.base import FileCommand
from clipjury.errors import ClipjuryError
from clipjury.formats.sheet import csv_lines
from clipjury.media.recipe import VIDEO_SUFFIXES
from clipjury.rebuild import Rebuild


class Command(FileCommand):
    help = "Make a build's folder from a release, and report on each video. Needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("release", type=Path, help="the zip file")
        parser.add_argument("footage", type=Path, nargs="*", help="files or folders that you have")
        parser.add_argument("--out", type=Path, required=True, help="the folder to make")
        parser.add_argument("--no-download", action="store_true", help="do not ask YouTube")

    def handle(self, *, release: Path, footage: list[Path], out: Path, **options: Any) -> None:
        work = Rebuild(release, sorted(_files(footage)), out, not options["no_download"])
        console = Console(stderr=True)
        shown: dict[str, Any] = {"console": console, "disable": not console.is_terminal}
        found = list(track(work.findings(), "Videos", len(work.wanted), transient=True, **shown))
        rows = (
            (f.video, f.status, f.shift_ms and f.shift_ms / 1000, f.samples, f.detail)
            for f in found
        )
        self.write_lines(csv_lines(["video", "status", "shift", "samples", "detail"], rows))
        counts = Counter(finding.status for finding in found)
        self.say(f"Videos: {', '.join(f'{n} {status}' for status, n in counts.most_common())}.")
        which = "its" if work.finish().content_hash() == work.release.hash else "another"
        self.say(
            f"{out} has {sum(finding.samples for finding in found):,} of the release's "
            f"{work.release.summary.sample_count:,} samples, and {which} hash."
        )
        if counts["failed"]:
            raise ClipjuryError("Some videos failed. Run this again to try only those.")


def _files(footage: list[Path]) -> Iterator[Path]:
    for path in footage:
        if path.is_dir():
            found = (each for each in path.rglob("*") if each.suffix.lower() in VIDEO_SUFFIXES)
            yield from filter(Path.is_file, found)
        else:
            yield path
