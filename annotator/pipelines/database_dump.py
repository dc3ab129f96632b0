"""Every row as JSON Lines, in a form that SQLite and PostgreSQL share.

Django's own dumps cut times to milliseconds, save row by row, and know only today's models.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, connections
from django.db.models import Field, Model

from annotator.actions.bulk import STORED_AS_THEY_ARE, insert_values
from annotator.queries.records import BATCH

APPS = ("annotator", "knox")


def models(apps: Apps) -> list[type[Model]]:
    found = (model for app in APPS for model in apps.get_app_config(app).get_models())
    return [model for model in found if model._meta.model_name != "worker"]


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads in the block see one moment, and hold up no writer."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: type[Model]) -> Iterator[str]:
    """The columns' names, then the rows."""
    names = [field.attname for field in model._meta.concrete_fields]
    yield json.dumps(names) + "\n"
    for row in model._default_manager.order_by("pk").values_list(*names).iterator():
        yield json.dumps(row, default=_as_text) + "\n"


def _as_text(value: object) -> str:
    """As the field's `to_python` reads it."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def load(model: type[Model], lines: Iterable[str | bytes]) -> None:
    """With plain INSERTs, since saving would set each `created_at` to now."""
    rows = map(json.loads, lines)
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in next(rows)]
    while batch := list(islice(rows, BATCH)):
        columns = map(_cells, fields, zip(*batch, strict=True))
        insert_values(model, [field.name for field in fields], list(zip(*columns, strict=True)))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def _cells(field: Field, values: Sequence[Any]) -> Sequence[Any]:
    if isinstance(field, STORED_AS_THEY_ARE):
        return values
    database = connections["default"]
    return [
        v if v is None else field.get_db_prep_save(field.to_python(v), database) for v in values
    ]
