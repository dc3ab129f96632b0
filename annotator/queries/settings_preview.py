"""What other settings would make of a project's table."""

from collections import Counter
from copy import copy
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator import access
from annotator.models import Project, User, Video
from annotator.queries.derivation import derive
from annotator.queries.records import batches, labeller_ids, records
from annotator.queries.totals import totals
from clipjury.algorithms.agreement import Key


class Effect(NamedTuple):
    """What a project comes to under some settings."""

    voted_videos: int
    ballots_owed: int
    instances: int
    samples: int
    disputes: int
    sliver_ms: int


class Preview(NamedTuple):
    before: Effect
    after: Effect
    withheld: int


def preview(viewer: User, project: Project, settings: dict[str, Any]) -> Preview:
    """The effect of other settings, on the videos that the viewer may know about."""
    changed = copy(project)
    for name, value in settings.items():
        setattr(changed, name, value)
    withheld = access.withheld(viewer, project)
    before = totals(project)
    before.subtract(_counts(project, withheld))
    after = _counts(changed, project.videos.exclude(pk__in=withheld))
    return Preview(_effect(before), _effect(after), withheld.count())


def _counts(project: Project, videos: QuerySet[Video]) -> Counter[Key]:
    labellers = labeller_ids(project)
    counts: Counter[Key] = Counter()
    for batch in batches(list(videos.values_list("pk", flat=True))):
        for record in records(batch):
            counts.update(derive(record, project, labellers, with_agreement=False).counts)
    return counts


def _effect(counts: Counter[Key]) -> Effect:
    def over_classes(kind: str) -> int:
        return sum(value for key, value in counts.items() if key[0] == kind)

    return Effect(
        counts["stage", Video.Stage.VOTED],
        counts["owed",],
        over_classes("instances"),
        over_classes("samples"),
        counts["disputes",],
        counts["sliver_ms",],
    )
