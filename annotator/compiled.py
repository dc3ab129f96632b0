"""Querysets whose SQL is built once, for the requests that labellers make all day.

Django takes about ten times as long to build a small query as the database takes to answer it.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from enum import Enum
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable, get_related_populators

P = ParamSpec("P")
Row = TypeVar("Row")


def compiled(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Makes a function that returns a queryset give its rows.

    `build` runs once, on stand-ins for its arguments: it may hand them to filters, and ask if a
    user is a superuser. It sees the real value only of a bool, an enum or None, and is run again
    for each. Whatever else can change, such as the time, must be an argument too.
    """

    @lru_cache(64)
    def statement(*stand_ins: Any) -> _Statement:
        return _Statement(build(*[_Slot(*s) if type(s) is tuple else s for s in stand_ins]))  # type: ignore[arg-type, call-arg]

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        return statement(*(_stand_in(*each) for each in enumerate(arguments))).rows(arguments)

    return run  # type: ignore[return-value]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


class _Slot(Expression):
    def __init__(self, position: int, length: int, is_superuser: bool) -> None:
        super().__init__()
        self.position, self.length, self.is_superuser = position, length, is_superuser

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return ", ".join(["%s"] * self.length), (self,)


def _stand_in(position: int, value: Any) -> Any:
    if value is None or isinstance(value, bool | Enum):
        return value
    if isinstance(value, int) and value.bit_length() > 63:
        return value  # no column holds it, which Django knows and a driver does not
    if isinstance(value, list | tuple):
        return (position, len(value), False) if value else frozenset()
    return position, 1, getattr(value, "is_superuser", False)


def _parameters(value: Any) -> Iterable[Any]:
    if isinstance(value, Model):
        return [value.pk]
    if isinstance(value, datetime):
        return [connection.ops.adapt_datetimefield_value(value)]
    return [value] if isinstance(value, int | str) else value


class _Statement:
    def __init__(self, queryset: QuerySet[Any]) -> None:
        self.compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self.sql, self.parameters = self.compiler.as_sql()
        except EmptyResultSet:
            self.sql = ""
            return
        columns = [column for column, *_ in self.compiler.select]
        self.converters = self.compiler.get_converters(columns)
        self.make = self._maker(queryset)

    def _maker(self, queryset: QuerySet[Any]) -> Callable[[Any], Any]:
        if queryset._iterable_class is FlatValuesListIterable:
            return lambda row: row[0]
        if queryset._iterable_class is not ModelIterable:
            return tuple
        select, described = self.compiler.select, self.compiler.klass_info
        names = [select[index][0].target.attname for index in described["select_fields"]]
        related = get_related_populators(described, select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

        def make(row: list[Any]) -> Model:
            made = queryset.model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)])
            for populator in related:
                populator.populate(row, made)
            return made

        return make

    def rows(self, arguments: tuple[Any, ...]) -> list[Any]:
        if not self.sql:
            return []
        parameters: list[Any] = []
        for each in self.parameters:
            parameters += _parameters(arguments[each.position]) if type(each) is _Slot else [each]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, parameters)
            rows = cursor.fetchall()
        return [self.make(row) for row in self.compiler.apply_converters(rows, self.converters)]
