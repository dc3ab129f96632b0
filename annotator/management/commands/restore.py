from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import DataCommand
from annotator.management.foreground import progress_bar
from annotator.pipelines.backup import restore


class Command(DataCommand):
    help = "Fill an empty data folder, or an empty PostgreSQL and bucket, from a backup."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a zip that `clipjury backup` wrote")

    def handle(self, *, file: Path, **options: Any) -> None:
        with progress_bar() as bar:
            restore(file, bar.track)
        self.say("Restored. Passwords and API tokens work as before; everyone logs in again.")
