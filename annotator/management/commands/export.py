import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import DataCommand
from annotator.management.foreground import progress_bar
from annotator.pipelines.build_exports import of_numbered_build
from annotator.pipelines.exports import FORMATS
from annotator.queries import projects
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Export a project's labels, or a build's samples."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        formats = " ".join(f"[{kind}] {each.description}" for kind, each in FORMATS.items())
        parser.add_argument("format", choices=FORMATS, metavar="format", help=formats)
        parser.add_argument("--out", type=Path, help="a file or folder; else standard output")
        parser.add_argument("--build", type=int, metavar="N", help="in place of the latest")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        project, kind = projects.named(options["project"]), options["format"]
        form = FORMATS[kind]
        if out is None and not form.is_text and sys.stdout.isatty():
            raise ClipjuryError(f"This export is not text. Save it with --out {kind}{form.suffix}")
        if out and out.is_dir():
            out /= kind + form.suffix
        if options["build"] is None:
            export = form.make(None, project)
        else:
            export = of_numbered_build(project, kind, options["build"])
        if out:
            _save(_counted(export.pieces), out)
        else:
            sys.stdout.buffer.writelines(export.pieces)
        for note in export.notes:
            self.say(note)


def _counted(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Under a bar with no end, since an export's size is not known beforehand."""
    with progress_bar() as bar:
        task, size_bytes = bar.add_task("Exporting", total=None), 0
        for piece in pieces:
            size_bytes += len(piece)
            bar.update(task, description=f"Exporting: {size_bytes / 10**6:,.0f} MB")
            yield piece


def _save(pieces: Iterable[bytes], out: Path) -> None:
    """The file appears whole or not at all."""
    if out.exists() and not out.is_file():  # a pipe or a device, which must not be replaced
        with out.open("wb") as file:
            file.writelines(pieces)
        return
    target = out.resolve()
    if not os.access(target.parent, os.W_OK):
        raise ClipjuryError(f"{out} cannot be written: its folder is missing or read-only.")
    with TemporaryDirectory(dir=target.parent, prefix=".clipjury-") as folder:
        partial = Path(folder, target.name)
        with partial.open("wb") as file:
            file.writelines(pieces)
        partial.replace(target)
