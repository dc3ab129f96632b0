"""How labels from a file differ from what a project holds. Nothing here writes or locks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce, Lower
from django.utils import timezone

from annotator.models import Ballot, Instance, Job, Project, Reference, Ruling, User, Video
from annotator.models.videos import MAX_NAME
from annotator.queries.projects import current_class_ids
from annotator.queries.records import batches
from clipjury.algorithms.segments import Mark
from clipjury.formats.spans import folded
from clipjury.formats.video_names import label_studio_ids

NEWS_FOR = timedelta(minutes=30)

Marks = list[Mark[int]]


class HeldVideo(NamedTuple):
    id: int
    duration_ms: int | None
    playable: bool
    has_footage: bool
    has_own_group: bool
    ballots_owed: int


class HeldBallot(NamedTuple):
    marks: Marks
    status: str
    revision: int
    blind: bool


def footage_lengths(project: Project) -> dict[str, int | None]:
    """Every video. A length that only labels have stated is not relied on."""
    rows = project.videos.values_list("name", "duration_ms", "playable")
    return {name: duration_ms if playable else None for name, duration_ms, playable in rows}


def class_spellings(project: Project) -> dict[str, str]:
    """Today's class for each folded name, longer name, or name from before a merge."""
    every, current = list(project.classes.all()), current_class_ids(project)
    names = {each.pk: each.name for each in every}
    titled = defaultdict(set)
    for each in every:
        titled[folded(each.title)].add(names[current[each.pk]])
    by_title = {title: found.pop() for title, found in titled.items() if title and len(found) == 1}
    merged_first = sorted(every, key=lambda each: each.merged_into_id is None)
    return by_title | {folded(each.name): names[current[each.pk]] for each in merged_first}


def videos_named(project: Project, names: Sequence[str]) -> dict[str, HeldVideo]:
    found = {}
    for batch in batches(names):
        rows = project.videos.filter(name__in=batch).values_list(
            *("name", "pk", "duration_ms", "playable", "media", "group", "ballots_counted"),
            Coalesce("ballots_override", project.labellers),
        )
        for name, pk, duration_ms, playable, media_id, group, counted, wanted in rows:
            found[name] = HeldVideo(
                pk, duration_ms, playable, bool(media_id), group == name, max(0, wanted - counted)
            )
    return found


def id_for_file(project: Project, filename: str) -> str:
    """Its stem, unless labels from Label Studio have listed it under another spelling."""
    stem = PurePath(filename).stem[:MAX_NAME]
    if others := set(label_studio_ids(stem)) - {stem}:
        is_its = Q(media=None, source=Video.Source.LABELS) | Q(title=filename)
        found = project.videos.filter(Q(name=stem) | (Q(name__in=others) & is_its))
        if (names := set(found.values_list("name", flat=True))) and stem not in names:
            return min(names)
    return stem


def latest_job(project: Project, author: User) -> Job | None:
    """This person's import in the background, while it is news."""
    is_news = Q(state__in=Job.ACTIVE) | Q(ended_at__gt=timezone.now() - NEWS_FOR)
    own = project.jobs.filter(is_news, kind=Job.Kind.IMPORT, payload__author_id=author.pk)
    return own.order_by("pk").last()


def never_fetched(project: Project, names: Iterable[str]) -> list[str]:
    """Those that have no footage, and no download, not even one that failed."""
    tried = set(project.videos.exclude(media=None, job=None).values_list("name", flat=True))
    return [name for name in names if name not in tried]


def user_ids(names: Iterable[str]) -> dict[str, int]:
    """For those of these names that have an account, in any letter case."""
    usernames = {name: User.normalize_username(name) for name in names}
    found: dict[str, int] = {}
    for batch in batches(sorted(usernames.values())):
        # SQLite lowers only ASCII, so a name is also looked for as it is.
        users = User.objects.alias(lower=Lower("username"))
        users = users.filter(lower__in=[n.lower() for n in batch]) | users.filter(
            username__in=batch
        )
        found |= {name.lower(): pk for name, pk in users.values_list("username", "pk")}
    return {name: found[used.lower()] for name, used in usernames.items() if used.lower() in found}


def ballots(video_ids: Sequence[int]) -> dict[tuple[int, int], HeldBallot]:
    """By video and labeller."""
    rows = Ballot.objects.filter(video__in=video_ids).values_list(
        "video", "labeller", *HeldBallot._fields
    )
    return {(video_id, user_id): HeldBallot(*rest) for video_id, user_id, *rest in rows}


def references(video_ids: Sequence[int]) -> Mapping[int, Marks]:
    return dict(Reference.objects.filter(video__in=video_ids).values_list("video", "marks"))


def imported_rulings(video_ids: Sequence[int]) -> Mapping[int, Marks]:
    rulings = Ruling.objects.filter(video__in=video_ids, imported=True, undone_at=None)
    return _by_video(rulings.values_list("video", "start_ms", "end_ms", "label_class"))


def instances(video_ids: Sequence[int]) -> Mapping[int, Marks]:
    rows = Instance.objects.filter(video__in=video_ids).order_by("start_ms")
    return _by_video(rows.values_list("video", "start_ms", "end_ms", "label_class"))


def _by_video(rows: Iterable[tuple[int, int, int, int]]) -> dict[int, Marks]:
    found: dict[int, Marks] = {}
    for video_id, start_ms, end_ms, class_id in rows:
        found.setdefault(video_id, []).append(Mark(start_ms, end_ms, class_id))
    return found
