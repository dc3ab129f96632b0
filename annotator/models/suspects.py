from django.db import models

from annotator.models.projects import LabelClass, Project
from annotator.models.runs import Run
from annotator.models.table import Stretch
from annotator.models.videos import Video


class Suspect(Stretch):
    """A stretch on which a model contradicts the table. Each check replaces the project's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="suspects", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="suspects")
    video = models.ForeignKey(Video, models.CASCADE, related_name="suspects")
    label_class = models.ForeignKey(
        LabelClass, models.CASCADE, null=True, related_name="+", help_text="Empty if unmarked."
    )
    predicted_class = models.ForeignKey(LabelClass, models.CASCADE, related_name="+")
    confidence = models.FloatField()
    margin = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["project", "-margin", "id"])]
