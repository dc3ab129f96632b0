from annotator.actions import accounts, jobs
from annotator.management import address
from annotator.management.commands import serve
from annotator.management.foreground import progress_bar, run_jobs
from annotator.models import Invitation
from annotator.pipelines import demo


class Command(serve.Command):
    help = "Make a project of synthetic scenes and scripted ballots, then serve it."

    def before_serving(self) -> None:
        self.say("The demo's scenes are drawn and its ballots scripted: all of it is synthetic.")
        project = demo.project()
        with jobs.kept_from_workers(), progress_bar() as bar:
            drawn = bar.track(demo.draw(project), demo.VIDEOS, description="Drawing")
            job_ids = [video.job_id for video in drawn if video.job_id]
        run_jobs(job_ids, "Preparing")
        demo.script_ballots(project)
        self.say("Nothing needs the network, but training `quick` downloads its backbone once.")
        for role, user in demo.people(project).items():
            link = address.absolute(accounts.issue_link(Invitation.Purpose.DEMO, user))
            self.stdout.write(f"Log in as {role + ':':<9} {link}")
        super().before_serving()
