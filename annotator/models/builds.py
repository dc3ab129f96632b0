from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from annotator.models.jobs import Job
from annotator.models.projects import Project


class Build(models.Model):
    """A frozen table with its samples and split."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="builds")
    number = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.RESTRICT, related_name="build")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    settings = models.JSONField()

    hash = models.CharField(max_length=64, blank=True)
    manifest_key = models.CharField(max_length=200, blank=True, help_text="Empty until finished.")
    summary = models.JSONField(null=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_build")]

    def __str__(self) -> str:
        return f"Build {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("build", args=[self.pk])
