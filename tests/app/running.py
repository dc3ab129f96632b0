"""Finished runs that cost no training."""

from annotator import storage
from annotator.pipelines.train_inputs import bring_back
from annotator.queries import builds
from tests.app.building import build, labelled
from tests.scripted_runs import always_right, write_run


def crowd_build(team, videos=4, **settings):
    """Each video is a group, with three samples of F and two of N. Half are for validation."""
    for number in range(videos):
        labelled(team, f"video-{number}", (10, 14, "F"), (20, 23, "N"))
    return build(team, **{"val_percent": 50, **settings})


def names_on(made, side):
    return [video.name for video in builds.manifest(made).videos if video.side == side]


def scripted_run(team, made, guess=always_right, **fields):
    with storage.scratch() as folder:
        write_run(folder, builds.manifest(made), guess, **fields)
        return bring_back(team.project, team.admin, folder)
