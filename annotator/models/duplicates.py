from django.db import models

from annotator.models.projects import Project
from annotator.models.videos import Media, Video


class FootageKey(models.Model):
    """The index in which a new video looks for its copies: up to two rows a second of footage."""

    # The key comes first, or PostgreSQL may read the whole of a project that it thinks small.
    pk = models.CompositePrimaryKey("key", "project", "video")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.BigIntegerField()
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.key:x}"


class CopySearch(models.Model):
    """This video has been looked up in the index, with this footage."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="searched")
    media = models.ForeignKey(Media, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.video)


class Match(models.Model):
    """A stretch that two videos of a project share. The first video is the one added earlier."""

    class State(models.TextChoices):
        JOINED = "joined", "Joined"
        INTRO = "intro", "Taken for an intro"
        UNDONE = "undone", "Kept apart"

    project = models.ForeignKey(Project, models.CASCADE, related_name="matches", db_index=False)
    first = models.ForeignKey(Video, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Video, models.CASCADE, related_name="+")
    first_ms = models.PositiveIntegerField(help_text="Where the stretch starts in the first.")
    second_ms = models.PositiveIntegerField()
    length_ms = models.PositiveIntegerField()
    mirrored = models.BooleanField()
    state = models.CharField(max_length=8, choices=State)
    insert = models.BooleanField(help_text="Joined only until a third video has the same shot.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_match_a_pair")]
        indexes = [models.Index(fields=["project", "state", "id"])]

    def __str__(self) -> str:
        return f"{self.first} and {self.second}"

    @property
    def same_file(self) -> bool:
        return self.first.media_id == self.second.media_id
