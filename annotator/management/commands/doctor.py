from itertools import chain
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import FileCommand
from annotator.pipelines import doctor
from clipjury.errors import ClipjuryError
from clipjury.media.youtube_links import parse_link

# The first video on YouTube: 19 seconds, and unlikely to go away.
USUAL_VIDEO = "jNQXAC9IVRw"


class Command(FileCommand):
    help = "Check the data folder, database, broker, storage, FFmpeg, torch and workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--train",
            action="store_true",
            help="also download each model's weights, and run one training step",
        )
        parser.add_argument(
            "--youtube", nargs="?", const=USUAL_VIDEO, metavar="LINK", help="also download a video"
        )

    def handle(self, *, train: bool, youtube: str | None, **options: Any) -> None:
        links = [parse_link(youtube)] if youtube else []
        if any(link.kind != "video" for link in links):
            raise ClipjuryError("--youtube takes a link to one video, or nothing.")
        if train:
            self.say("This takes some minutes, and downloads any weights that are not here yet.")
        failures = 0
        for subject, ok, text in chain(
            doctor.examine(),
            doctor.examine_training() if train else (),
            (doctor.examine_youtube(link.name) for link in links),
        ):
            failures += not ok
            self.stdout.write(f"{'ok' if ok else 'FAILED':<7}{subject}: {text}")
            self.stdout.flush()
        if failures:
            raise ClipjuryError(f"{failures} of the checks failed.")
