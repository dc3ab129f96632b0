"""A project's progress and the quality of its labels, read from its running totals."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from annotator.models import BallotRevision, LabelClass, Project, User, Video
from annotator.queries.derivation import LENGTH_BINS_S, histogram
from annotator.queries.projects import classes, voters
from annotator.queries.records import of_project
from annotator.queries.totals import totals
from clipjury.algorithms import agreement
from clipjury.formats.build_summary import LengthBar

PACE_BALLOTS = 200
PACE_WINDOW = timedelta(days=7)


@dataclass(frozen=True)
class ClassTotal:
    label_class: LabelClass
    instances: int
    total_ms: int
    samples: int


@dataclass(frozen=True)
class Overview:
    videos: dict[str, int]  # by stage
    ballots: int
    ballots_owed: int
    expected_finish: datetime | None
    stuck_videos: int
    disputes: int
    stale_rulings: int
    disputed_ms: int
    sliver_ms: int
    fleiss_kappa: float | None
    classes: list[ClassTotal]
    lengths: list[LengthBar]


@dataclass(frozen=True)
class ClassOverlap:
    label_class: LabelClass
    iou: float | None


@dataclass(frozen=True)
class Confusion:
    one: LabelClass | None
    other: LabelClass | None
    share: float


@dataclass(frozen=True)
class Pair:
    one: User
    other: User
    cohen_kappa: float | None


@dataclass(frozen=True)
class LabellerRecord:
    labeller: User
    ballots: int
    agreement: float | None
    start_bias_ms: float | None
    end_bias_ms: float | None
    gold: float | None
    pace: float | None  # minutes of work for a minute of footage


@dataclass(frozen=True)
class Quality:
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    classes: list[ClassOverlap]
    confusions: list[Confusion]
    pairs: list[Pair]
    labellers: list[LabellerRecord]


def overview(project: Project) -> Overview:
    counts = totals(project)
    return Overview(
        videos={stage: counts["stage", stage] for stage in Video.Stage.values},
        ballots=counts["ballots",],
        ballots_owed=counts["owed",],
        expected_finish=_expected_finish(project, counts["owed",]),
        stuck_videos=counts["stuck",],
        disputes=counts["disputes",],
        stale_rulings=counts["stale_rulings",],
        disputed_ms=counts["disputed_ms",],
        sliver_ms=counts["sliver_ms",],
        fleiss_kappa=agreement.fleiss_kappa(counts),
        classes=[
            ClassTotal(
                each, *(counts[kind, each.pk] for kind in ("instances", "class_ms", "samples"))
            )
            for each in classes(project)
        ],
        lengths=histogram({from_s: counts["length", from_s] for from_s in LENGTH_BINS_S}),
    )


def _expected_finish(project: Project, owed: int) -> datetime | None:
    """At the pace of the latest ballots, nights and weekends included."""
    now = timezone.now()
    recent = BallotRevision.objects.filter(
        of_project(project, "ballot__video"),
        number=1,
        imported=False,
        created_at__gt=now - PACE_WINDOW,
    )
    times = list(recent.order_by("-created_at").values_list("created_at", flat=True)[:PACE_BALLOTS])
    return now + (now - times[-1]) / len(times) * owed if owed and len(times) >= 10 else None


def quality(project: Project) -> Quality:
    counts = totals(project, pairs=True)
    by_id = {each.pk: each for each in classes(project)}
    overlaps = agreement.class_iou(counts)
    users = {str(user.pk): user for user in voters(project)}
    records = agreement.labeller_quality(counts)
    return Quality(
        fleiss_kappa=agreement.fleiss_kappa(counts),
        krippendorff_alpha=agreement.krippendorff_alpha(counts),
        classes=[ClassOverlap(each, overlaps.get(pk)) for pk, each in by_id.items()],
        confusions=[
            Confusion(by_id.get(one), by_id.get(other), share)
            for one, other, share in agreement.confusions(counts)
        ],
        pairs=[
            Pair(users[one], users[other], kappa)
            for (one, other), kappa in agreement.cohen_kappas(counts).items()
        ],
        labellers=[_record(user, records.get(key), counts) for key, user in users.items()],
    )


def _record(
    user: User, quality: agreement.Quality | None, counts: Counter[agreement.Key]
) -> LabellerRecord:
    footage_ms = counts["footage_ms", user.pk]
    return LabellerRecord(
        user,
        counts["done", user.pk],
        *(quality or agreement.Quality(None, None, None, None)),
        pace=counts["worked_ms", user.pk] / footage_ms if footage_ms else None,
    )
