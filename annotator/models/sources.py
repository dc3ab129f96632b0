"""What is kept while videos are on their way in."""

import uuid

from django.db import models

from annotator.models.accounts import User
from annotator.models.jobs import Job
from annotator.models.projects import Project


class Upload(models.Model):
    """A file that arrives in pieces. How much has come is the length of its part on disk."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    size_bytes = models.PositiveBigIntegerField()
    wishes = models.JSONField(help_text="Its name, group and label.")
    touched_at = models.DateTimeField(auto_now=True)
    video = models.ForeignKey("Video", models.CASCADE, null=True, related_name="+")
    new = models.BooleanField(default=False, help_text="False if the project had it already.")

    def __str__(self) -> str:
        return str(self.pk)


class YouTubePace(models.Model):
    """One row for the whole site, since YouTube counts requests by address."""

    job = models.ForeignKey(
        Job, models.SET_NULL, null=True, related_name="+", help_text="Whose turn it is."
    )
    free_at = models.DateTimeField(help_text="When the next turn may start.")
    paused_until = models.DateTimeField(null=True)
    refusals = models.PositiveSmallIntegerField(default=0, help_text="Since the last success.")

    def __str__(self) -> str:
        return f"free at {self.free_at}"


class YouTubeCookies(models.Model):
    """Only yt-dlp ever reads `text`."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"cookies of {self.project}"
