from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import FileCommand, add_label_file, read_options
from clipjury.algorithms.vote import Rules, vote
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import COLUMNS, marks_of
from clipjury.formats.sheet import csv_lines
from clipjury.formats.table import table_lines
from clipjury.formats.times import parse_ms, seconds_text


class Command(FileCommand):
    help = "Vote on a file of marks, and write the table. Needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        add_label_file(parser)
        parser.add_argument("--disputes", action="store_true", help="write the queued disputes")
        parser.add_argument("--unanimous", action="store_true", help="a majority is not enough")
        parser.add_argument(
            "--split-slivers", action="store_true", help="share them at their middle"
        )
        parser.add_argument(
            "--sample",
            default="2",
            metavar="SECONDS",
            help="a sample's length: shorter ties at an instance's edge are slivers (2)",
        )

    def handle(self, *, disputes: bool, sample: str, **options: Any) -> None:
        if not (sample_ms := parse_ms(sample)):
            raise ClipjuryError("--sample must be longer than 0 seconds.")
        rules = Rules(sample_ms, options["unanimous"], options["split_slivers"])
        outcomes = {
            name: vote(list(video.ballots.values()), rules, video.duration_ms)
            for name, video in marks_of(
                self.open_labels(COLUMNS, options), read_options(options)
            ).items()
        }
        queued = [
            (name, seconds_text(dispute.start_ms), seconds_text(dispute.end_ms))
            for name, outcome in outcomes.items()
            for dispute in outcome.disputes
        ]
        if disputes:
            self.write_lines(csv_lines(["video", "start", "end"], queued))
            return
        self.write_lines(
            table_lines((name, *row[:3]) for name, o in outcomes.items() for row in o.instances)
        )
        if queued:
            self.say(f"Disputed, and so not in the table: {len(queued)}. --disputes lists them.")
