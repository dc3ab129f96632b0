"""A project in mid-study, with some of everything in proportion to its videos. All is scripted."""

from random import Random

from django.conf import settings
from django.db import transaction

from annotator import storage
from annotator.actions import accounts, classifications, guidelines, jobs, suspects
from annotator.actions.bulk import assign, insert
from annotator.actions.groups import regrouping
from annotator.actions.imports import import_labels
from annotator.actions.revote import changing
from annotator.models import (
    AuditEntry,
    CopySearch,
    FrameStore,
    Invitation,
    Job,
    Match,
    Media,
    Note,
    Ruling,
    Suspect,
    User,
    Video,
)
from annotator.pipelines.ingest import ingest
from benchmarks.tools.study import DURATION_MS, scripted
from clipjury.algorithms.smoothing import Scored
from clipjury.formats.labels import read_labels
from clipjury.formats.marks import marks_lines
from clipjury.formats.windows import window_line
from tests.app.building import build
from tests.app.running import scripted_run
from tests.site import PASSWORD
from tests.videos import numbered_video


def write_marks(path, videos, seed):
    """Every tenth video has only two of its four ballots."""

    def renamed(number, ballots):
        kept = list(ballots.values())[: 2 if number % 10 == 9 else 4]
        return {f"labeller-{n}": marks for n, marks in enumerate(kept, 1)}

    rows = enumerate(scripted(videos, seed))
    lines = marks_lines((name, ms, renamed(n, ballots)) for n, (name, ms, ballots) in rows)
    with path.open("w") as file:
        file.writelines(lines)
    return path


def copy_of(row, **changes):
    fields = {f.attname: getattr(row, f.attname) for f in row._meta.concrete_fields}
    return type(row)(**{**fields, "id": None, **changes})


class Study:
    """`arguments` has one of everything that an address can name, by the name of its parameter."""

    def __init__(self, team, videos, folder):
        self.team, self.project, self.folder = team, team.project, folder
        self.random = Random(videos)
        self.site_admin = User.objects.create_superuser("site-admin", password=PASSWORD)
        self.marks = write_marks(folder / "marks.csv", videos, seed=1)
        import_labels(None, self.project, read_labels(self.marks))
        self._give_footage()
        self._add_what_people_do()
        self.unused = build(team, seed=9)
        self.earlier, self.build = self._train(), self._train()
        self.run = self.build.runs.get()
        self._add_what_models_give()
        self._pick_one_of_each()

    def _give_footage(self):
        """Each video has rows of its own, which name the files of one real video."""
        self.project.size = 32
        self.project.save()
        self.clip = self.folder / "clip.mp4"
        numbered_video(self.clip, rate="2", seconds=DURATION_MS // 1000, size=(80, 64))
        real, _ = ingest(self.project, self.clip, "real")
        self.team.work()
        real.refresh_from_db()
        self.real, store = real, real.media.stores.get()
        ids = list(self.project.videos.filter(media=None).values_list("pk", flat=True))
        media = Media.objects.bulk_create(copy_of(real.media, sha256=f"{pk:064}") for pk in ids)
        FrameStore.objects.bulk_create(copy_of(store, media_id=each.pk) for each in media)
        done = Job.objects.bulk_create(copy_of(real.job) for _ in ids)
        with changing(self.project, self.project.videos.all()):
            for number, (pk, own, job) in enumerate(zip(ids, media, done, strict=True)):
                footage = {"media": own.pk, "job": job.pk, "playable": True, "source": "file"}
                assign(Video, [pk], given_group=f"camera-{number // 2}", **footage)
                insert([CopySearch(video_id=pk, media=own)])
        self.ids = ids

    def _add_what_people_do(self):
        team, some = self.team, self.ids[::10]
        stretch = {"first_ms": 0, "second_ms": 0, "length_ms": 3000, "mirrored": False}
        pairs = zip(some, self.ids[1::10], strict=True)
        insert(
            [
                Match(
                    project=self.project,
                    first_id=a,
                    second_id=b,
                    state="joined",
                    insert=False,
                    **stretch,
                )
                for a, b in pairs
            ]
        )
        with regrouping(self.project):
            pass
        insert([Note(video_id=pk, author=team.labellers[1], text="Is this one?") for pk in some])
        insert([AuditEntry(project=self.project, text="Scripted") for _ in some])
        with changing(self.project, self.project.videos.all()):
            ruled = {"start_ms": 0, "end_ms": 900, "label_class": team.classes["N"]}
            insert([Ruling(video_id=pk, author=team.lead, **ruled) for pk in some])

    def _train(self):
        def guess(video, actual, sample):
            wrong = self.random.choice(list(self.team.classes))
            return actual if self.random.random() < 0.8 else wrong, 0.7

        made = build(self.team, seed=self.project.builds.count())
        scripted_run(self.team, made, guess)
        return made

    def _add_what_models_give(self):
        instances = self.project.instances.order_by("pk").values(
            "video_id", "start_ms", "end_ms", "label_class_id"
        )
        doubt = {"predicted_class": self.team.classes["F"], "confidence": 0.9, "margin": 0.5}
        found = [
            Suspect(project=self.project, run=self.run, **row, **doubt) for row in instances[::10]
        ]
        with transaction.atomic():
            suspects.record_check(self.project, found, self.ids[9::10])

        media = self.real.media
        self.footage = classifications.start(self.run, "new", "", media.original_key)
        scores = dict.fromkeys(self.team.classes, 0.25)
        windows = (Scored(ms, ms + 2000, scores) for ms in range(0, DURATION_MS - 2000, 1000))
        path = settings.HOME / "scratch" / "windows"
        path.write_text("".join(window_line("new", window) for window in windows))
        key = storage.publish(path, f"footage/{self.footage.pk}/windows.jsonl")
        classifications.record(self.footage, DURATION_MS, media.playable_key, key)
        Job.objects.filter(pk=self.footage.job_id).update(state=Job.State.DONE)

    def _pick_one_of_each(self):
        team = self.team
        (self.folder / "empty").touch()
        storage.publish(self.folder / "empty", "absent")  # what `team.video` names
        voted = team.disputed()
        self.started = team.vote(team.video("started"), [(10, 20, "F")])
        self.held = team.vote(team.video("held"), *[[(10, 20, "F")]] * 3)
        team.give(team.labellers[3], self.held)
        self.unscreened = team.video("proposed", unscreened=True, proposed_by=team.lead)
        self.failed = jobs.enqueue(self.project, Job.Kind.BUILD)
        jobs.cancel(self.failed)
        link = accounts.issue_link(Invitation.Purpose.PASSWORD, team.lead)
        self.arguments = {
            "project_id": self.project.pk,
            "video_id": voted.pk,
            "user_id": team.labellers[1].pk,
            "class_id": team.classes["F"].pk,
            "ruling_id": Ruling.objects.first().pk,
            "note_id": Note.objects.first().pk,
            "example_id": guidelines.add_example(voted, *team.marks((10, 20, "F"))).pk,
            "job_id": self.build.job_id,
            "build_id": self.build.pk,
            "match_id": Match.objects.first().pk,
            "run_id": self.run.pk,
            "classification_id": self.footage.pk,
            "file": "weights",
            "token": link.split("/")[-2],
            "token_key": "none",
            "upload_id": self.project.uploads.create(author=team.lead, size_bytes=9, wishes={}).pk,
        }
