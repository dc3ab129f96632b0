from django.db import models

from annotator.models.accounts import User
from annotator.models.projects import LabelClass, Project
from annotator.models.videos import Video


class Guideline(models.Model):
    """One version of what labellers are told. Versions are only appended."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    classes = models.JSONField(default=dict, help_text="Each class's text, by its ID.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_guideline")]

    def __str__(self) -> str:
        return f"version {self.version}"


class Example(models.Model):
    """A stretch that a lead chose to show what a class looks like."""

    label_class = models.ForeignKey(LabelClass, models.CASCADE, related_name="examples")
    video = models.ForeignKey(Video, models.CASCADE, related_name="examples")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.label_class} in {self.video}"
