"""Before a run: which model to suggest and how long it will take. After many: the trend."""

from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import Build, Job, Project, Run
from annotator.queries import jobs
from clipjury.algorithms.windows import Sampling
from clipjury.formats.progress import TRAINING_PASSES
from clipjury.formats.run import RunConfig

# Rough forward passes a second, on two cores and on a GPU, for a site that has no run yet.
DEFAULT_SPEEDS = {
    "quick": (2.0, 100.0),
    "r3d_18": (0.5, 300.0),
    "r2plus1d_18": (0.25, 150.0),
    "swin3d_t": (0.7, 200.0),
}
EARLIER_RUNS = 5
PAPER_PIXELS = Sampling().frames_seen * Sampling.size**2


def gpus() -> list[str]:
    """Of the train workers that are online."""
    online = jobs.workers().filter(queue=Job.Queue.TRAIN)
    return [name for names in online.values_list("gpus", flat=True) for name in names]


def ahead_of(job: Job) -> tuple[Job | None, int]:
    """For a job that waits for a train worker: the one in its way, and how many wait before it."""
    if job.state != Job.State.QUEUED or job.queue != Job.Queue.TRAIN:
        return None, 0
    others = Job.objects.filter(queue=job.queue).defer("log").order_by("id")
    busy = others.filter(state=Job.State.RUNNING, worker__in=jobs.workers().values("name"))
    return busy.first(), others.filter(state=Job.State.QUEUED, pk__lt=job.pk).count()


def suggested_model() -> str:
    return "swin3d_t" if gpus() else "quick"


class Estimate(NamedTuple):
    seconds: float
    earlier_runs: int  # 0 where it rests on `DEFAULT_SPEEDS`


def estimate(build: Build, config: RunConfig) -> Estimate:
    """From the slowest earlier run of this model and frame size, on the kind of device online.

    The slowest, since a quick run that found its features cached says nothing about new ones.
    """
    names = gpus()
    alike = Run.objects.filter(
        origin=Run.Origin.TRAINED, config__model=config.model, seconds__gt=0
    ).order_by("-id")
    alike = alike.filter(build__settings__size=build.chosen.size)
    on_cpu = {"device__endswith": "CPU"}
    alike = alike.exclude(**on_cpu) if names else alike.filter(**on_cpu)
    alike = alike.select_related("build").only("config", "seconds", "build")
    speeds = [
        _passes(run.build, RunConfig.model_validate(run.config)) / (run.seconds or 1)
        for run in (alike.order_by("-seconds") if config.model == "quick" else alike)[:EARLIER_RUNS]
    ]
    speed = min(speeds, default=DEFAULT_SPEEDS[config.model][bool(names)])
    return Estimate(_passes(build, config) / speed, len(speeds))


def _passes(build: Build, config: RunConfig) -> float:
    """A run's work, in forward passes of a sample of the paper's size."""
    counts = {side: sum(each.values()) for side, each in build.figures.samples.items()}
    if config.model == "quick":
        return sum(counts.values())
    training = counts.pop("train") * (1 if config.freeze_backbone else TRAINING_PASSES)
    passes = config.epochs * (training + counts.get("val", 0)) + sum(counts.values())
    return passes * build.chosen.frames_seen * build.chosen.size**2 / PAPER_PIXELS


@dataclass(frozen=True)
class Milestone:
    """A build, with the latest run of each model on it."""

    build: Build
    labelled_ms: int
    runs: dict[str, Run]


def history(project: Project) -> list[Milestone]:
    """Oldest first, for the builds that have a scored run."""
    scored = project.runs.filter(instance_accuracy__isnull=False, trained=None).order_by("number")
    latest: dict[int, dict[str, Run]] = {}
    for run in scored.defer("scores", "losses", "epochs"):
        latest.setdefault(run.build_id, {})[run.config["model"]] = run
    return [
        Milestone(build, sum(each.length_ms for each in build.figures.classes), latest[build.pk])
        for build in project.builds.filter(pk__in=scored.values("build")).order_by("number")
    ]
