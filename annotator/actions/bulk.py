"""`bulk_create` for the rows that an import writes by the ten thousand under the write lock.

The ORM compiles every cell as an expression, which takes several times as long as storing it.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.db import connections, models

from annotator.queries.records import batches

_AS_THEY_ARE = (
    models.IntegerField
    | models.BooleanField
    | models.CharField
    | models.TextField
    | models.ForeignKey
)


def insert(
    rows: Sequence[models.Model], unique: Sequence[str] = (), update: Sequence[str] = ()
) -> None:
    """With `unique`, a row that exists gets the `update` fields, and each object its `pk`."""
    if not rows:
        return
    connection, meta = connections["default"], rows[0]._meta
    quote = connection.ops.quote_name
    fields: dict[str, Any] = {f.name: f for f in meta.concrete_fields if not f.primary_key}
    columns = {name: quote(field.column) for name, field in fields.items()}
    head = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns.values())}) VALUES "
    values, tail = f"({', '.join(['%s'] * len(fields))})", ""
    if unique:
        key = ", ".join(columns[name] for name in unique)
        changes = ", ".join(f"{columns[name]} = excluded.{columns[name]}" for name in update)
        tail = f" ON CONFLICT ({key}) DO UPDATE SET {changes} RETURNING id, {key}"
    with connection.cursor() as cursor:
        for batch in batches(rows):
            cells = [
                map(attrgetter(field.attname), batch)
                if isinstance(field, _AS_THEY_ARE)
                else [
                    field.get_db_prep_save(field.pre_save(row, True), connection) for row in batch
                ]
                for field in fields.values()
            ]
            cursor.execute(
                head + ", ".join([values] * len(batch)) + tail,
                [cell for row in zip(*cells, strict=True) for cell in row],
            )
            if unique:
                ids = {tuple(key): pk for pk, *key in cursor.fetchall()}
                for row in batch:
                    row.pk = ids[tuple(getattr(row, fields[name].attname) for name in unique)]
