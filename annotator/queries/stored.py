"""Which stored objects the database refers to."""

from datetime import datetime

from django.apps import apps
from django.db import models
from django.db.migrations.recorder import MigrationRecorder

from annotator.models import Job, Total


def key_fields(model: type[models.Model]) -> list[str]:
    """A text column called `key` or `*_key` holds the key of a stored object."""
    return [
        field.name
        for field in model._meta.concrete_fields
        if isinstance(field, models.CharField)
        and field.name.rpartition("_")[2] == "key"
        and model is not Total
    ]


def referenced_keys() -> set[str]:
    imports = Job.objects.filter(kind=Job.Kind.IMPORT, state__in=Job.ACTIVE)
    return {job.payload["file_key"] for job in imports} | {
        key
        for model in apps.get_app_config("annotator").get_models()
        if (fields := key_fields(model))
        for row in model._default_manager.values_list(*fields)
        for key in row
    }


def database_made_at() -> datetime:
    return MigrationRecorder.Migration._default_manager.earliest("applied").applied
