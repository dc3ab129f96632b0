from typing import NamedTuple

from django.db.models import QuerySet

from annotator import access
from annotator.models import Example, Guideline, Project, User, Video


class Change(NamedTuple):
    class_id: int | None  # None is the general text
    before: str
    after: str


def current(project: Project) -> Guideline:
    return project.guidelines.get(version=project.guideline_version)


def versions(project: Project) -> QuerySet[Guideline]:
    return project.guidelines.select_related("author").order_by("-version")


def changes(old: Guideline, new: Guideline) -> list[Change]:
    texts = [Change(None, old.text, new.text)]
    texts += [Change(int(key), old.classes.get(key, ""), text) for key, text in new.classes.items()]
    return [change for change in texts if change.before != change.after]


def unread_changes(labeller: User, project: Project) -> list[Change]:
    member = access.membership(labeller, project)
    if not member or member.guideline_read >= project.guideline_version:
        return []
    return changes(project.guidelines.get(version=member.guideline_read), current(project))


def examples(project: Project) -> QuerySet[Example]:
    """An example gives away part of a vote, so it is hidden while its video is open again."""
    shown = Example.objects.filter(label_class__project=project, video__stage=Video.Stage.VOTED)
    return shown.select_related("video", "label_class")
