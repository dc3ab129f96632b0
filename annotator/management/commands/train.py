import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotator.actions import jobs, runs
from annotator.management.base import DataCommand
from annotator.management.foreground import run_one
from annotator.models import Project, Run
from annotator.pipelines import train_inputs
from annotator.queries import projects, run_scores
from annotator.queries.runs import numbered
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RunConfig


class Command(DataCommand):
    help = "Train a model on the project's latest build, and score it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--json", action="store_true", help="print the scores as JSON")
        instead = parser.add_mutually_exclusive_group().add_argument
        instead("--resume", type=int, metavar="RUN", help="go on with a run that was stopped")
        instead("--validate", type=int, metavar="RUN", help="score a run on the latest build")
        instead("--bring-back", type=Path, metavar="DIR", help="add a run trained elsewhere")
        RunConfig.add_flags(parser)

    def handle(self, **options: Any) -> None:
        with jobs.kept_from_workers():
            run = _start(projects.named(options["project"]), options)
        try:
            run_one(run.job, f"{run}: {run.config['model']} on {run.build}")
        except KeyboardInterrupt:
            self.say(f"{run} is stopped. `--resume {run.number}` goes on from its checkpoint.")
            raise
        run.refresh_from_db()
        if options["json"]:
            self.stdout.write(json.dumps(run_scores.headline(run)))
        else:
            self._describe(run)
        if run.left_out:
            self.say(f"Left out, as the run had trained on their groups: {run.left_out} videos.")
        if not run.scores.get("val"):
            self.say(f"{run.build} has no validation side to score. Label videos of more groups.")
        elif run.best_epoch:
            self.say(f"Epoch {run.best_epoch} was chosen on the same videos, which flatters it.")

    def _describe(self, run: Run) -> None:
        self.stdout.write(f"{run}: {run.config['model']} on {run.build}, on {run.device}")
        for unit, scores in run_scores.scores(run, "val").items():
            interval = scores.interval and "95 % interval {:.1%} to {:.1%}; ".format(
                *scores.interval
            )
            self.stdout.write(
                f"{unit} accuracy {scores.accuracy:.1%} of {scores.count} "
                f"({interval or ''}baseline {scores.baseline:.1%})"
            )


def _start(project: Project, options: dict[str, Any]) -> Run:
    settings = {name: options[name] for name in RunConfig.model_fields if name in options}
    instead = [name for name in ("resume", "validate", "bring_back") if options[name] is not None]
    if instead and settings:
        raise ClipjuryError("That run has its settings already, so leave these out.")
    if instead == ["bring_back"]:
        return train_inputs.bring_back(project, None, options["bring_back"])
    if instead == ["validate"]:
        return runs.start_validation(numbered(project, options["validate"]), None)
    if instead == ["resume"]:
        run = numbered(project, options["resume"])
        if run.finished:
            raise ClipjuryError(f"{run} has finished. Leave out --resume to train a new one.")
        if not run.job.active:
            jobs.retry(run.job)
        return run

    if settings.get("weights", "none") in runs.BUILT_IN_WEIGHTS:
        return runs.start_run(project, None, train_inputs.checked_config(settings))
    path = Path(settings["weights"]).resolve(strict=True)
    config = train_inputs.checked_config(settings | {"weights": path.name})
    if path.is_dir():
        return runs.start_run(project, None, config, start_folder=str(path))
    return train_inputs.start_from_file(project, None, config, None, path)
