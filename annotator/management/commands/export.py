from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import DataCommand
from annotator.pipelines.exports import FORMATS
from annotator.queries import projects


class Command(DataCommand):
    help = "Export a project's labels."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("format", choices=FORMATS)
        parser.add_argument("--out", type=Path, help="standard output if left out")

    def handle(self, *, out: Path | None, **options: Any) -> None:
        export = FORMATS[options["format"]].make(None, projects.named(options["project"]))
        if out:
            with out.open("w", encoding="utf-8", newline="") as file:
                file.writelines(export.lines)
        else:
            self.write_lines(export.lines)
        for note in export.notes:
            self.say(note)
