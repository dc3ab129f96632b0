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
def _rows(
    project: Project, keys: list[str] | None, pairs: bool
) -> QuerySet[Total, tuple[str, int]]:
    rows = Total.objects.filter(project=project).exclude(value=0)
    if keys is not None:
        rows = rows.filter(key__in=keys)
    elif not pairs:
        rows = rows.exclude(key__startswith='["said",').exclude(key__startswith='["same",')
    return rows.values_list("key", "value")


def totals(project: Project, *keys: Key, pairs: bool = False) -> Counter[Key]:
    """The given totals, or all. Those for each two labellers, which are many, come on request."""
    rows = _rows(project, [encode(key) for key in keys] or None, pairs)
    return Counter({tuple(json.loads(key)): value for key, value in rows})
