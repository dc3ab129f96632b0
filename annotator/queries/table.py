"""The annotation table and the queue of disputes, filtered alike for pages and the API."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Concat

from annotator import access
from annotator.models import Ballot, Dispute, Instance, Note, Project, User


class WholeNumberFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, min_value=0, max_value=2**63 - 1, **options)


class InstanceFilter(filters.FilterSet):
    # Each order is an index's, read forwards or backwards.
    ORDERS = {
        "video": ["video", "start_ms"],
        "class": ["label_class_id", "video", "start_ms"],
        "length": ["length_ms", "video", "start_ms"],
        "support": ["support", "video", "start_ms"],
    }

    video = filters.CharFilter("video__name", "icontains", label="Part of the video's ID")
    class_id = WholeNumberFilter("label_class")
    support = filters.ChoiceFilter(
        method="by_support",
        empty_label="Any support",
        choices=[
            ("unanimous", "Unanimous"),
            ("majority", "Not unanimous"),
            ("ruled", "Ruled"),
            ("sliver", "With a split sliver"),
        ],
    )
    order = filters.ChoiceFilter(
        method="in_order",
        choices=[(sign + key, sign + key) for key in ORDERS for sign in ("", "-")],
    )
    min_length_ms = WholeNumberFilter("length_ms", "gte")
    below_length_ms = WholeNumberFilter("length_ms", "lt")

    def by_support(self, rows: QuerySet[Instance], _: str, value: str) -> QuerySet[Instance]:
        conditions: dict[str, dict[str, Any]] = {
            "unanimous": {"support": F("ballots"), "ruled": False},
            "majority": {"support__lt": F("ballots"), "ruled": False},
            "ruled": {"ruled": True},
            "sliver": {"from_sliver": True},
        }
        return rows.filter(**conditions[value])

    def in_order(self, rows: QuerySet[Instance], _: str, value: str) -> QuerySet[Instance]:
        rows = rows.order_by(*self.ORDERS[value.lstrip("-")])
        return rows.reverse() if value.startswith("-") else rows


class DisputeFilter(filters.FilterSet):
    video = filters.CharFilter("video__name", "icontains", label="Part of the video's ID")
    between = WholeNumberFilter(method="by_choice", label="A leading class's ID; 0 is nothing")
    against = WholeNumberFilter(method="by_choice", label="Another leading class's ID")
    labeller = WholeNumberFilter(method="by_labeller", label="The ID of one of the voters")
    max_samples = WholeNumberFilter("samples", "lte")
    gap_ms = WholeNumberFilter(
        method="by_gap", label="Only gaps between two instances of one class, at most this long"
    )

    def by_choice(self, rows: QuerySet[Dispute], _: str, value: int) -> QuerySet[Dispute]:
        return rows.filter(choices__contains=f",{value},")

    def by_labeller(self, rows: QuerySet[Dispute], _: str, value: int) -> QuerySet[Dispute]:
        return rows.filter(Exists(Ballot.objects.filter(video=OuterRef("video"), labeller=value)))

    def by_gap(self, rows: QuerySet[Any], _: str, value: int) -> QuerySet[Dispute]:
        return gaps(rows.filter(length_ms__lte=value))


def instances(project: Project) -> QuerySet[Instance]:
    return project.instances.select_related("video", "label_class").order_by("video", "start_ms")


def disputes(project: Project) -> QuerySet[Dispute]:
    """Those that decide the most samples come first."""
    rows = project.disputes.annotate(length_ms=F("end_ms") - F("start_ms"))
    return rows.select_related("video").order_by("-samples", "video", "start_ms")


def gaps(rows: QuerySet[Dispute]) -> QuerySet[Any]:
    """Those between two instances of a class that leads in them too, with it as `around_id`."""
    classes = Instance.objects.filter(video=OuterRef("video")).values("label_class")
    return rows.annotate(around_id=Subquery(classes.filter(end_ms=OuterRef("start_ms")))).filter(
        around_id=Subquery(classes.filter(start_ms=OuterRef("end_ms"))),
        choices__contains=Concat(Value(","), "around_id", Value(","), output_field=TextField()),
        stale_ruling=False,
    )


def open_notes(project: Project) -> QuerySet[Note]:
    notes = Note.objects.filter(video__project=project, answered_by=None)
    return notes.select_related("video", "author").order_by("id")


def open_notes_for(viewer: User, project: Project) -> QuerySet[Note]:
    """A note can give away what its author saw, so blindness covers it."""
    return open_notes(project).exclude(video__in=access.withheld(viewer, project))
