"""A project of drawn scenes with scripted ballots, made through the same code as any other.

Each step does only what is missing, so the demo can be started again.
"""

from collections.abc import Iterator
from random import Random

from annotator import storage
from annotator.actions import accounts, members
from annotator.actions.imports import import_labels
from annotator.actions.projects import create_project
from annotator.models import Project, Role, User, Video
from annotator.pipelines.ingest import ingest
from annotator.presets import CROWD_CLASSES
from annotator.queries.projects import user_named
from clipjury.algorithms.segments import Mark
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import VideoMarks
from clipjury.media.synthetic import draw_video

NAME = "Synthetic demo"
VIDEOS = 20
LEFT_TO_LABEL = 4  # these get three ballots, so that a visitor's is the one that starts the vote
JITTER_MS = 250
CLASSES = [each.name for each in CROWD_CLASSES]
LOOKS_LIKE = {"N": "LPG", "LPG": "LVG", "LVG": "F", "F": "LVG"}


def project() -> Project:
    return Project.objects.filter(name=NAME).first() or create_project(NAME)


def draw(demo: Project) -> Iterator[Video]:
    drawn = {video.name: video for video in demo.videos.filter(job__state="done")}
    for number in range(VIDEOS):
        if _name(number) in drawn:
            yield drawn[_name(number)]
            continue
        with storage.scratch() as folder:
            scenes = [(mark.label, mark.end_ms - mark.start_ms) for mark in _truth(number)]
            draw_video(folder / "scene.mp4", scenes, seed=number)
            video, _ = ingest(demo, folder / "scene.mp4", _name(number))
        yield video


def script_ballots(demo: Project) -> None:
    if not demo.videos.filter(ballots_counted__gt=0).exists():
        import_labels(None, demo, {_name(number): _ballots(number) for number in range(VIDEOS)})


def people(demo: Project) -> dict[Role, User]:
    made = {}
    for role in Role:
        user = user_named(f"demo-{role}") or accounts.create_user(f"demo-{role}")
        if user.has_usable_password():
            raise ClipjuryError(f"{user} is someone's own account. Use another CLIPJURY_HOME.")
        members.set_member(demo, user, role)
        made[role] = user
    return made


def _name(number: int) -> str:
    return f"synthetic-{number + 1:02}"


def _truth(number: int) -> list[Mark[str]]:
    """Three scenes, so that every class is in three videos of four."""
    random = Random(number)
    labels = random.sample([label for label in CLASSES if label != CLASSES[number % 4]], 3)
    marks, start_ms = [], 0
    for label in labels:
        marks.append(Mark(start_ms, start_ms + random.randrange(3500, 5500, 100), label))
        start_ms = marks[-1].end_ms
    return marks


def _ballots(number: int) -> VideoMarks:
    """Edges wander. One scripted labeller often takes a scene for another, and at times two do."""
    random, truth = Random(-number), _truth(number)
    doubtful, dissenters = random.randrange(3), number % 3
    ballots = {}
    for labeller in range(3 if number >= VIDEOS - LEFT_TO_LABEL else 4):
        edges = [mark.start_ms + random.randint(-JITTER_MS, JITTER_MS) for mark in truth[1:]]
        labels = [mark.label for mark in truth]
        if (labeller + number) % 4 < dissenters:
            labels[doubtful] = LOOKS_LIKE[labels[doubtful]]
        marks = zip([0, *edges], [*edges, truth[-1].end_ms], labels, strict=True)
        ballots[f"script-{labeller + 1}"] = [Mark(*mark) for mark in marks]
    return VideoMarks(None, ballots, line=0)
