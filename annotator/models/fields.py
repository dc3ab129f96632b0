import json
from typing import Any

from django.db import models
from django.db.models.lookups import Contains

from clipjury.algorithms.segments import Mark


class MarksField(models.Field):
    """A list of `Mark`s with class IDs, stored as JSON text."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> list[Mark[int]] | None:
        return self.to_python(value)

    def to_python(self, value: Any) -> list[Mark[int]] | None:
        if value is None:
            return None
        return [Mark(*mark) for mark in (json.loads(value) if isinstance(value, str) else value)]

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def value_to_string(self, obj: models.Model) -> str:
        return json.dumps(self.value_from_object(obj))


@MarksField.register_lookup
class HasClass(Contains):
    """A class ID is the last number of a mark, so it alone stands before a closing bracket."""

    lookup_name = "has_class"

    def __init__(self, lhs: Any, class_id: int | str) -> None:
        super().__init__(lhs, f",{int(class_id)}]")

    def get_rhs_op(self, connection: Any, rhs: str) -> str:
        return connection.operators["contains"] % rhs
