"""What users bring to a run: settings, starting weights, or a run finished elsewhere."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile

from annotator import storage
from annotator.actions import runs
from annotator.models import Build, Project, Run, User
from annotator.pipelines import train_results
from annotator.queries import builds
from annotator.queries.runs import applies
from clipjury.errors import ClipjuryError
from clipjury.formats.build import Manifest
from clipjury.formats.run import CARD, RESULT, WEIGHTS, RunConfig, RunResult

MAX_RESULT_BYTES = 200 * 2**20


def checked_config(settings: Mapping[str, Any]) -> RunConfig:
    config = RunConfig.checked(settings)
    for name in config.model_dump(exclude_defaults=True):
        if not applies(name, config.model):
            raise ClipjuryError(
                f"{config.model} has no setting {name}. Leave it out, or choose another model."
            )
    return config


def start_from_file(
    project: Project, author: User | None, config: RunConfig, build: Build | None, path: Path
) -> Run:
    """Keep a copy of starting weights, so that any worker can train from them."""
    if config.model == "quick":
        raise ClipjuryError(
            "The quick model starts from two pretrained networks, not from one file. Choose "
            "another model, or give `clipjury train --weights` a folder that holds both."
        )
    key = train_results.store_copy(path, "start")
    return runs.start_run(project, author, config, build, start_key=key)


def start(
    project: Project,
    author: User,
    settings: Mapping[str, Any],
    build: Build | None,
    upload: TemporaryUploadedFile | None,
) -> Run:
    """Queue a run for someone on the web, who can name no path on this server."""
    if upload is None:
        return runs.start_run(project, author, checked_config(settings), build)
    config = checked_config({**settings, "weights": upload.name})
    return start_from_file(project, author, config, build, Path(upload.temporary_file_path()))


def bring_back_uploads(project: Project, author: User, uploads: list[TemporaryUploadedFile]) -> Run:
    """Files are known by their endings, since browsers and people rename them."""
    names = {Path(name).suffix: name for name in (RESULT, WEIGHTS, CARD)}
    with storage.scratch() as folder:
        for upload in uploads:
            name = names.get(Path(upload.name or "").suffix.lower())
            if name is None or (folder / name).exists():
                raise ClipjuryError(
                    f"{upload.name} is not wanted. Give one run's {RESULT}, {WEIGHTS} and {CARD}."
                )
            (folder / name).symlink_to(upload.temporary_file_path())
        try:
            return bring_back(project, author, folder)
        except ClipjuryError as error:
            raise ClipjuryError(str(error).replace(f"{folder}/", "")) from None


def bring_back(project: Project, author: User | None, folder: Path) -> Run:
    """Add the run that `python -m training train` left in a folder."""
    for name in RESULT, WEIGHTS:
        if not (folder / name).is_file():
            raise ClipjuryError(f"{folder / name} is missing. A finished run's folder has one.")
    if (folder / RESULT).stat().st_size > MAX_RESULT_BYTES:
        raise ClipjuryError(f"{folder / RESULT} is over {MAX_RESULT_BYTES // 2**20} MB.")
    result = RunResult.read(folder / RESULT)
    build = builds.finished(project).filter(hash=result.build_hash).first()
    if build is None:
        raise ClipjuryError(
            f"That run was made on a build with the hash {result.build_hash[:12]}, and {project} "
            "has no such build. Export one of its builds, and train on that unchanged."
        )
    manifest = builds.manifest(build)
    if not _is_whole(result, manifest):
        raise ClipjuryError(
            f"{folder / RESULT} does not score exactly the held-out samples of {build}. "
            "Give the file as `python -m training train` wrote it."
        )
    _check_weights(folder / WEIGHTS, result)
    fields, predictions = train_results.digest(folder, result, build)
    fields["config"] = result.config.model_dump() | {"weights": Path(result.config.weights).name}
    return runs.import_run(build, author, fields, predictions)


def _is_whole(result: RunResult, manifest: Manifest) -> bool:
    wanted = [
        (video.name, video.group, video.side, *instance.model_dump().values())
        for video in manifest.videos
        for instance in video.instances
        if video.side != "train"
    ]
    given = [
        (p.video, p.group, p.side, p.start_ms, p.end_ms, p.class_index, p.first_frames)
        for p in result.predictions
    ]
    rows = [row for p in result.predictions for row in p.probabilities]
    figures = [result.seconds, *(v or 0 for e in result.epochs for k, v in e if k != "event")]
    return (
        result.classes == manifest.classes
        and sorted(given) == sorted(wanted)
        and all(len(p.probabilities) == len(p.first_frames) for p in result.predictions)
        and all(len(row) == len(result.classes) and all(0 <= p <= 1 for p in row) for row in rows)
        and all(0 <= figure < float("inf") for figure in figures)
        and result.best_epoch in (None, *range(1, len(result.epochs) + 1))
    )


def _check_weights(path: Path, result: RunResult) -> None:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["clipjury"])
        found = about["model"], about["classes"]
    except (SafetensorError, LookupError, TypeError, ValueError):
        raise ClipjuryError(
            f"{path} is damaged, or is not a run's weights. Copy it again."
        ) from None
    if found != (result.config.model, result.classes):
        raise ClipjuryError(f"{path} is from another run than {RESULT}. Take both from one folder.")
