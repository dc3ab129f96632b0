from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from annotator.models.builds import Build
from annotator.models.jobs import Job
from annotator.models.projects import Project


class Run(models.Model):
    """One training and validation of a model on a build."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    build = models.ForeignKey(Build, models.RESTRICT, related_name="runs")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="run")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    config = models.JSONField()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_run")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])
