"""The one writer of everything that is derived from ballots, assignments and rulings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from annotator.actions.bulk import assign, assign_each, insert, insert_values
from annotator.compiled import compiled, first
from annotator.errors import Conflict
from annotator.models import (
    Assignment,
    Dispute,
    Instance,
    Project,
    Ruling,
    Total,
    Video,
    VideoTally,
)
from annotator.queries.derivation import Standing, derive, ruling_basis
from annotator.queries.records import Record, batches, labeller_ids, records
from annotator.queries.totals import encode


def lock_project(project: Project) -> None:
    """Inside a transaction, and before any of its videos is locked. Brings it up to date."""
    try:
        project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
    except Project.DoesNotExist:
        raise Conflict(f"{project} was deleted just now.") from None


def _for_update(videos: QuerySet[Video]) -> QuerySet[Video]:
    return videos.select_for_update(no_key=True, of=["self"]).order_by("pk")


def lock(videos: QuerySet[Video]) -> list[int]:
    """Take the videos' row locks, always in one order. Whoever changes their ballots, assignments
    or rulings does this first: else, on PostgreSQL, two last submits would each count three."""
    return list(_for_update(videos).values_list("pk", flat=True))


@compiled
def _locked(video_id: int) -> QuerySet[Video]:
    return _for_update(Video.objects.filter(pk=video_id))


def lock_video(video_id: int) -> Video | None:
    """`lock` for one video, which it gives as it now is."""
    return first(_locked(video_id))


@compiled
def _projects(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


@compiled
def _tallies(video_ids: Sequence[int]) -> QuerySet[VideoTally, tuple[int, dict[str, int]]]:
    return VideoTally.objects.filter(video__in=video_ids).values_list("video", "counts")


@contextmanager
def changing(project: Project, videos: QuerySet[Video]) -> Iterator[list[int]]:
    """One transaction: lock the videos, let the block change them, and re-vote."""
    with transaction.atomic():
        video_ids = lock(videos)
        yield video_ids
        revote(project.pk, video_ids)


@contextmanager
def changing_video(video: Video) -> Iterator[None]:
    """`changing` for one video, which the block finds up to date."""
    with transaction.atomic():
        if not (fresh := lock_video(video.pk)):
            raise Conflict("This video was deleted just now.")
        vars(video).update(vars(fresh))
        (video.project,) = _projects(video.project_id)
        yield
        revote(video.project_id, [video.pk])


def revote(project_id: int, video_ids: Sequence[int]) -> None:
    """Bring locked videos' standing, instances and disputes, and the totals, up to date."""
    # Read after the locks, so that a change of settings which held them is seen.
    (project,) = _projects(project_id)
    labellers = labeller_ids(project)
    change: Counter[str] = Counter()
    for batch in batches(video_ids):
        change.update(_revote_batch(project, labellers, records(batch)))
    _add_to_totals(project, change)


def _revote_batch(project: Project, labellers: set[int], batch: list[Record]) -> Counter[str]:
    old_counts = dict(_tallies([record.video.pk for record in batch]))
    change: Counter[str] = Counter()
    standings: defaultdict[Standing, list[int]] = defaultdict(list)
    lapsed, instances, disputes, tallies = [], [], [], []
    for record in batch:
        video, derived = record.video, derive(record, project, labellers)
        if derived.standing != tuple(getattr(video, name) for name in Standing._fields):
            standings[derived.standing].append(video.pk)
        lapsed += derived.needless_holds
        instances += derived.instances
        disputes += derived.disputes
        counts = {encode(key): value for key, value in derived.counts.items()}
        if counts != old_counts.get(video.pk):
            tallies.append(VideoTally(video_id=video.pk, counts=counts))
            change.update(counts)
            change.subtract(old_counts.get(video.pk, {}))

    for standing, video_ids in standings.items():
        assign(Video, video_ids, **standing._asdict())
    assign(Assignment, lapsed, state=Assignment.State.LAPSED)
    if were_voted := [r.video.pk for r in batch if r.video.stage == Video.Stage.VOTED]:
        Instance.objects.filter(video__in=were_voted).delete()
        Dispute.objects.filter(video__in=were_voted).delete()
    insert(instances)
    insert(disputes)
    insert(tallies, unique=["video"], update=["counts"])
    _note_bases(batch)
    return change


def _note_bases(batch: list[Record]) -> None:
    """A new ruling rests on the ballots as they are now."""
    new = {r.pk: ruling_basis(record, r) for record in batch for r in record.rulings if not r.basis}
    assign_each(Ruling, "basis", new)


def forget(project: Project, video_ids: Sequence[int]) -> None:
    """Take locked videos out of the totals, before they are deleted."""
    change: Counter[str] = Counter()
    for batch in batches(video_ids):
        for _, counts in _tallies(batch):
            change.subtract(counts)
    _add_to_totals(project, change)


def _add_to_totals(project: Project, change: Counter[str]) -> None:
    # The ORM's upsert can only overwrite. Sorted keys keep two transactions from deadlocking.
    rows = [(project.pk, key, value) for key, value in sorted(change.items()) if value]
    total = f"{Total._meta.db_table}.value + excluded.value"
    add = f"ON CONFLICT (project_id, key) DO UPDATE SET value = {total}"
    insert_values(Total, ["project", "key", "value"], rows, add)
