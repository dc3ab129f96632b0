"""The labels behind a build, as they are when it is made. People get pseudonyms, here and once."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.utils.crypto import salted_hmac

from annotator.models import Ballot, Build, Ruling, Video
from annotator.queries import guidelines
from annotator.queries.build_plan import Plan
from annotator.queries.totals import totals
from clipjury.algorithms.agreement import fleiss_kappa
from clipjury.formats.release import Release


class Evidence:
    """Read in the plan's transaction, so that these ballots and rulings give its table."""

    def __init__(self, build: Build) -> None:
        self.project = project = build.project
        voted = project.videos.filter(stage=Video.Stage.VOTED, practice=False)
        facts = voted.values(
            "id", "source", "duration_ms", "licence", "link", "offset_ms", "title", "channel"
        )
        self.facts = {video["id"]: video for video in facts}
        counted = Ballot.objects.filter(status=Ballot.Status.COUNTED, set_aside=False)
        self.ballots = list(
            counted.filter(video__in=voted).values_list("video", "labeller", "marks")
        )
        in_force = Ruling.objects.filter(video__in=voted, undone_at=None)
        self.rulings = list(in_force.values_list("video", "start_ms", "end_ms", "label_class"))
        self.guideline = guidelines.current(project)
        self.counts = totals(project)

    def release(self, build: Build, plan: Plan) -> Release:
        return Release(
            project=self.project.name,
            number=build.number,
            hash=build.hash,
            date=build.created_at.date().isoformat(),
            settings=plan.settings,
            summary=build.figures,
            labellers=self.project.labellers,
            unanimous=self.project.unanimous,
            split_slivers=self.project.split_slivers,
            fleiss_kappa=fleiss_kappa(self.counts),
            guideline=self.guideline.text,
            class_guidelines=[self.guideline.classes.get(str(c.pk), "") for c in plan.classes],
            videos=self._videos(plan),
        )

    def _videos(self, plan: Plan) -> list[Any]:
        index_of = {each.pk: index for index, each in enumerate(plan.classes)}
        pseudonym = cache(self._pseudonym)
        ballots, rulings = defaultdict(list), defaultdict(list)
        for video_id, labeller_id, marks in self.ballots:
            indexed = [(start_ms, end_ms, index_of[pk]) for start_ms, end_ms, pk in marks]
            ballots[video_id].append((pseudonym(labeller_id), indexed))
        for video_id, start_ms, end_ms, class_id in self.rulings:
            rulings[video_id].append((start_ms, end_ms, index_of.get(class_id)))
        built = {video.id for video in plan.built}
        return [
            {
                **_public(self.facts[video.id]),
                "name": video.name,
                "group": plan.group_of[video.group],
                "side": plan.side_of(video) if video.id in built else None,
                "source_hash": video.sha256,
                "instances": plan.table[video.id],
                "ballots": dict(sorted(ballots[video.id])),
                "rulings": rulings[video.id],
            }
            for video in plan.videos
            if video.id in self.facts
        ]

    def _pseudonym(self, user_id: int) -> str:
        """The same in all of a project's releases, and no clue to the person without the key."""
        digest = salted_hmac("pseudonym", f"{self.project.pk}:{user_id}", algorithm="sha256")
        return f"labeller-{digest.hexdigest()[:10]}"


def _public(facts: Any) -> dict[str, Any]:
    """A file's title is its name on someone's disk."""
    if facts["source"] == Video.Source.YOUTUBE:
        return dict(facts)
    return {**facts, "title": ""}
