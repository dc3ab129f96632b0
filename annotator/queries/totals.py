"""A project's running totals. `queries.derivation` says what each key counts."""

import json
from collections import Counter
from functools import lru_cache

from annotator.models import Project
from clipjury.algorithms.agreement import Key


@lru_cache(4096)
def encode(key: Key) -> str:
    return json.dumps(key, separators=(",", ":"))


def totals(project: Project, *keys: Key) -> Counter[Key]:
    """The given totals, or all of them."""
    rows = project.totals.exclude(value=0)
    if keys:
        rows = rows.filter(key__in=[encode(key) for key in keys])
    return Counter({tuple(json.loads(k)): value for k, value in rows.values_list("key", "value")})
