"""What clipjury's commands have in common. Importing this needs no settings."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from clipjury.errors import ClipjuryError
from clipjury.formats.options import ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.sheet import Sheet
from clipjury.formats.times import parse_fps


class FileCommand(BaseCommand):
    """A command that needs no data folder."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color", "--skip-checks"),
    }

    def say(self, text: object) -> None:
        """For everything that is not the result."""
        self.stderr.write(str(text), style_func=str)

    def open_labels(self, required: Sequence[str], options: dict[str, Any]) -> Sheet:
        """The file that `add_label_file` asked for. What is left out of it is said."""
        sheet = open_labels(options["file"], required, read_options(options))
        for note in sheet.notes:
            self.say(note)
        return sheet

    def write_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(line, ending="")


class DataCommand(FileCommand):
    """A command on the data folder, which is made and migrated on first use."""

    def execute(self, *args: Any, **options: Any) -> Any:
        from django.db import DatabaseError

        from annotator.pipelines.upgrade import upgrade

        try:
            upgrade()
            return super().execute(*args, **options)
        except DatabaseError as error:
            cause = " ".join(str(error).split())
            raise ClipjuryError(f"The database could not be used: {cause}") from None


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an = sign")
    return left, right


def add_class_map(parser: CommandParser) -> None:
    parser.add_argument(
        "--class", type=_pair, metavar="OLD=NEW", help="rename a class", action="append", default=[]
    )


def add_label_file(parser: CommandParser) -> None:
    parser.add_argument("file", type=Path, help="CSV, xlsx, or another tool's or dataset's labels")
    many: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument(
        "--column", type=_pair, metavar="OURS=THEIRS", help="such as video=ID", **many
    )
    add_class_map(parser)
    parser.add_argument("--ignore", metavar="CLASS", help="leave out this class's rows", **many)
    parser.add_argument(
        "--prefer", metavar="CLASS", help="this class wins where it overlaps another", **many
    )
    parser.add_argument(
        "--labeller", type=_pair, metavar="OLD=NEW", help="rename one; OLD= leaves one out", **many
    )
    parser.add_argument("--fps", metavar="RATE", help="for a file that counts frames")
    parser.add_argument("--tier", metavar="NAME", help="read this tier of an ELAN file", **many)
    parser.add_argument("--sheet", metavar="NAME", default="", help="read this worksheet")


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        columns=dict(options["column"]),
        classes=dict(options["class"]),
        labellers=dict(options["labeller"]),
        ignore=frozenset(options["ignore"]),
        prefer=tuple(options["prefer"]),
        fps=parse_fps(options["fps"]) if options["fps"] else None,
        tiers=tuple(options["tier"]),
        sheet=options["sheet"],
    )
