"""Rulings, and everything that `revote` derives from them and the ballots."""

from uuid import uuid4

from django.db import models

from annotator.models.accounts import User
from annotator.models.projects import LabelClass, Project
from annotator.models.videos import Video


class Stretch(models.Model):
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.start_ms}–{self.end_ms} ms"


class Ruling(Stretch):
    """A lead's decision on a stretch. A later one overrides an earlier one."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="rulings")
    label_class = models.ForeignKey(
        LabelClass, models.CASCADE, null=True, related_name="+", help_text="Empty means nothing."
    )
    decision = models.UUIDField(default=uuid4, help_text="Shared by those made and undone as one.")
    reason = models.TextField(blank=True)
    imported = models.BooleanField(default=False)
    prompted = models.BooleanField(default=False, help_text="Changes what a model contradicted.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    basis = models.CharField(
        max_length=64, blank=True, help_text="A hash of the ballots under it when it was made."
    )
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]


class Instance(Stretch):
    """A row of the annotation table. Only voted videos have any, practice videos aside."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="instances", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="instances")
    label_class = models.ForeignKey(LabelClass, models.CASCADE, related_name="+", db_index=False)
    length_ms = models.PositiveIntegerField()
    support = models.PositiveSmallIntegerField(help_text="The fewest ballots behind any moment.")
    ballots = models.PositiveSmallIntegerField()
    ruled = models.BooleanField()
    from_sliver = models.BooleanField()

    class Meta:
        # One for each order of the table's page.
        indexes = [
            models.Index(fields=["project", "video", "start_ms"]),
            models.Index(fields=["project", "label_class", "video", "start_ms"]),
            models.Index(fields=["project", "length_ms", "video", "start_ms"]),
            models.Index(fields=["project", "support", "video", "start_ms"]),
        ]


class Dispute(Stretch):
    """An item of the lead's queue: nearby disputes, or a ruling whose ballots have changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="disputes", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="disputes")
    parts = models.JSONField(help_text="[start_ms, end_ms, leading class IDs] for each part.")
    choices = models.TextField(help_text="The leading class IDs as ',0,7,', where 0 is nothing.")
    samples = models.PositiveIntegerField(help_text="The most samples that a ruling could add.")
    stale_ruling = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["project", "-samples", "video", "start_ms"])]

    @property
    def choice_ids(self) -> list[int]:
        return [int(choice) for choice in reversed(self.choices.strip(",").split(","))]


class VideoTally(models.Model):
    """What one video adds to its project's totals, so that it can be taken out again."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="tally")
    counts = models.JSONField()

    def __str__(self) -> str:
        return f"tally of {self.video}"


class Total(models.Model):
    """One count, summed over a project's videos. Dashboards read these and scan nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="totals", db_index=False)
    key = models.CharField(max_length=200, help_text="A JSON list.")
    value = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_total")]

    def __str__(self) -> str:
        return self.key
