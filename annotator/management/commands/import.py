from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.actions.imports import import_labels
from annotator.management.base import DataCommand, add_label_file, read_options
from annotator.queries import projects
from clipjury.formats.labels import read_labels


class Command(DataCommand):
    help = "Import marks as submitted ballots, or a table as rulings. All of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        add_label_file(parser)
        parser.add_argument(
            "--close", action="store_true", help="vote on videos that have too few ballots"
        )
        parser.add_argument(
            "--reference", action="store_true", help="a table's videos still get labelled"
        )

    def handle(self, *, file: Path, close: bool, reference: bool, **options: Any) -> None:
        project = projects.named(options["project"])
        labels = read_labels(file, read_options(options))
        self.say(import_labels(None, project, labels, close, reference))
