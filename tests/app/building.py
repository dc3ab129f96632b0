"""Tables to build from: with real footage, or with rows alone where no frame is read."""

from annotator.actions import builds
from annotator.models import FrameStore
from annotator.pipelines.ingest import ingest
from clipjury.media.recipe import RECIPE_VERSION
from tests.videos import numbered_video


def labelled(team, name, *marks):
    """A video that one ballot decides, with the row of a frame store but no file."""
    video = team.video(name, ballots_override=1)
    sampling = team.project.sampling
    FrameStore.objects.get_or_create(
        media=video.media, fps=sampling.fps, size=sampling.size, recipe=RECIPE_VERSION, key="absent"
    )
    return team.vote(video, marks or [(10, 20, "F")])


def filmed(team, path, name, *marks, seconds=8, first_number=0):
    """A prepared video at 30 fps, whose frames show their numbers, on which all four agree."""
    numbered_video(path, rate="30", seconds=seconds, size=(80, 64), first_number=first_number)
    video, _ = ingest(team.project, path, name)
    team.work()
    return team.vote(video, *[marks] * 4)


def build(team, **settings):
    """Finished."""
    made = builds.start_build(team.project, team.admin, **settings)
    team.work()
    made.refresh_from_db()
    assert made.finished, made.job.error + made.job.log
    return made
