"""Labels from a file. An import applies whole or not at all, and a second time changes nothing."""

from collections.abc import Callable, Mapping, Sequence

from django.db import connection, transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotator.actions import accounts
from annotator.actions.ballots import store_ballots
from annotator.actions.bulk import assign_each, insert
from annotator.actions.classes import add_class
from annotator.actions.groups import regrouping
from annotator.actions.revote import changing, lock_project
from annotator.actions.youtube import add_youtube
from annotator.models import Assignment, Ballot, Project, Reference, Ruling, Sighting, User, Video
from annotator.queries import imports as held
from annotator.queries.import_plan import Change, Imported, Labels, Plan, plan
from annotator.queries.projects import current_class_ids
from annotator.queries.records import BATCH, batches
from clipjury.algorithms.segments import Mark, normalise

MAX_PARAMETERS = 32_000  # of one SQLite query; with more videos than this, all are locked


def import_labels(
    author: User | None,
    project: Project,
    labels: Labels,
    close: bool = False,
    reference: bool = False,
) -> Imported:
    """For labels whose videos and classes already have the project's names."""
    return carry_out(author, project, plan(author, project, labels, close, reference))


def carry_out(
    author: User | None,
    project: Project,
    planned: Plan,
    progress: Callable[[float], None] = lambda share_stored: None,
) -> Imported:
    """Only the videos that change are locked. Those that are unknown get their footage later."""
    report = planned.report
    if not (planned.changes or planned.downloads):
        return report
    gives_groups = any(change.group for change in planned.changes.values())
    with regrouping(project) if gives_groups else transaction.atomic():
        lock_project(project)  # against a merge of classes, or new rules that would miss our videos
        _settle_classes(project, planned)
        user_ids = _accounts({name for each in planned.changes.values() for name in each.marks})
        _make_videos(project, report.new_videos, planned.changes)
        videos = held.videos_named(project, list(planned.changes))
        changes = {video.id: planned.changes[name] for name, video in videos.items()}
        named = Q(pk__in=changes) if len(changes) <= MAX_PARAMETERS else Q()
        with changing(project, project.videos.filter(named)) as video_ids:
            for number, batch in enumerate(batches([pk for pk in video_ids if pk in changes])):
                progress(number * BATCH / len(changes))
                some = {video_id: changes[video_id] for video_id in batch}
                _describe(some)
                rows = {pk: each.marks[""] for pk, each in some.items() if "" in each.marks}
                if report.kind == "ballots":
                    _store_ballots(project, some, user_ids)
                elif report.kind == "references":
                    _store_references(rows)
                else:
                    _store_rulings(author, rows)
                _close(project, [video_id for video_id, each in some.items() if each.close])
        if planned.downloads:
            add_youtube(project, planned.downloads, query="Kinetics")
    return report


def _settle_classes(project: Project, planned: Plan) -> None:
    """Make the new classes, and follow any merge since the plan was made."""
    ids = current_class_ids(project)
    for number, name in enumerate(planned.report.new_classes, start=1):
        ids[-number] = add_class(project, name).pk
    if any(ids[pk] != pk for pk in planned.class_ids.values()):
        for change in planned.changes.values():
            for labeller, marks in change.marks.items():
                change.marks[labeller] = normalise(Mark(a, b, ids[pk]) for a, b, pk in marks)


def _accounts(labellers: set[str]) -> dict[str, int]:
    ids = held.user_ids(labellers)
    return ids | {name: accounts.create_user(name).pk for name in sorted(labellers - {"", *ids})}


def _make_videos(project: Project, names: Sequence[str], changes: Mapping[str, Change]) -> None:
    videos = []
    for name in names:
        change = changes[name]
        video = Video(project=project, name=name, duration_ms=change.duration_ms)
        video.group, video.given_group = change.group or name, change.group
        change.duration_ms = None
        videos.append(video)
    insert(videos, unique=["project", "name"], update=["name"])  # one may have come meanwhile


def _describe(changes: Mapping[int, Change]) -> None:
    """A length for videos whose footage has given none, and a group for those that have none."""
    lengths = {pk: each.duration_ms for pk, each in changes.items() if each.duration_ms}
    groups = {pk: each.group for pk, each in changes.items() if each.group}
    for field, given, lacking in (
        ("duration_ms", lengths, Q(playable=False)),
        ("given_group", groups, Q(given_group="")),
    ):
        video_ids = Video.objects.filter(lacking, pk__in=given).values_list("pk", flat=True)
        assign_each(Video, field, {pk: given[pk] for pk in video_ids})


def _store_ballots(
    project: Project, changes: Mapping[int, Change], user_ids: Mapping[str, int]
) -> None:
    earlier = held.ballots(list(changes))
    seen = set(Sighting.objects.filter(video__in=changes).values_list("video", "user"))
    ballots = []
    for video_id, change in changes.items():
        for labeller, marks in change.marks.items():
            key = video_id, user_ids[labeller]
            old = earlier.get(key)
            if not (old and old.status == Ballot.Status.COUNTED and old.marks == marks):
                ballot = Ballot(video_id=video_id, labeller_id=key[1], marks=marks)
                ballot.status = Ballot.Status.COUNTED
                ballot.revision = old.revision + 1 if old else 1
                ballot.blind = key not in seen and (old is None or old.blind)
                ballots.append(ballot)
    store_ballots(project, ballots, imported=True)
    for batch in batches([ballot.pk for ballot in ballots]):
        _hand_in(batch)


def _hand_in(ballot_ids: Sequence[int]) -> None:
    """Give each ballot its assignment. The new version keeps an editor that is open on one from
    saving its draft over the import. The ORM has no INSERT … SELECT, which spares the objects."""
    places = Assignment._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            INSERT INTO {places} (video_id, labeller_id, draft, state,
                                  sent_back, message, watched, version, worked_ms)
            SELECT video_id, labeller_id, marks, %s, FALSE, '', '[]', 0, 0
            FROM {Ballot._meta.db_table} WHERE id IN ({", ".join(["%s"] * len(ballot_ids))})
            ON CONFLICT (video_id, labeller_id) DO UPDATE SET draft = excluded.draft,
                state = excluded.state, sent_back = FALSE, version = {places}.version + 1
            """,
            [Assignment.State.SUBMITTED.value, *ballot_ids],
        )


def _close(project: Project, video_ids: list[int]) -> None:
    """Have those that are short of ballots voted on with what they have."""
    counted = Ballot.objects.filter(
        video__in=video_ids, status=Ballot.Status.COUNTED, set_aside=False
    )
    counts = dict(counted.values_list("video").annotate(Count("pk")))
    overrides = Video.objects.filter(pk__in=video_ids).values_list("pk", "ballots_override")
    short = {
        pk: counts.get(pk, 0)
        for pk, override in overrides
        if counts.get(pk, 0) < (project.labellers if override is None else override)
    }
    assign_each(Video, "ballots_override", short)


def _store_references(given: Mapping[int, held.Marks]) -> None:
    references = [Reference(video_id=video_id, marks=marks) for video_id, marks in given.items()]
    insert(references, unique=["video"], update=["marks"])


def _store_rulings(author: User | None, given: Mapping[int, held.Marks]) -> None:
    """A video's rows take the place of those that an earlier table gave it."""
    earlier = Ruling.objects.filter(video__in=given, imported=True, undone_at=None)
    earlier.update(undone_by=author, undone_at=timezone.now())
    rulings = [
        Ruling(
            video_id=video_id,
            start_ms=start_ms,
            end_ms=end_ms,
            label_class_id=class_id,
            author=author,
            imported=True,
        )
        for video_id, marks in given.items()
        for start_ms, end_ms, class_id in marks
    ]
    insert(rulings)
