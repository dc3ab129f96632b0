from django.db import models

from annotator.models.projects import Project


class AuditEntry(models.Model):
    """Who did something that bears on access, or on the whole of a project. Only appended."""

    created_at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150, blank=True, help_text="Empty for a command.")
    address = models.CharField(max_length=64, blank=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="audit")
    text = models.TextField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text
