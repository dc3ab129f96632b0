"""Finding runs, and what they made of particular videos."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from annotator import access
from annotator.models import Classification, Job, LabelClass, Prediction, Project, Run, User, Video
from annotator.queries import builds, projects
from clipjury.errors import ClipjuryError
from clipjury.formats.run import QUICK_SETTINGS, RunConfig

NOTICES = 3
UNKNOWN_CLASS_COLOUR = "#8a909c"


def listed(project: Project) -> QuerySet[Run]:
    runs = project.runs.select_related("job", "build", "author", "trained")
    heavy = ("losses", "scores", "job__log", "trained__losses", "trained__scores")
    return runs.defer(*heavy)


def trained(project: Project) -> QuerySet[Run]:
    """Those with weights of their own, newest first."""
    return project.runs.exclude(weights_key="")


def with_weights(project: Project, number: int | None) -> Run:
    """The run of that number, or the latest that has finished."""
    if number is None:
        run = trained(project).first()
        if run is None:
            raise ClipjuryError(f"{project} has no finished run. Make one with `clipjury train`.")
        return run
    return weights_owner(numbered(project, number))


def numbered(project: Project, number: int) -> Run:
    run = project.runs.filter(number=number).first()
    if run is None:
        raise ClipjuryError(f"{project} has no run {number}. Its Runs page lists their numbers.")
    return run


def weights_owner(run: Run) -> Run:
    owner = run.trained or run
    if not owner.weights_key:
        raise ClipjuryError(f"{owner} has not finished, so it has no weights yet.")
    return owner


def settings(run: Run) -> dict[str, Any]:
    """Only those that its model reads, in words."""
    config = RunConfig.model_validate(run.config)
    return {
        name.replace("_", " "): ("on" if value else "off") if isinstance(value, bool) else value
        for name, value in config
        if applies(name, config.model)
    }


def differing_settings(runs: Sequence[Run]) -> dict[str, list[Any]]:
    """The model, and each setting on which the runs that read it differ."""
    each = [settings(run) for run in runs]
    return {
        name: [read.get(name) for read in each]
        for name in dict.fromkeys(name for read in each for name in read)
        if name == "model" or len({read[name] for read in each if name in read}) > 1
    }


def applies(setting: str, model: str) -> bool:
    return model != "quick" or setting in QUICK_SETTINGS


def class_ids(run: Run) -> list[int]:
    """Today's ID for each class of the run's build, through any renaming or merging."""
    current = projects.current_class_ids(run.project)
    return [current[each.id] for each in run.build.figures.classes]


def scores_on(run: Run, video: Video) -> Classification | None:
    sha256 = video.media.sha256 if video.media else ""
    return run.classifications.filter(video=video, sha256=sha256).select_related("job").first()


def trained_on(run: Run, video: Video) -> bool:
    """On this video, or on another of its group."""
    names = set(run.build.sources.filter(video__group=video.group).values_list("name", flat=True))
    return bool(names) and any(
        each.side == "train" and each.name in names for each in builds.manifest(run.build).videos
    )


def classes(run: Run) -> list[LabelClass]:
    """In today's colours. One that has since been renamed or merged is grey."""
    current = {each.name: each for each in projects.classes(run.project)}
    return [
        current.get(name) or LabelClass(name=name, colour=UNKNOWN_CLASS_COLOUR)
        for name in run.classes
    ]


def predictions(
    viewer: User,
    run: Run,
    unit: str,
    actual: int | None = None,
    predicted: int | None = None,
    wrong: bool = False,
) -> tuple[QuerySet[Prediction], int]:
    """A cell, row or column of a confusion matrix, surest first, and how many are withheld."""
    chosen = {"unit": unit, "actual": actual, "predicted": predicted}
    rows = run.predictions.filter(**{k: v for k, v in chosen.items() if v is not None})
    rows = rows.exclude(video__side="test")  # a later split may have moved it there
    if wrong:
        rows = rows.exclude(actual=F("predicted"))
    hidden = access.withheld(viewer, run.project)
    shown = rows.exclude(video__in=hidden).select_related("video").order_by("-confidence", "id")
    source = run.build.sources.filter(video=OuterRef("video")).values("name")
    return shown.annotate(name_in_build=Subquery(source)), rows.filter(video__in=hidden).count()


def untold(user: User) -> QuerySet[Run]:
    """This person's runs that have ended since they last looked at them."""
    ended = access.runs(user).filter(author=user, job__state__in=[Job.State.DONE, Job.State.FAILED])
    fields = ("number", "instance_accuracy", "result_key", "project__name")
    unseen = ended.exclude(told_attempt=F("job__attempt")).order_by("-id")
    return unseen.select_related("project").only(*fields)[:NOTICES]
