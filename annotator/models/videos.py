from django.db import models
from django.urls import reverse

from annotator.models.jobs import Job
from annotator.models.projects import Project

MAX_NAME = 200
MAX_MS = 2**31 - 1  # what an integer column holds: 24 days


class Media(models.Model):
    """One file's bytes and what was made from them, shared by every video with those bytes."""

    sha256 = models.CharField(max_length=64, unique=True)
    size_bytes = models.PositiveBigIntegerField()
    original_key = models.CharField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    frame_rate = models.FloatField()
    has_audio = models.BooleanField()

    duration_ms = models.PositiveIntegerField(null=True)
    playable_key = models.CharField(max_length=200, blank=True)
    frame_times_key = models.CharField(max_length=200, blank=True)
    filmstrip_key = models.CharField(max_length=200, blank=True)
    filmstrip = models.JSONField(null=True, help_text="The layout of the tiles.")

    def __str__(self) -> str:
        return self.sha256


class FrameStore(models.Model):
    media = models.ForeignKey(Media, models.CASCADE, related_name="stores")
    fps = models.PositiveSmallIntegerField()
    size = models.PositiveSmallIntegerField()
    recipe = models.PositiveSmallIntegerField()
    key = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["media", "fps", "size", "recipe"], name="one_store")
        ]

    def __str__(self) -> str:
        return self.key


class Video(models.Model):
    class Stage(models.TextChoices):
        WAITING = "waiting", "No footage yet"
        OPEN = "open", "Being labelled"
        VOTED = "voted", "Voted"
        EXCLUDED = "excluded", "Excluded"

    UNFINISHED = (Stage.WAITING, Stage.OPEN)

    project = models.ForeignKey(Project, models.CASCADE, related_name="videos")
    name = models.CharField(max_length=MAX_NAME)
    group = models.CharField(max_length=MAX_NAME)
    media = models.ForeignKey(Media, models.PROTECT, null=True, related_name="videos")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="videos")
    playable = models.BooleanField(default=False)
    duration_ms = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    priority = models.SmallIntegerField(default=0)
    practice = models.BooleanField(default=False)
    excluded = models.BooleanField(default=False)
    ballots_override = models.PositiveSmallIntegerField(
        null=True, help_text="Set when a lead closes the video or asks for one more ballot."
    )
    side = models.CharField(max_length=8, blank=True, help_text="Its side when last built.")

    # Written by `revote` alone.
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.WAITING)
    ballots_wanted = models.PositiveSmallIntegerField(default=0)
    ballots_counted = models.PositiveSmallIntegerField(default=0)
    places_taken = models.PositiveSmallIntegerField(default=0)
    on_offer = models.BooleanField(default=False, help_text="Has a free place.")
    stuck = models.BooleanField(default=False, help_text="Nobody is left to give it to.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_video_a_name")]
        indexes = [
            models.Index(fields=["project", "stage", "id"]),
            models.Index(
                fields=["project", "-practice", "-places_taken", "-priority", "id"],
                condition=models.Q(on_offer=True),
                name="label_next_order",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])
