"""A project's running totals. `queries.derivation` says what each key counts."""

import json
from collections import Counter
from functools import lru_cache

from django.db.models import QuerySet

from annotator.compiled import compiled
from annotator.models import Project, Total
from clipjury.algorithms.agreement import Key


@lru_cache(4096)
def encode(key: Key) -> str:
    return json.dumps(key, separators=(",", ":"))


@compiled
def _rows(project: Project, keys: list[str] | None) -> QuerySet[Total, tuple[str, int]]:
    rows = Total.objects.filter(project=project).exclude(value=0)
    return (rows if keys is None else rows.filter(key__in=keys)).values_list("key", "value")


def totals(project: Project, *keys: Key) -> Counter[Key]:
    """The given totals, or all of them."""
    rows = _rows(project, [encode(key) for key in keys] or None)
    return Counter({tuple(json.loads(key)): value for key, value in rows})
