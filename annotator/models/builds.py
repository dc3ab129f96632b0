from dataclasses import fields

from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from annotator.models.jobs import Job
from annotator.models.projects import Project
from annotator.models.videos import MAX_NAME, FrameStore, Video
from clipjury.algorithms.windows import Sampling
from clipjury.formats.build_summary import Settings, Summary

# The settings that a build copies from its project.
SAMPLING = tuple(field.name for field in fields(Sampling))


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
    release_key = models.CharField(max_length=200, blank=True, help_text="Its ballots and rulings.")
    summary = models.JSONField(null=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_build")]

    def __str__(self) -> str:
        return f"Build {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("build", args=[self.pk])

    @property
    def finished(self) -> bool:
        return bool(self.manifest_key)

    @property
    def chosen(self) -> Settings:
        return Settings(**self.settings)

    @property
    def figures(self) -> Summary:
        return Summary.model_validate(self.summary)


class BuildSource(models.Model):
    """A video in a build. The build keeps its frames, whatever becomes of the video."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="sources", db_index=False)
    name = models.CharField(max_length=MAX_NAME, help_text="The video's ID in the manifest.")
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="build_sources")
    store = models.ForeignKey(FrameStore, models.PROTECT, related_name="sources")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["build", "name"], name="one_build_source")]

    def __str__(self) -> str:
        return f"{self.name} in {self.build}"
