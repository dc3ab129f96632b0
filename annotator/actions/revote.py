"""The one writer of everything that is derived from ballots, assignments and rulings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import QuerySet

from annotator.actions.bulk import insert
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


def lock(videos: QuerySet[Video]) -> list[int]:
    """Take the videos' row locks, always in one order. Whoever changes their ballots, assignments
    or rulings does this first: else, on PostgreSQL, two last submits would each count three."""
    locked = videos.select_for_update(no_key=True, of=["self"]).order_by("pk")
    return list(locked.values_list("pk", flat=True))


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
        video.refresh_from_db(from_queryset=Video.objects.select_for_update(no_key=True))
        yield
        revote(video.project_id, [video.pk])


def revote(project_id: int, video_ids: Sequence[int]) -> None:
    """Bring locked videos' standing, instances and disputes, and the totals, up to date."""
    # Read after the locks, so that a change of settings which held them is seen.
    project = Project.objects.get(pk=project_id)
    labellers = labeller_ids(project)
    change: Counter[str] = Counter()
    for batch in batches(video_ids):
        change.update(_revote_batch(project, labellers, records(batch)))
    _add_to_totals(project, change)


def _revote_batch(project: Project, labellers: set[int], batch: list[Record]) -> Counter[str]:
    stored = VideoTally.objects.filter(video__in=[record.video.pk for record in batch])
    old_counts = dict(stored.values_list("video", "counts"))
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
        Video.objects.filter(pk__in=video_ids).update(**standing._asdict())
    if lapsed:
        Assignment.objects.filter(pk__in=lapsed).update(state=Assignment.State.LAPSED)
    if were_voted := [r.video.pk for r in batch if r.video.stage == Video.Stage.VOTED]:
        Instance.objects.filter(video__in=were_voted).delete()
        Dispute.objects.filter(video__in=were_voted).delete()
    insert(instances)
    Dispute.objects.bulk_create(disputes)
    VideoTally.objects.bulk_create(
        tallies, update_conflicts=True, unique_fields=["video"], update_fields=["counts"]
    )
    _note_bases(batch)
    return change


def _note_bases(batch: list[Record]) -> None:
    """A new ruling rests on the ballots as they are now."""
    by_basis = defaultdict(list)
    for record in batch:
        for ruling in record.rulings:
            if not ruling.basis:
                by_basis[ruling_basis(record, ruling)].append(ruling.pk)
    for basis, ruling_ids in by_basis.items():
        for some in batches(ruling_ids):
            Ruling.objects.filter(pk__in=some).update(basis=basis)


def forget(project: Project, video_ids: Sequence[int]) -> None:
    """Take locked videos out of the totals, before they are deleted."""
    change: Counter[str] = Counter()
    for batch in batches(video_ids):
        for counts in VideoTally.objects.filter(video__in=batch).values_list("counts", flat=True):
            change.subtract(counts)
    _add_to_totals(project, change)


def _add_to_totals(project: Project, change: Counter[str]) -> None:
    # The ORM's upsert can only overwrite. Sorted keys keep two transactions from deadlocking.
    table = Total._meta.db_table
    rows = [(project.pk, key, value) for key, value in sorted(change.items()) if value]
    with connection.cursor() as cursor:
        for batch in batches(rows):
            cursor.execute(
                f"INSERT INTO {table} (project_id, key, value) "
                f"VALUES {', '.join(['(%s, %s, %s)'] * len(batch))} "
                "ON CONFLICT (project_id, key) "
                f"DO UPDATE SET value = {table}.value + excluded.value",
                [cell for row in batch for cell in row],
            )
