from colorsys import hls_to_rgb
from typing import Any

from django.db import transaction

from annotator.actions import audit
from annotator.actions.bulk import assign_each
from annotator.actions.revote import changing, lock_project
from annotator.models import Assignment, Ballot, LabelClass, Project, Reference, Ruling
from annotator.models.projects import MAX_CLASSES
from annotator.names import checked_name
from annotator.queries.derivation import ruling_basis
from annotator.queries.records import batches, records
from clipjury.algorithms.segments import Mark, normalise
from clipjury.errors import ClipjuryError

# Okabe and Ito's colours for colour-blind readers, then the four that lie furthest from them and
# from each other in Oklab, with normal sight and with each kind of dichromacy.
PALETTE = (
    *("#56b4e9", "#009e73", "#e69f00", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999"),
    *("#990066", "#00eebb", "#8800ff", "#665500"),
)
GOLDEN_RATIO = 0.618


def add_class(project: Project, name: str, title: str = "", background: bool = False) -> LabelClass:
    if project.classes.current().count() >= MAX_CLASSES:
        raise ClipjuryError(f"A project can have at most {MAX_CLASSES} classes.")
    label_class = LabelClass(project=project, colour=_colour(project.classes.count()))
    update_class(label_class, name=name, title=title, background=background)
    return label_class


def update_class(label_class: LabelClass, **changes: Any) -> None:
    """Set `name`, `title` or `background`. Marks refer to a class by its ID, so they follow."""
    was = label_class.name
    for field, value in changes.items():
        setattr(label_class, field, value)
    label_class.name = checked_name(label_class.name, "A class's name", LabelClass, "name")
    with transaction.atomic():
        others = label_class.project.classes.current().exclude(pk=label_class.pk)
        if label_class.name.casefold() in {other.name.casefold() for other in others}:
            raise ClipjuryError(f"There is already a class called {label_class.name!r}.")
        if label_class.background:
            others.update(background=False)
        label_class.save()
        if was != label_class.name:
            what = f"Renamed the class {was} to" if was else "Added the class"
            audit.record(f"{what} {label_class}", label_class.project)


@transaction.atomic
def merge_class(source: LabelClass, target: LabelClass) -> None:
    """Every mark, draft, ruling and example of `source` becomes one of `target`."""
    if source == target:
        raise ClipjuryError("Choose two different classes to merge.")
    lock_project(project := source.project)
    if project.classes.current().filter(pk__in=[source.pk, target.pk]).count() < 2:
        raise ClipjuryError("One of these classes was merged just now. Look again.")

    def relabelled(marks: list[Mark[int]]) -> list[Mark[int]]:
        return normalise(m._replace(label=target.pk) if m.label == source.pk else m for m in marks)

    with changing(project, project.videos.all()) as video_ids:
        for batch in batches(video_ids):
            # The merge itself is no reason to show a ruling to the lead again.
            sound = [
                ruling.pk
                for record in records(batch)
                for ruling in record.rulings
                if ruling.basis == ruling_basis(record, ruling)
            ]
            Ruling.objects.filter(pk__in=sound).update(basis="")
            for model, field in ((Ballot, "marks"), (Reference, "marks"), (Assignment, "draft")):
                rows = model._default_manager
                affected = rows.filter(video__in=batch, **{f"{field}__has_class": source.pk})
                found = affected.values_list("pk", field)
                assign_each(model, field, {pk: relabelled(marks) for pk, marks in found})
        Ruling.objects.filter(label_class=source).update(label_class=target)
        source.examples.update(label_class=target)
        project.classes.filter(merged_into=source).update(merged_into=target)
        project.classes.filter(pk=source.pk).update(merged_into=target, background=False)
        audit.record(f"Merged the class {source} into {target}", project)


def _colour(index: int) -> str:
    if index < len(PALETTE):
        return PALETTE[index]
    channels = hls_to_rgb(index * GOLDEN_RATIO % 1, 0.5 + index % 3 * 0.08, 0.55)
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)
