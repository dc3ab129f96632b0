from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from annotator.models.jobs import Job
from annotator.models.projects import Project

MAX_NAME = 200
MAX_MS = 2**31 - 1  # what an integer column holds: 24 days


class Media(models.Model):
    """One file's bytes and what was made from them, shared by every video with those bytes."""

    sha256 = models.CharField(max_length=64, unique=True)
    size_bytes = models.PositiveBigIntegerField()
    original_key = models.CharField(max_length=200, help_text="Empty if only builds are left.")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    frame_rate = models.FloatField()
    has_audio = models.BooleanField()

    duration_ms = models.PositiveIntegerField(null=True)
    playable_key = models.CharField(max_length=200, blank=True)
    frame_times_key = models.CharField(max_length=200, blank=True)
    filmstrip_key = models.CharField(max_length=200, blank=True)
    filmstrip = models.JSONField(null=True, help_text="The layout of the tiles.")
    thumbnail_key = models.CharField(max_length=200, blank=True)
    miniature_key = models.CharField(max_length=200, blank=True)
    derived_bytes = models.PositiveBigIntegerField(default=0, help_text="Frame stores aside.")

    def __str__(self) -> str:
        return self.sha256


class FrameStore(models.Model):
    media = models.ForeignKey(Media, models.CASCADE, related_name="stores")
    fps = models.PositiveSmallIntegerField()
    size = models.PositiveSmallIntegerField()
    recipe = models.PositiveSmallIntegerField()
    key = models.CharField(max_length=200)
    size_bytes = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["media", "fps", "size", "recipe"], name="one_store")
        ]

    def __str__(self) -> str:
        return self.key


class Video(models.Model):
    class Stage(models.TextChoices):
        WAITING = "waiting", "No footage yet"
        SCREENING = "screening", "To be screened"
        OPEN = "open", "Being labelled"
        VOTED = "voted", "Voted"
        EXCLUDED = "excluded", "Excluded"

    class Source(models.TextChoices):
        LABELS = "labels", "Imported labels alone"
        FILE = "file", "A file"
        YOUTUBE = "youtube", "YouTube"

    UNFINISHED = (Stage.WAITING, Stage.SCREENING, Stage.OPEN)

    project = models.ForeignKey(Project, models.CASCADE, related_name="videos", db_index=False)
    name = models.CharField(max_length=MAX_NAME)
    group = models.CharField(max_length=MAX_NAME, help_text="The same for all that are tied.")
    given_group = models.CharField(max_length=MAX_NAME, blank=True, help_text="Else its ID.")
    event = models.CharField(max_length=MAX_NAME, blank=True, help_text="Ties whole groups.")
    media = models.ForeignKey(Media, models.PROTECT, null=True, related_name="videos")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="videos")
    playable = models.BooleanField(default=False)
    duration_ms = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    source = models.CharField(max_length=16, choices=Source, default=Source.LABELS)
    title = models.TextField(blank=True, help_text="On YouTube, or the file's name.")
    channel = models.TextField(blank=True)
    date = models.DateField(null=True, help_text="When it was published.")
    licence = models.TextField(blank=True)
    link = models.URLField(blank=True)
    query = models.TextField(blank=True, help_text="The search or the list that found it.")
    proposed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    unscreened = models.BooleanField(default=False)
    uncut = models.ForeignKey(
        Media,
        models.PROTECT,
        null=True,
        related_name="cut_videos",
        help_text="The whole recording, if screening limited the video to a part of it.",
    )
    offset_ms = models.PositiveIntegerField(default=0, help_text="Where that part starts.")

    priority = models.SmallIntegerField(default=0)
    promise = models.PositiveIntegerField(default=0, help_text="A model's order: highest first.")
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
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project"], condition=models.Q(media=None), name="without_media"),
            models.Index(
                fields=["project", "stage", "id"],
                condition=models.Q(practice=True),
                name="practice",
            ),
            models.Index(fields=["project"], condition=~models.Q(event=""), name="with_an_event"),
            models.Index(
                fields=["project", "-practice", "-places_taken", "-priority", "-promise", "id"],
                condition=models.Q(on_offer=True),
                name="label_next_order",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @property
    def is_lost(self) -> bool:
        """It cannot be played, and no work is under way to change that."""
        return not self.playable and not (self.job and self.job.active)
