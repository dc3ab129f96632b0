from django.db import models

from annotator.models.accounts import User
from annotator.models.fields import MarksField
from annotator.models.videos import Video


class Assignment(models.Model):
    """A labeller's place on a video, and their draft."""

    class State(models.TextChoices):
        HELD = "held"
        LAPSED = "lapsed"  # taken back; the draft stays
        SUBMITTED = "submitted"
        SKIPPED = "skipped"

    FINISHED = (State.SUBMITTED, State.SKIPPED)

    video = models.ForeignKey(Video, models.CASCADE, related_name="assignments")
    labeller = models.ForeignKey(User, models.PROTECT, related_name="assignments")
    state = models.CharField(max_length=16, choices=State)
    held_until = models.DateTimeField(null=True)
    sent_back = models.BooleanField(default=False)
    message = models.TextField(blank=True, help_text="Why a lead sent it back.")

    draft = MarksField(default=list)
    watched = models.JSONField(default=list)
    version = models.PositiveIntegerField(default=0)
    worked_ms = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "labeller"], name="one_assignment")]
        indexes = [
            models.Index(fields=["state", "held_until"]),
            models.Index(fields=["labeller", "state"]),
        ]

    def __str__(self) -> str:
        return f"{self.labeller} on {self.video}"


class Ballot(models.Model):
    """A labeller's submitted marks on a video: the last revision, in today's classes."""

    class Status(models.TextChoices):
        COUNTED = "counted"
        LATE = "late"  # its place had gone to someone else
        SENT_BACK = "sent_back", "sent back"

    video = models.ForeignKey(Video, models.CASCADE, related_name="ballots")
    labeller = models.ForeignKey(User, models.PROTECT, related_name="ballots")
    status = models.CharField(max_length=16, choices=Status)
    set_aside = models.BooleanField(default=False)

    revision = models.PositiveIntegerField(default=0)
    marks = MarksField(default=list)
    blind = models.BooleanField(default=True)
    guideline_version = models.PositiveIntegerField()
    submitted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "labeller"], name="one_ballot")]
        indexes = [
            models.Index(fields=["labeller", "-submitted_at"]),
            models.Index(fields=["labeller"], condition=models.Q(set_aside=True), name="aside"),
        ]

    def __str__(self) -> str:
        return f"{self.labeller} on {self.video}"

    @property
    def counts(self) -> bool:
        return self.status == self.Status.COUNTED and not self.set_aside


class BallotRevision(models.Model):
    """What was handed in, as it was. Only appended."""

    ballot = models.ForeignKey(Ballot, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    marks = MarksField()
    blind = models.BooleanField()
    imported = models.BooleanField()
    guideline_version = models.PositiveIntegerField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ballot", "number"], name="one_revision")]
        indexes = [
            models.Index(fields=["created_at"], condition=models.Q(imported=False), name="pace")
        ]

    def __str__(self) -> str:
        return f"revision {self.number}"


class Reference(models.Model):
    """Labels from elsewhere, or a lead's gold answer. Hidden from labellers, with no vote."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="reference")
    marks = MarksField()

    def __str__(self) -> str:
        return f"reference for {self.video}"


class Sighting(models.Model):
    """This person has seen other people's marks, the vote or a model's output on this video."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="sightings")
    user = models.ForeignKey(User, models.CASCADE, related_name="sightings")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "user"], name="one_sighting")]

    def __str__(self) -> str:
        return f"{self.user} saw {self.video}"


class Note(models.Model):
    """A labeller's word to the leads: a remark at a moment, or the reason for a skip."""

    class SkipReason(models.TextChoices):
        BROKEN = "broken"
        IRRELEVANT = "irrelevant"
        DISTRESSING = "distressing", "Too distressing"

    video = models.ForeignKey(Video, models.CASCADE, related_name="notes")
    author = models.ForeignKey(User, models.PROTECT, related_name="notes")
    at_ms = models.PositiveIntegerField(default=0)
    skip_reason = models.CharField(max_length=16, choices=SkipReason, blank=True)
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    answer = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.author} on {self.video}"
