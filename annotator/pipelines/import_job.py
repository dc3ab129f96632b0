"""An import that would keep a request waiting is left to a worker. A small one is not, since it
would wait there behind every video that is being prepared."""

import secrets
import shutil
from pathlib import Path

from django.utils import timezone
from pydantic import TypeAdapter

from annotator import access, storage
from annotator.actions import jobs
from annotator.actions.imports import carry_out
from annotator.models import Job, Project, User
from annotator.pipelines import imports
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.imports import Choices
from annotator.queries.import_plan import Imported, Plan
from clipjury.errors import ClipjuryError
from clipjury.processes import Cancelled

# About a second of writing. The paper's study has 25,000.
MAX_ROWS_AT_ONCE = 30_000

_CHOICES = TypeAdapter(Choices)


def is_large(planned: Plan) -> bool:
    return planned.rows > MAX_ROWS_AT_ONCE


def start(
    author: User, project: Project, path: Path, choices: Choices, planned: Plan
) -> Job | None:
    """Carry out the plan that this file gave, or queue the file."""
    if is_large(planned):
        return queue(author, project, path, choices)
    carry_out(author, project, planned)
    return None


def queue(author: User, project: Project, path: Path, choices: Choices) -> Job:
    with storage.scratch() as folder:
        copy = Path(shutil.copyfile(path, folder / "labels"))
        key = storage.publish(copy, f"imports/{secrets.token_hex(16)}/labels")
    return jobs.enqueue(
        project,
        Job.Kind.IMPORT,
        author_id=author.pk,
        file_key=key,
        choices=_CHOICES.dump_json(choices).decode(),
    )


def import_file(attempt: Attempt, author_id: int, file_key: str, choices: str) -> None:
    """It plans anew, since the project may have changed during the wait. The log is its result."""
    job, author = attempt.job, User.objects.get(pk=author_id)
    if not access.is_lead(author, job.project):
        raise ClipjuryError(f"{author} is no longer a lead here. Choose the file again yourself.")
    if not storage.exists(file_key):
        raise ClipjuryError("The file is no longer kept. Choose it again.")

    def progress(share: float, stage: str | None) -> None:
        attempt.report(share, stage)
        job.resumed_from = share  # so no time left is told: the stages are too uneven for that
        # On SQLite no heartbeat gets through during the last stage, so each is stored at once.
        if stage and not jobs.renew(job):
            raise Cancelled

    def end(report: Imported) -> None:
        """Only now is the job's row locked, which so far was free for heartbeats and a cancel."""
        with jobs.as_attempt(job, last=True):
            attempt.log(str(report))

    path = storage.local_path(file_key)
    imports.import_file(author, job.project, path, _CHOICES.validate_json(choices), progress, end)
    storage.remove(file_key, published_before=timezone.now())
