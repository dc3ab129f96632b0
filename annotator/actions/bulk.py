"""Plain INSERTs and UPDATEs, for the writes that labellers and imports make under a lock.

The ORM compiles every cell as an expression, which takes several times as long as storing it.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db import connections, models

from annotator.queries.records import batches

STORED_AS_THEY_ARE = (
    models.IntegerField
    | models.BooleanField
    | models.CharField
    | models.TextField
    | models.ForeignKey
)


@cache
def _fields(model: type[models.Model]) -> dict[str, Any]:
    return {field.name: field for field in model._meta.concrete_fields}


@cache
def _columns(model: type[models.Model], names: tuple[str, ...], pattern: str = "{}") -> str:
    return ", ".join(pattern.format(f'"{_fields(model)[name].column}"') for name in names)


def insert_values(
    model: type[models.Model], names: Iterable[str], rows: Sequence[Sequence[Any]], tail: str = ""
) -> list[Any]:
    """Rows of values that are ready for the database. Gives what `tail` returns."""
    names = tuple(names)
    returned: list[Any] = []
    head = f'INSERT INTO "{model._meta.db_table}" ({_columns(model, names)}) VALUES '
    places = f"({_columns(model, names, '%s')})"
    for batch in batches(rows):
        with connections["default"].cursor() as cursor:
            cursor.execute(f"{head}{', '.join([places] * len(batch))} {tail}", [*chain(*batch)])
            returned += cursor.fetchall() if cursor.description else []
    return returned


def insert(
    rows: Sequence[models.Model], unique: Sequence[str] = (), update: Sequence[str] = ()
) -> None:
    """With `unique`, a row that exists gets the `update` fields, and each object its `pk`."""
    if not rows:
        return
    connection, model, tail = connections["default"], type(rows[0]), ""
    fields = {name: field for name, field in _fields(model).items() if not field.auto_created}
    if unique:
        key = _columns(model, tuple(unique))
        changes = _columns(model, tuple(update), "{0} = excluded.{0}")
        tail = (
            f"ON CONFLICT ({key}) DO UPDATE SET {changes} RETURNING {model._meta.pk.column}, {key}"
        )
    cells = [
        map(attrgetter(field.attname), rows)
        if isinstance(field, STORED_AS_THEY_ARE)
        else [field.get_db_prep_save(field.pre_save(row, True), connection) for row in rows]
        for field in fields.values()
    ]
    returned = insert_values(model, fields, list(zip(*cells, strict=True)), tail)
    if unique:
        ids = {tuple(key): pk for pk, *key in returned}
        for row in rows:
            row.pk = ids[tuple(getattr(row, fields[name].attname) for name in unique)]


def assign(model: type[models.Model], ids: Sequence[int], **values: Any) -> None:
    """Give these values to the rows with these IDs."""
    if not values:
        return
    connection = connections["default"]
    head = f'UPDATE "{model._meta.db_table}" SET {_columns(model, tuple(values), "{} = %s")}'
    cells = [_fields(model)[name].get_db_prep_save(v, connection) for name, v in values.items()]
    for batch in batches(ids):
        with connection.cursor() as cursor:
            cursor.execute(
                f"{head} WHERE id IN ({', '.join(['%s'] * len(batch))})", [*cells, *batch]
            )


def assign_each(model: type[models.Model], name: str, values: Mapping[int, Any]) -> None:
    """Give one field its own value in each row, by the row's ID."""
    connection, field = connections["default"], _fields(model)[name]
    head = f'UPDATE "{model._meta.db_table}" SET "{field.column}" = given.column2'
    pairs = [(pk, field.get_db_prep_save(value, connection)) for pk, value in values.items()]
    for batch in batches(pairs):
        given = f"(VALUES {', '.join(['(%s, %s)'] * len(batch))}) AS given"
        with connection.cursor() as cursor:
            where = f"{model._meta.pk.column} = given.column1"
            cursor.execute(f"{head} FROM {given} WHERE {where}", [*chain(*batch)])
