from collections.abc import Mapping

from django.db import transaction

from annotator.actions import sightings
from annotator.actions.labelling import checked_marks
from annotator.actions.revote import lock_project
from annotator.errors import Conflict
from annotator.models import Example, Guideline, Project, User, Video
from annotator.queries import guidelines
from annotator.queries.projects import classes
from clipjury.algorithms.segments import Mark


def publish(
    lead: User, project: Project, text: str, class_texts: Mapping[str, str], based_on: int
) -> Guideline:
    """Append a version, unless nothing changed. Labellers are shown the difference."""
    with transaction.atomic():
        lock_project(project)
        old = guidelines.current(project)
        if old.version != based_on:
            raise Conflict(
                f"{old.author} published version {old.version} while you were writing. "
                "Read it, then publish again to replace it."
            )
        texts = {**old.classes, **class_texts}
        new = Guideline(
            project=project,
            version=old.version + 1,
            text=text,
            classes={str(each.pk): texts.get(str(each.pk), "") for each in classes(project)},
            author=lead,
        )
        if not guidelines.changes(old, new):
            return old
        new.save()
        project.guideline_version = new.version
        project.save(update_fields=["guideline_version"])
    return new


def add_example(video: Video, mark: Mark[int]) -> Example:
    if video.stage != Video.Stage.VOTED:
        raise Conflict("An example must come from a video that has been voted on.")
    ((start_ms, end_ms, class_id),) = checked_marks(video, [mark])
    example, _ = video.examples.get_or_create(
        start_ms=start_ms, end_ms=end_ms, label_class_id=class_id
    )
    return example


def remove_example(example: Example) -> None:
    example.delete()


def show_examples(viewer: User, project: Project) -> list[Example]:
    examples = list(guidelines.examples(project))
    sightings.record(viewer, (example.video_id for example in examples))
    return examples
