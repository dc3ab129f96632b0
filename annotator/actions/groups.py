"""A video's `group` follows from its given group, and from the events and copies that tie those."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When

from annotator.actions.bulk import assign_each
from annotator.actions.revote import lock, lock_project
from annotator.models import Match, Project, Video
from annotator.names import checked_name
from clipjury.algorithms.groups import join_copies

OWN_GROUP = Case(When(given_group="", then=F("name")), default=F("given_group"))


def checked_group(name: str) -> str:
    return name.strip() and checked_name(name, "A group's or event's name", Video, "group")


@contextmanager
def regrouping(project: Project, only: QuerySet[Video] | None = None) -> Iterator[None]:
    """One transaction, in which the block may change any tie, or else give `only` these a group.

    The project is locked, or two would each miss the other's tie. So is every video whose group
    could change, at once and in the usual order: enter this before locking any.
    """
    with transaction.atomic():
        lock_project(project)
        copies = project.matches.filter(state=Match.State.JOINED)
        tied = Q(pk__in=copies.values("first")) | Q(pk__in=copies.values("second")) | ~Q(event="")
        videos = project.videos.all() if only is None or only.filter(tied).exists() else only
        lock(videos)
        yield
        _regroup(project, videos, copies)


def _regroup(project: Project, videos: QuerySet[Video], copies: QuerySet[Match]) -> None:
    owned = videos.annotate(own=OWN_GROUP)
    joined = _joined(project, copies)
    rows = owned.values_list("pk", "own", "group")
    wrong = {pk: right for pk, own, group in rows if (right := joined.get(own) or own) != group}
    assign_each(Video, "group", wrong)


def _joined(project: Project, copies: QuerySet[Match]) -> dict[str, str]:
    """For each group that is tied to others, the name of them all: that of their first event, else
    a group that was given, else the ID of the video that was added first."""
    tagged = project.videos.exclude(event="").annotate(own=OWN_GROUP)
    ties = list(tagged.values_list("own", "event").distinct())
    events = sorted({event for _, event in ties})
    copied = []
    for side in ("first", "second"):
        rows = copies.values_list("pk", side, f"{side}__given_group", f"{side}__name")
        for match_id, video_id, given, name in rows:
            ties.append((given or name, f"\n{match_id}"))  # no event's name has a line break
            copied.append((not given, video_id, given or name))
    roots = join_copies([*ties, *((event, event) for event in events)])
    wanted = [*events, *(name for *_, name in sorted(copied))]
    names = {roots[name]: name for name in reversed(wanted)}
    return {group: names[root] for group, root in roots.items()}
