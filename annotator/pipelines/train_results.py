"""From a run's finished folder to stored files, scores and predictions."""

import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4

from annotator import storage
from annotator.models import Build, Prediction, Unit
from clipjury.algorithms.scores import summarise
from clipjury.algorithms.scoresheet import Verdict, sheets, verdicts
from clipjury.algorithms.windows import Sampling
from clipjury.formats.run import CARD, RESULT, WEIGHTS, RunResult

FILES = {"result_key": RESULT, "weights_key": WEIGHTS, "card_key": CARD}


def store_copy(path: Path, name: str) -> str:
    with storage.scratch() as folder:
        return storage.publish(Path(shutil.copyfile(path, folder / "copy")), new_key(name))


def new_key(name: str) -> str:
    return f"runs/{uuid4().hex}-{name}"


def digest(
    folder: Path, result: RunResult, build: Build
) -> tuple[dict[str, Any], list[Prediction]]:
    """Store the folder's files. Gives the fields of the run's row, and its predictions."""
    found = list(verdicts(result.predictions))
    scores = sheets(found, len(result.classes))
    fields: dict[str, Any] = {
        **result.model_dump(include={"classes", "epochs", "best_epoch", "versions", "seconds"}),
        "device": result.device[:200],
        "left_out": len(result.left_out),
        "scores": scores,
    }
    for unit, sheet in scores.get("val", {}).items():
        fields[f"{unit}_accuracy"] = summarise(sheet["confusion"]).accuracy
    for field, name in FILES.items():
        if (folder / name).exists():
            fields[field] = store_copy(folder / name, name)

    video_ids = dict(build.sources.values_list("name", "video"))  # None once deleted
    sampling = build.chosen
    return fields, [
        _prediction(verdict, video_id, sampling)
        for verdict in found
        if verdict.instance.side == "val" and (video_id := video_ids[verdict.instance.video])
    ]


def _prediction(verdict: Verdict, video_id: int, sampling: Sampling) -> Prediction:
    start_ms, end_ms = verdict.instance.start_ms, verdict.instance.end_ms
    if verdict.unit == Unit.SAMPLE:
        start_ms = sampling.frame_ms(verdict.first_frame)
        end_ms = min(end_ms, start_ms + sampling.sample_ms)
    return Prediction(
        video_id=video_id,
        unit=verdict.unit,
        start_ms=start_ms,
        end_ms=end_ms,
        first_frame=verdict.first_frame,
        actual=verdict.instance.class_index,
        predicted=verdict.predicted,
        confidence=verdict.probabilities[verdict.predicted],
        probabilities=verdict.probabilities,
    )
