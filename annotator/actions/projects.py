from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotator.actions import audit
from annotator.actions.classes import add_class
from annotator.actions.revote import changing, lock_project
from annotator.models import Project
from annotator.models.projects import MAX_LABELLERS
from annotator.names import checked_name
from annotator.presets import CROWD_CLASSES, CROWD_GUIDELINE
from clipjury.errors import ClipjuryError

NO_BEARING_ON_VOTES = {"name", "size", "frame_step"}


def create_project(name: str, class_names: Sequence[str] = (), labellers: int = 4) -> Project:
    """With no classes named, the project gets the paper's four and their guidelines."""
    project = Project(name=name, labellers=labellers)
    with transaction.atomic():
        _check(project)
        project.save()
        audit.record("Made the project", project)
        texts = {}
        for class_name in class_names:
            add_class(project, class_name)
        if not class_names:
            for preset in CROWD_CLASSES:
                added = add_class(project, preset.name, preset.title, preset.background)
                texts[str(added.pk)] = preset.guideline
        text = "" if class_names else CROWD_GUIDELINE
        project.guidelines.create(version=project.guideline_version, text=text, classes=texts)
    return project


@transaction.atomic
def update_settings(project: Project, settings: dict[str, Any]) -> None:
    """Change the name, or the rules of the vote and of samples, and re-vote what they touch."""
    lock_project(project)
    revoted = settings.keys() - NO_BEARING_ON_VOTES
    touched = project.videos.all() if revoted else project.videos.none()
    with changing(project, touched):
        for name, value in settings.items():
            setattr(project, name, value)
        _check(project)
        project.save(update_fields=list(settings))
        for name, value in settings.items():
            audit.record(f"Set {name} to {value}", project)


def _check(project: Project) -> None:
    project.name = checked_name(project.name, "A project's name", Project, "name")
    if Project.objects.filter(name__iexact=project.name).exclude(pk=project.pk).exists():
        raise ClipjuryError(f"There is already a project called {project.name!r}.")
    if not 1 <= project.labellers <= MAX_LABELLERS:
        raise ClipjuryError(
            f"A video can have 1 to {MAX_LABELLERS} labellers, not {project.labellers}."
        )
    _ = project.sampling  # refuses settings that give no whole sample
