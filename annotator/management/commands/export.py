import os
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import DataCommand
from annotator.pipelines.build_exports import of_numbered_build
from annotator.pipelines.exports import FORMATS
from annotator.queries import projects
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Export a project's labels."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("format", choices=FORMATS)
        parser.add_argument("--out", type=Path, help="standard output if left out")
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
            _save(export.pieces, out)
        else:
            sys.stdout.buffer.writelines(export.pieces)
        for note in export.notes:
            self.say(note)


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
