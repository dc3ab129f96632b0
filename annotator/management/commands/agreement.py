import json
from collections import Counter
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import FileCommand, add_label_file, read_options
from clipjury.algorithms import agreement
from clipjury.formats.marks import COLUMNS, marks_of


class Command(FileCommand):
    help = "Measure how far the labellers in a file of marks agree. Needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        add_label_file(parser)
        parser.add_argument("--json", action="store_true", help="every figure; null is undefined")

    def handle(self, **options: Any) -> None:
        videos = marks_of(self.open_labels(COLUMNS, options), read_options(options)).values()
        counts: Counter[agreement.Key] = Counter()
        for video in videos:
            counts.update(agreement.tally(video.ballots, video.duration_ms))
        if unknown := sum(video.duration_ms is None for video in videos):
            self.say(f"Measured from 0 to the last mark on {unknown} videos with no duration.")
        figures = _figures(counts)
        if figures["fleiss_kappa"] is None:
            self.say("Agreement is undefined: it needs two ballots on a video, and two choices.")
        self.stdout.write(json.dumps(figures) if options["json"] else _summary(figures))


def _figures(counts: agreement.Counts) -> dict[str, Any]:
    return {
        "fleiss_kappa": agreement.fleiss_kappa(counts),
        "krippendorff_alpha": agreement.krippendorff_alpha(counts),
        "iou": agreement.class_iou(counts),
        "cohen_kappa": [
            {"labellers": pair, "kappa": kappa}
            for pair, kappa in agreement.cohen_kappas(counts).items()
        ],
        "confusions": [
            {"choices": choices, "share": share} for *choices, share in agreement.confusions(counts)
        ],
        "labellers": {
            name: {key: value for key, value in quality._asdict().items() if key != "gold"}
            for name, quality in agreement.labeller_quality(counts).items()
        },
    }


def _summary(figures: dict[str, Any]) -> str:
    rows = [
        ("Fleiss' kappa", figures["fleiss_kappa"]),
        ("Krippendorff's alpha", figures["krippendorff_alpha"]),
        *((f"IoU of {name}", iou) for name, iou in figures["iou"].items()),
        *(
            (f"Cohen's kappa of {' and '.join(pair['labellers'])}", pair["kappa"])
            for pair in figures["cohen_kappa"]
        ),
    ]
    width = max(len(title) for title, _ in rows)
    return "\n".join(
        f"{title:<{width}}  {'undefined' if value is None else f'{value:.4f}'}"
        for title, value in rows
    )
