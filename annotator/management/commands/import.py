from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import DataCommand, add_label_file, read_options
from annotator.management.foreground import progress_bar
from annotator.pipelines import imports
from annotator.queries import projects


class Command(DataCommand):
    help = "Import marks as submitted ballots, or a table as rulings. All of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        add_label_file(parser)
        for flag, meaning in {
            "--close": "vote on videos that have too few ballots",
            "--reference": "a table's videos still get labelled",
            "--no-download": "do not fetch a Kinetics list's videos",
            "--dry-run": "only say what would happen",
        }.items():
            parser.add_argument(flag, action="store_true", help=meaning)
        parser.add_argument(
            "--unknown-classes",
            choices=imports.UnknownClasses.values,
            default=imports.UnknownClasses.REFUSE,
            help="what to do with classes that the project lacks (refuse)",
        )

    def handle(self, *, file: Path, dry_run: bool, **options: Any) -> None:
        project = projects.named(options["project"])
        choices = imports.Choices(
            read_options(options),
            options["close"],
            options["reference"],
            unknown_classes=options["unknown_classes"],
            download=not options["no_download"],
        )
        with progress_bar() as bar:
            task = bar.add_task("", total=1)
            found = (imports.preview if dry_run else imports.import_file)(
                None,
                project,
                file,
                choices,
                lambda share, stage: bar.update(task, completed=share, description=stage),
            )
        report = found.accepted().report
        for note in found.notes:
            self.say(note)
        self.say(f"Dry run, so nothing was changed. {report}" if dry_run else report)
        if report.downloads and not dry_run:
            self.say("They are fetched while `clipjury serve` or a worker runs.")
