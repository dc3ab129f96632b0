from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import filesizeformat

from annotator.management.base import DataCommand
from annotator.management.foreground import progress_bar
from annotator.pipelines.backup import back_up
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Write the database and every stored file to one file. The server can go on serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the zip to write, or to replace")

    def handle(self, *, file: Path, **options: Any) -> None:
        if file.is_dir() or not file.parent.is_dir():
            raise ClipjuryError(f"Cannot write {file}. Name a file in a folder that exists.")
        with progress_bar() as bar:
            back_up(file, bar.track)
        self.say(f"Wrote {file} ({filesizeformat(file.stat().st_size)}).")
