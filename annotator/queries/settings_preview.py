"""What other settings would make of a project's table."""

from collections import Counter
from copy import copy
from typing import Any, NamedTuple

from annotator import access
from annotator.models import Project, User, Video
from annotator.queries.derivation import derive
from annotator.queries.records import batches, labeller_ids, records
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
    labellers = labeller_ids(project)
    before: Counter[Key] = Counter()
    after: Counter[Key] = Counter()
    known = list(project.videos.exclude(pk__in=withheld).values_list("pk", flat=True))
    for batch in batches(known):
        for record in records(batch):
            before.update(derive(record, project, labellers).counts)
            after.update(derive(record, changed, labellers).counts)
    return Preview(_effect(before), _effect(after), withheld.count())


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
