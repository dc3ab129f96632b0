"""One class for a whole video, as a folder-per-class dataset gives it."""

from collections.abc import Sequence
from typing import Any

from annotator.actions.imports import import_labels
from annotator.models import LabelClass, Project, User, Video
from annotator.queries.projects import classes
from clipjury.errors import ClipjuryError
from clipjury.formats.table import Table, TableRow

USES = ("reference", "final")


def plan(author: User | None, project: Project, folders: Sequence[str], use: str) -> dict[str, Any]:
    """The arguments of `apply`, for the innermost folder that has a class's name or title."""
    ours = classes(project)
    by_name = {each.title.casefold(): each for each in ours if each.title}
    by_name |= {each.name.casefold(): each for each in ours}
    for folder in reversed(folders):
        if found := by_name.get(folder.strip().casefold()):
            return {"class_id": found.pk, "use": use, "author_id": author and author.pk}
    raise ClipjuryError(
        f"{project} has no class called {' or '.join(map(repr, folders))}. Its classes are "
        f"{', '.join(each.name for each in ours)}. Add the class, or map it (--class OLD=NEW)."
    )


def apply(video: Video, class_id: int, use: str, author_id: int | None) -> None:
    """Called once the video's length has been measured."""
    assert video.duration_ms is not None
    label_class = LabelClass.objects.get(pk=class_id)
    while label_class.merged_into:
        label_class = label_class.merged_into
    row = TableRow(video.name, 0, video.duration_ms, label_class.name, 1, {})
    author = User.objects.filter(pk=author_id or 0).first()
    import_labels(author, video.project, Table([row]), reference=use == "reference")
