from collections.abc import Generator, Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator import storage
from annotator.management.base import DataCommand
from annotator.management.foreground import progress_bar
from annotator.pipelines import trainer
from annotator.queries import projects, runs
from clipjury.errors import ClipjuryError
from clipjury.formats.windows import read_window, segment_lines


class Command(DataCommand):
    help = "Score each window of new videos with a trained run, as JSON Lines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--run", type=int, metavar="N", help="the latest if left out")
        parser.add_argument(
            "--segments", action="store_true", help="smooth windows into stretches of one class"
        )

    def handle(self, *, files: list[Path], run: int | None, segments: bool, **options: Any) -> None:
        chosen = runs.with_weights(projects.named(options["project"]), run)
        weights, said = storage.local_path(chosen.weights_key), set()
        failures: list[ClipjuryError] = []

        def pass_on(line: str) -> None:
            said.add(line.strip())
            self.say(line)

        def until_failure() -> Generator[str, None, None]:
            """One bad file fails the trainer at its end, which must not cost the last segment."""
            try:
                yield from trainer.lines("classify", "--", weights, *files, log=pass_on)
            except ClipjuryError as error:
                failures.append(error)

        with (
            closing(until_failure()) as output,
            closing(self._counted(output, len(files))) as lines,
        ):
            for line in segment_lines(lines) if segments else lines:
                self.stdout.write(line)
                self.stdout.flush()
        for failure in failures:
            raise SystemExit(1) if str(failure) in said else failure

    def _counted(self, lines: Iterator[str], file_count: int) -> Generator[str, None, None]:
        """On a terminal the results themselves show the progress."""
        bar, begun = progress_bar(), 0
        task = bar.add_task("Classifying", total=file_count)
        with nullcontext() if self.stdout.isatty() else bar:
            for line in lines:
                _, window = read_window(line)
                begun += window.start_ms == 0
                text = f"File {begun} of {file_count}, at {window.end_ms // 1000} s"
                bar.update(task, completed=begun - 1, description=text)
                yield line
