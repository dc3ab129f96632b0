"""Filing footage in the index, and joining the videos that share some."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotator.actions import audit
from annotator.actions.bulk import assign
from annotator.actions.groups import regrouping
from annotator.actions.revote import lock, lock_project
from annotator.actions.videos import prepare_again
from annotator.errors import Conflict
from annotator.models import CopySearch, FootageKey, Match, Project, Video
from annotator.queries import duplicates
from annotator.queries.records import batches
from clipjury.algorithms.matches import Kind, Shared
from clipjury.processes import Cancelled


def _lock_unchanged(video: Video, others: Collection[Video] = ()) -> dict[int, Video]:
    """Those of the others that still exist, with the footage that they had."""
    media_ids = {each.pk: each.media_id for each in (video, *others)}
    now = Video.objects.filter(pk__in=lock(Video.objects.filter(pk__in=media_ids)))
    unchanged = {each.pk: each for each in now if each.media_id == media_ids[each.pk]}
    if not unchanged.pop(video.pk, None):
        raise Cancelled
    return unchanged


@transaction.atomic
def file_footage(video: Video, keys: Collection[int]) -> None:
    """Put a video in the index, in place of any footage that it had before."""
    lock_project(video.project)  # so that it gets no new match meanwhile
    its_own = Match.objects.filter(Q(first=video) | Q(second=video))
    outdated = its_own.exclude(state=Match.State.UNDONE)
    if outdated.exists():
        with regrouping(video.project):
            outdated.delete()
    _lock_unchanged(video)
    CopySearch.objects.filter(video=video).delete()
    FootageKey.objects.filter(video=video).delete()
    FootageKey.objects.bulk_create(
        FootageKey(project_id=video.project_id, key=key, video=video) for key in sorted(keys)
    )


def record_matches(video: Video, found: Mapping[Video, Shared]) -> None:
    """Each stretch has `video` as its first. A pair that has a match already keeps it."""
    with regrouping(video.project) if found else transaction.atomic():
        others = _lock_unchanged(video, found)
        shared = {other.pk: stretch for other, stretch in found.items() if other.pk in others}
        assert video.media_id
        CopySearch.objects.create(video=video, media_id=video.media_id)
        if not shared:
            return
        apart = _kept_apart(video)
        made = [
            _match(video, others[other_id], stretch, others[other_id].media_id in apart)
            for other_id, stretch in shared.items()
        ]
        Match.objects.bulk_create(made, ignore_conflicts=True)
        _part_idents(shared)


def _kept_apart(video: Video) -> set[int]:
    """The files that a lead has parted from this one's, under whichever IDs."""
    undone = video.project.matches.filter(state=Match.State.UNDONE)
    pairs = undone.filter(Q(first__media=video.media_id) | Q(second__media=video.media_id))
    media_ids = {pk for pair in pairs.values_list("first__media", "second__media") for pk in pair}
    return media_ids - {video.media_id}


def _match(video: Video, other: Video, shared: Shared, apart: bool) -> Match:
    if other.pk < video.pk:
        video, other, shared = other, video, shared.swapped()
    # The last tenth of a second can reach past a video's end.
    left_ms = (
        (video.duration_ms or 0) - shared.first_ms,
        (other.duration_ms or 0) - shared.second_ms,
    )
    state = Match.State.INTRO if shared.kind == Kind.INTRO else Match.State.JOINED
    return Match(
        project_id=video.project_id,
        first=video,
        second=other,
        first_ms=shared.first_ms,
        second_ms=shared.second_ms,
        length_ms=max(0, min(shared.length_ms, *left_ms)),
        mirrored=shared.mirrored,
        state=Match.State.UNDONE if apart else state,
        insert=shared.kind == Kind.INSERT,
    )


def _part_idents(shared: Mapping[int, Shared]) -> None:
    """Two videos were joined by a shot that has now turned out to be their channel's ident."""
    intros = {pk: stretch.swapped() for pk, stretch in shared.items() if stretch.kind == Kind.INTRO}
    inserts = Match.objects.filter(
        first__in=intros, second__in=intros, state=Match.State.JOINED, insert=True
    )
    idents = [m.pk for m in inserts if intros[m.first_id].is_mostly(m.first_ms, m.length_ms)]
    inserts.filter(pk__in=idents).update(state=Match.State.INTRO)


def decide(project: Project, matches: QuerySet[Match], joined: bool) -> int:
    """A lead's word on these matches, which no later search changes. Gives how many changed."""
    state = Match.State.JOINED if joined else Match.State.UNDONE
    with regrouping(project):
        wanted = matches.exclude(state=state)
        chosen = list(wanted if joined else wanted.exclude(first__media=F("second__media")))
        if not chosen and wanted.exists():
            raise Conflict("These are the same file, which is never split. Delete one of them.")
        assign(Match, [match.pk for match in chosen], state=state, insert=False)
        if chosen:
            more = f", and {len(chosen) - 1} more pairs" if len(chosen) > 1 else ""
            audit.record(f"{state.label}: {chosen[0]}{more}", project)
    return len(chosen)


def search_again(project: Project) -> int:
    """Queue the videos whose search failed. What was made from them before is not made again."""
    with transaction.atomic():
        video_ids = lock(duplicates.unsearched(project))
        for batch in batches(video_ids):
            for video in project.videos.filter(pk__in=batch).select_related("job"):
                prepare_again(video)
    return len(video_ids)
