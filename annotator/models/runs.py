from uuid import uuid4

from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from annotator.models.builds import Build
from annotator.models.jobs import Job
from annotator.models.projects import Project
from annotator.models.videos import Video


def _key(help_text: str = "") -> "models.CharField[str, str]":
    return models.CharField(max_length=200, blank=True, help_text=help_text)


class Run(models.Model):
    """One training and validation of a model on a build."""

    class Origin(models.TextChoices):
        TRAINED = "trained"
        VALIDATED = "validated", "another run's weights, scored on this build"
        IMPORTED = "imported", "trained elsewhere"

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    build = models.ForeignKey(Build, models.RESTRICT, related_name="runs")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="run")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.TRAINED)
    trained = models.ForeignKey("self", models.RESTRICT, null=True, related_name="validations")

    # Its `weights` is pretrained, none, or a name to show: the next two fields say where they are.
    config = models.JSONField()
    start_key = _key(help_text="An uploaded file that the backbone starts from.")
    start_folder = models.TextField(blank=True, help_text="Likewise; only a command can set it.")
    work_name = models.UUIDField(default=uuid4, help_text="Names its working folder.")
    told_attempt = models.IntegerField(default=-1, help_text="The author has seen how this ended.")

    device = models.CharField(max_length=200, blank=True)
    samples_per_second = models.FloatField(null=True)
    losses = models.JSONField(default=list, help_text="[fraction of the run, mean loss, reports]")
    epochs = models.JSONField(default=list)

    classes = models.JSONField(default=list)
    scores = models.JSONField(default=dict, help_text="By side, then by unit.")
    sample_accuracy = models.FloatField(null=True)
    instance_accuracy = models.FloatField(null=True)
    best_epoch = models.PositiveIntegerField(null=True, help_text="If validation chose it.")
    left_out = models.PositiveIntegerField(default=0, help_text="Videos that it had trained on.")
    corrections = models.PositiveIntegerField(
        default=0,
        help_text="Labels that it is scored on which were changed at a model's prompting.",
    )
    versions = models.JSONField(default=dict)
    seconds = models.FloatField(null=True)
    result_key = _key(help_text="Empty until finished.")
    weights_key = _key()
    card_key = _key()
    onnx_key = _key()
    onnx_job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="exported_run")

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_run")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def finished(self) -> bool:
        return bool(self.result_key)


class Unit(models.TextChoices):
    SAMPLE = "sample"
    INSTANCE = "instance"


class Prediction(models.Model):
    """What a run made of one sample or instance of the validation side.

    The test side has no rows, so nothing can offer it for review.
    """

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions", db_index=False)
    video = models.ForeignKey(Video, models.CASCADE, related_name="predictions")
    unit = models.CharField(max_length=8, choices=Unit)
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    first_frame = models.PositiveIntegerField(help_text="For an instance, of its surest sample.")
    actual = models.PositiveSmallIntegerField(help_text="An index into the run's classes.")
    predicted = models.PositiveSmallIntegerField()
    confidence = models.FloatField(help_text="The probability of the predicted class.")
    probabilities = models.JSONField(help_text="For an instance, the mean over its samples.")

    class Meta:
        indexes = [models.Index(fields=["run", "unit", "actual", "predicted", "-confidence"])]

    def __str__(self) -> str:
        return f"{self.unit} at {self.start_ms} ms"


class Classification(models.Model):
    """A run applied to a whole video: one of the project's, or an uploaded file."""

    video = models.ForeignKey(Video, models.CASCADE, null=True, related_name="classifications")
    run = models.ForeignKey(Run, models.CASCADE, related_name="classifications")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="classification")
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    original_key = _key()

    duration_ms = models.PositiveIntegerField(null=True)
    playable_key = _key()
    windows_key = _key(help_text="JSON Lines. Empty until finished.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("run-footage", args=[self.pk])
