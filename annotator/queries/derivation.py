"""What follows from a video's record: its standing, table rows, disputes and share of the totals.

Nothing here writes, so a change of settings can be previewed with the code that applies it.
"""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.models import Assignment, Dispute, Instance, Project, Ruling, Video
from annotator.queries.records import Record
from clipjury.algorithms import agreement
from clipjury.algorithms.segments import clip, overlay
from clipjury.algorithms.stakes import samples_at_stake
from clipjury.algorithms.vote import Item, Part
from clipjury.algorithms.windows import sample_count
from clipjury.formats.build_summary import LengthBar

# Where each bar of the histogram of instance lengths starts.
LENGTH_BINS_S = (0, 0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600)


class Standing(NamedTuple):
    """The fields of `Video` that are derived."""

    stage: str
    ballots_wanted: int
    ballots_counted: int
    places_taken: int
    on_offer: bool
    stuck: bool


@dataclass
class Derived:
    standing: Standing
    needless_holds: list[int]  # assignments whose place is gone
    counts: Counter[agreement.Key]
    instances: list[Instance] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)


def derive(
    record: Record, project: Project, labeller_ids: set[int], with_agreement: bool = True
) -> Derived:
    derived = _derive_standing(record, project, labeller_ids)
    if derived.standing.stage == Video.Stage.VOTED and not record.video.practice:
        _derive_table(derived, record, project)
        if with_agreement:
            ballots = {str(labeller_id): marks for labeller_id, marks in record.ballots.items()}
            tally = agreement.tally(ballots, record.video.duration_ms, record.reference)
            derived.counts.update(tally)
    derived.counts = +derived.counts
    return derived


def ruling_basis(record: Record, ruling: Ruling) -> str:
    """Changes when the ballots under a ruling do, whatever their order."""
    under = sorted(
        [tuple(mark) for mark in clip(counted, ruling.start_ms, ruling.end_ms)]
        for counted in record.counted
    )
    return hashlib.sha256(repr(under).encode()).hexdigest()


def length_bin(length_ms: int) -> float:
    return LENGTH_BINS_S[bisect_right(LENGTH_BINS_S, length_ms / 1000) - 1]


def histogram(counts: Mapping[float, int]) -> list[LengthBar]:
    """From instances by `length_bin`, without the empty bars at either end."""
    bars = [
        LengthBar(from_s=from_s, below_s=below_s, instances=counts.get(from_s, 0))
        for from_s, below_s in zip(LENGTH_BINS_S, [*LENGTH_BINS_S[1:], None], strict=True)
    ]
    used = [index for index, bar in enumerate(bars) if bar.instances] or [0, len(bars) - 1]
    return bars[used[0] : used[-1] + 1]


def _derive_standing(record: Record, project: Project, labeller_ids: set[int]) -> Derived:
    video, counted = record.video, len(record.ballots)
    if video.ballots_override is not None:
        wanted = video.ballots_override
    elif video.practice:
        wanted = max(1, len(labeller_ids | record.ballots.keys()))
    else:
        wanted = project.labellers

    holds = [place for place in record.places if place.state == Assignment.State.HELD]
    needless = [
        hold
        for hold in holds
        if video.excluded
        or hold.labeller_id not in labeller_ids
        or (counted >= wanted and not hold.sent_back)
    ]
    holders = {hold.labeller_id for hold in holds if hold not in needless}

    if video.excluded:
        stage = Video.Stage.EXCLUDED
    elif counted >= wanted and not holders:
        stage = Video.Stage.VOTED
    elif video.playable and video.unscreened and (project.screening or video.proposed_by_id):
        stage = Video.Stage.SCREENING
    else:
        stage = Video.Stage.OPEN if video.playable else Video.Stage.WAITING

    # `access.could_be_given`, from the other side.
    spent = {place.labeller_id for place in record.places if place.state in Assignment.FINISHED}
    spent |= record.seen_by - {place.labeller_id for place in record.places if place.sent_back}
    spent = (spent | holders) & labeller_ids
    on_offer = stage == Video.Stage.OPEN and counted + len(holders) < wanted
    stuck = on_offer and not holders and spent == labeller_ids

    counts: Counter[agreement.Key] = Counter({("stage", str(stage)): 1, ("stuck",): int(stuck)})
    if not video.excluded:
        counts["ballots",] = counted
        counts["owed",] = max(0, wanted - counted)
    if on_offer:
        counts["on_offer",] = 1
        counts.update(("spent", labeller_id) for labeller_id in spent)
    counts.update(("holds", labeller_id) for labeller_id in holders)
    for place in record.places:
        if place.state == Assignment.State.SUBMITTED:
            counts["done", place.labeller_id] = 1
            if place.worked_ms and video.duration_ms:
                counts["worked_ms", place.labeller_id] = place.worked_ms
                counts["footage_ms", place.labeller_id] = video.duration_ms

    standing = Standing(stage, wanted, counted, counted + len(holders), on_offer, stuck)
    return Derived(standing, [hold.id for hold in needless], counts)


def _derive_table(derived: Derived, record: Record, project: Project) -> None:
    outcome, sampling, counts = record.outcome(project), project.sampling, derived.counts
    for instance in outcome.instances:
        length_ms = instance.end_ms - instance.start_ms
        derived.instances.append(
            Instance(
                project_id=project.pk,
                video_id=record.video.pk,
                start_ms=instance.start_ms,
                end_ms=instance.end_ms,
                length_ms=length_ms,
                label_class_id=instance.label,
                support=instance.support,
                ballots=len(record.ballots),
                ruled=instance.ruled,
                from_sliver=instance.from_sliver,
            )
        )
        counts["instances", instance.label] += 1
        counts["class_ms", instance.label] += length_ms
        counts["samples", instance.label] += sample_count(length_ms, sampling)
        counts["length", length_bin(length_ms)] += 1
    counts["sliver_ms",] = sum(sliver.end_ms - sliver.start_ms for sliver in outcome.slivers)

    for item in outcome.items:
        samples = samples_at_stake(item, outcome.instances, sampling)
        derived.disputes.append(queued(record, item, samples, stale_ruling=False))
        counts["disputes",] += 1
        counts["disputed_ms",] += sum(part.end_ms - part.start_ms for part in item.parts)
    for start_ms, end_ms, position in overlay(record.ruled):
        ruling = record.rulings[position]
        if ruling.basis and ruling.basis != ruling_basis(record, ruling):
            item = Item(start_ms, end_ms, (Part(start_ms, end_ms, (ruling.label_class_id,)),))
            samples = sample_count(end_ms - start_ms, sampling)
            derived.disputes.append(queued(record, item, samples, stale_ruling=True))
            counts["stale_rulings",] += 1


def queued(record: Record, item: Item[int], samples: int, stale_ruling: bool) -> Dispute:
    choices = sorted({choice or 0 for part in item.parts for choice in part.leading})
    return Dispute(
        project_id=record.video.project_id,
        video=record.video,
        start_ms=item.start_ms,
        end_ms=item.end_ms,
        parts=item.parts,
        choices=f",{','.join(map(str, choices))},",
        samples=samples,
        stale_ruling=stale_ruling,
    )
