"""The cast of every test: an admin, a lead, four labellers, and an outsider who runs a project."""

from django.test import Client

from annotator.actions import accounts, labelling, members, projects
from annotator.actions.revote import changing_video
from annotator.models import Assignment, Job, Media, Role
from annotator.pipelines.runner import run_job
from clipjury.algorithms.segments import Mark


class Team:
    def __init__(self):
        self.project = projects.create_project("Crowds")
        self.classes = {each.name: each for each in self.project.classes.all()}
        self.admin = self.member("admin", Role.ADMIN)
        self.lead = self.member("lead", Role.LEAD)
        self.labellers = [self.member(f"labeller-{number}") for number in range(1, 5)]
        self.elsewhere = projects.create_project("Elsewhere", ["X"])
        self.outsider = accounts.create_user("outsider")
        members.set_member(self.elsewhere, self.outsider, Role.ADMIN, labels=True)

    def member(self, name, role=Role.LABELLER, labels=None):
        user = accounts.create_user(name)
        members.set_member(self.project, user, role, labels)
        return user

    def video(self, name="street", seconds=100, project=None, **fields):
        """Ready to label, with rows but no files behind it."""
        project = project or self.project
        media, _ = Media.objects.get_or_create(
            sha256=name,
            defaults={
                **dict.fromkeys(["size_bytes", "width", "height", "frame_rate"], 10),
                **dict.fromkeys(["playable_key", "frame_times_key", "filmstrip_key"], "absent"),
                "thumbnail_key": "absent",
                "has_audio": False,
                "duration_ms": seconds * 1000,
            },
        )
        fields = {"group": name, "playable": True, "duration_ms": seconds * 1000, **fields}
        video = project.videos.create(name=name, media=media, **fields)
        with changing_video(video):
            pass
        video.refresh_from_db()
        return video

    def marks(self, *marks):
        """From (start in seconds, end in seconds, class name)."""
        return [Mark(round(a * 1000), round(b * 1000), self.classes[c].pk) for a, b, c in marks]

    def give(self, labeller, video):
        """Hand out this very video, where `take_next` would choose."""
        with changing_video(video):
            video.assignments.get_or_create(
                labeller=labeller, defaults={"state": Assignment.State.HELD}
            )

    def submit(self, labeller, video, *marks):
        self.give(labeller, video)
        _, ballot = labelling.submit_ballot(labeller, video, labelling.Draft(self.marks(*marks)))
        video.refresh_from_db()
        return ballot

    def vote(self, video, *ballots):
        """One list of marks for each labeller in turn."""
        for labeller, marks in zip(self.labellers, ballots, strict=False):
            self.submit(labeller, video, *marks)
        return video

    def agreed(self, name="street", *marks):
        return self.vote(self.video(name), *[marks or [(10, 20, "F")]] * 4)

    def disputed(self, name="square"):
        """F against LVG, two to two, on 10–20 s."""
        return self.vote(self.video(name), *[[(10, 20, "F")]] * 2, *[[(10, 20, "LVG")]] * 2)

    def match(self, first, second):
        """As if their first seconds had been taken for a shared intro."""
        stretch = {"first_ms": 0, "second_ms": 0, "length_ms": 3000, "mirrored": False}
        return self.project.matches.create(
            first=first, second=second, state="intro", insert=False, **stretch
        )

    def table(self):
        rows = self.project.instances.order_by("video__name", "start_ms")
        return [
            (r.video.name, r.start_ms / 1000, r.end_ms / 1000, r.label_class.name) for r in rows
        ]

    def work(self):
        """Run every queued job, as a worker would."""
        while job := Job.objects.filter(state=Job.State.QUEUED, held=False).order_by("id").first():
            run_job(job.pk, "test")

    def client(self, user):
        client = Client()
        if user:
            client.force_login(user, "annotator.logins.ModelBackend")
        return client

    def api(self, user, method, path, body=None):
        """`path` is under /api/v1/, and `~` in it stands for this project."""
        url = "/api/v1/" + path.replace("~", f"projects/{self.project.pk}")
        send = getattr(self.client(user), method.lower())
        return send(url) if method == "GET" else send(url, body or {}, "application/json")
