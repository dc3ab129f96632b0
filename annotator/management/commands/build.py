import json
from dataclasses import fields
from typing import Any

from django.core.management.base import CommandParser

from annotator.actions import builds, jobs
from annotator.management.base import DataCommand
from annotator.management.foreground import run_one
from annotator.queries import projects
from annotator.queries.build_plan import preview
from clipjury.formats.build_summary import Settings, Summary
from clipjury.formats.sheet import csv_lines

NUMBERS = {
    "fps": "frames a second (R)",
    "sample_ms": "a sample's length (N)",
    "stride_frames": "from one sample to the next (S)",
    "max_samples": "the most samples an instance (Emax)",
    "frame_step": "a model sees every Nth frame",
    "size": "a frame's side in pixels",
    "val_percent": "the validation side's share; at first 20",
    "test_percent": "the test side's share; at first 0",
    "seed": "of the split; at first 0",
}


class Command(DataCommand):
    help = (
        "Freeze the table into samples and a split. Sampling is the project's, and the shares and "
        "seed are the last build's, unless given."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--json", action="store_true", help="print JSON in place of CSV")
        parser.add_argument("--preview", action="store_true", help="count, and build nothing")
        for name, text in NUMBERS.items():
            parser.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=text)
        parser.add_argument("--fresh-split", action="store_true", help="forget earlier sides")

    def handle(self, **options: Any) -> None:
        project = projects.named(options["project"])
        chosen = {f.name: options[f.name] for f in fields(Settings) if options[f.name] is not None}
        if options["preview"]:
            summary, made = preview(project, **chosen), {}
        else:
            with jobs.kept_from_workers():
                build = builds.start_build(project, None, **chosen)
            run_one(build.job, "Building")
            build.refresh_from_db()
            summary = build.figures
            made = {"number": build.number, "hash": build.hash, "settings": build.settings}
            self.say(f"{build} has {summary.sample_count:,} samples. Its hash is {build.hash}.")
        for warning in summary.warnings:
            self.say(warning)
        if options["json"]:
            self.stdout.write(json.dumps(made | summary.model_dump(mode="json")))
        else:
            self.write_lines(csv_lines(["side", "class", "instances", "samples"], _rows(summary)))


def _rows(summary: Summary) -> list[tuple[str, str, int, int]]:
    return [
        (side, each.name, summary.instances[side][each.name], summary.samples[side][each.name])
        for side in summary.sides
        for each in summary.classes
    ]
