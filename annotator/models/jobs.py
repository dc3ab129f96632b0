from django.db import models
from django.utils import timezone

from annotator.models.projects import Project


class Job(models.Model):
    """The truth about a piece of background work. A Celery message only points here."""

    class Kind(models.TextChoices):
        PREPARE = "prepare"
        DOWNLOAD = "download"
        LIST = "list"
        BUILD = "build"
        TRAIN = "train"
        ONNX = "onnx"
        CLASSIFY = "classify"
        SURVEY = "survey"
        IMPORT = "import"

    class Queue(models.TextChoices):
        MEDIA = "media"
        TRAIN = "train"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    NEED_TORCH = (Kind.TRAIN, Kind.ONNX, Kind.CLASSIFY, Kind.SURVEY)
    ADMINS_ONLY = (Kind.BUILD, Kind.TRAIN, Kind.SURVEY)
    ACTIVE = (State.QUEUED, State.RUNNING)
    GAVE_UP = (State.FAILED, State.CANCELLED)
    PACED = (Kind.DOWNLOAD, Kind.LIST)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    queue = models.CharField(max_length=16, choices=Queue)
    payload = models.JSONField(default=dict)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    resumed_from = models.FloatField(default=0, help_text="The progress of earlier attempts.")
    stage = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    log = models.TextField(blank=True)

    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    setbacks = models.PositiveIntegerField(default=0, help_text="Passing failures so far.")
    held = models.BooleanField(
        default=False, help_text="Queued, but waits for its turn, and at least until `send_at`."
    )
    worker = models.CharField(max_length=200, blank=True)
    lease_until = models.DateTimeField(null=True)

    created_at = models.DateTimeField(auto_now_add=True)
    send_at = models.DateTimeField(help_text="When the sweeper sends it, if it is still queued.")
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue", "id"]),
            models.Index(fields=["project", "state"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def gave_up(self) -> bool:
        return self.state in self.GAVE_UP

    @property
    def seconds_left(self) -> float | None:
        done = self.progress - self.resumed_from
        if self.state != self.State.RUNNING or not self.started_at or done < 0.02:
            return None
        elapsed = (timezone.now() - self.started_at).total_seconds()
        return elapsed * (1 - self.progress) / done


class Worker(models.Model):
    """A Celery worker that has reported lately."""

    name = models.CharField(max_length=200, unique=True)
    queue = models.CharField(max_length=16, choices=Job.Queue)
    seen_at = models.DateTimeField()
    gpus = models.JSONField(default=list, help_text="Their names, once a train worker has looked.")

    def __str__(self) -> str:
        return self.name
