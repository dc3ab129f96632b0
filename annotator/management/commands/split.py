from collections import defaultdict
from typing import Any

from django.core.management.base import CommandParser

from annotator.management.base import FileCommand, add_label_file, read_options
from clipjury.algorithms.split import split
from clipjury.algorithms.windows import Sampling, sample_count
from clipjury.errors import ClipjuryError
from clipjury.formats.sheet import Sheet
from clipjury.formats.spans import FIELDS
from clipjury.formats.table import table_lines, table_of, video_groups


def _has_rival_ballots(sheet: Sheet) -> bool:
    """A table may well say who made each video's rows."""
    if "labeller" not in sheet.fields:
        return False
    video_at, labeller_at = sheet.position("video"), sheet.fields["labeller"][0]
    ballots = {(row.cells[video_at], row.cells[labeller_at]) for row in sheet.rows}
    return len(ballots) > len({video for video, _ in ballots})


class Command(FileCommand):
    help = "Give each row of a table its samples and side, 80/20 by group. Needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        add_label_file(parser)
        parser.add_argument("--seed", type=int, default=0, help="picks among equal splits (0)")

    def handle(self, *, seed: int, **options: Any) -> None:
        if seed < 0:
            raise ClipjuryError("--seed cannot be negative.")
        sheet = self.open_labels(FIELDS, options)
        if _has_rival_ballots(sheet):
            raise ClipjuryError(
                f"{sheet.name} holds marks. Run `clipjury vote` on it first, or read it as a table "
                "(--column labeller=)."
            )
        rows = table_of(sheet, read_options(options)).rows
        group_of = {row.video: row.video for row in rows} | video_groups(rows)
        sampling = Sampling()
        samples = [sample_count(row.end_ms - row.start_ms, sampling) for row in rows]
        groups: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for row, count in zip(rows, samples, strict=True):
            sizes = groups[group_of[row.video]]
            had_samples, had_instances = sizes.get(row.label, (0, 0))
            sizes[row.label] = had_samples + count, had_instances + bool(count)
        sides = split(groups, seed=seed)
        kept = [name for name in (rows[0].extra if rows else ()) if name not in ("samples", "side")]
        cells = (
            (*row[:4], *(row.extra[name] for name in kept), count, sides[group_of[row.video]])
            for row, count in zip(rows, samples, strict=True)
        )
        self.write_lines(table_lines(cells, [*kept, "samples", "side"]))
