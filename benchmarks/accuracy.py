"""The quick model's accuracy on recordings that it has not seen.

Every clip of `fights` that is long enough for a sample is one instance, prepared by the product's
own code with the paper's sampling. The clips are dealt into 5 folds that keep each recording whole
(scikit-learn's StratifiedGroupKFold, seeds 0 to 3). For each fold the head is fitted on the other
four, where it also chooses its own penalty and temperature. `fights_by_group` is the share of
clips classed right, as a mean over the 4 shuffles. `mean_confidence` would equal it if the
probabilities were perfectly calibrated.
"""

import csv
import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import platformdirs
import torch
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks import DATA
from clipjury.algorithms.scores import instance_prediction
from clipjury.algorithms.windows import Sampling, first_frames
from clipjury.formats.build import MANIFEST, BuildInstance, BuildVideo, Manifest
from clipjury.media.prepare import make_frames, make_playable
from clipjury.media.probe import probe
from training.dataset import Samples
from training.progress import Progress
from training.quick.features import FeatureCache
from training.quick.head import fit_head
from training.quick.pretrained import PINNED, make_backbone
from training.world import World

CLASSES = ["N", "F"]
FEATURES = platformdirs.user_cache_path(
    "clipjury-benchmarks"
)  # by content, as the product keeps them
FOLDS, SHUFFLES = 5, 4


def whole_video(source: Path, build: Path, group: str, class_index: int) -> BuildVideo:
    """Prepare a video inside a build's folder, as one instance on the training side."""
    sampling, info, folder = Sampling(), probe(source), build / source.stem
    folder.mkdir(parents=True)
    duration_ms = make_playable(source, info, folder, lambda _: None).duration_ms
    frames = make_frames(
        source, info, duration_ms, folder, sampling.fps, sampling.size, False, lambda _: None
    )
    starts = first_frames(0, duration_ms, sampling)
    return BuildVideo(
        name=source.stem,
        group=group,
        side="train",
        source_hash=hashlib.sha256(source.read_bytes()).hexdigest(),
        store=frames.store.relative_to(build).as_posix(),
        instances=[
            BuildInstance(
                start_ms=0, end_ms=duration_ms, class_index=class_index, first_frames=starts
            )
        ]
        if starts
        else [],
    )


def fights_build(build: Path) -> Manifest:
    clips = {path.stem: path for path in (DATA / "fights" / "clips").iterdir()}
    with (DATA / "fights" / "index.csv").open(newline="") as file:
        videos = [
            whole_video(clips[row["video"]], build, row["group"], CLASSES.index(row["class"]))
            for row in csv.DictReader(file)
        ]
    manifest = Manifest(
        classes=CLASSES, sampling=Sampling(), videos=[video for video in videos if video.instances]
    )
    (build / MANIFEST).write_text(manifest.model_dump_json())
    return manifest


def cross_validate(samples: Samples, features: torch.Tensor) -> dict[str, float | None]:
    labels = np.array([video.instances[0].class_index for video in samples.videos])
    groups = np.array([video.group for video in samples.videos])
    clips = samples.video_indices
    accuracies, confidences = [], []
    for seed in range(SHUFFLES):
        probabilities = torch.empty(len(samples), len(CLASSES))
        folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        for training_clips, _ in folds.split(labels, labels, groups):
            rows = np.flatnonzero(np.isin(clips, training_clips)).tolist()
            others = np.setdiff1d(range(len(clips)), rows).tolist()
            head = fit_head(
                features[rows], samples.labels[rows], groups[clips[rows]], torch.ones(2), seed=0
            )
            probabilities[others] = (features[others] @ head["weight"].T + head["bias"]).softmax(1)
        predicted = [instance_prediction(probabilities[clips == c]) for c in range(len(labels))]
        accuracies.append(float(np.mean(labels == predicted)))
        confidences.append(float(probabilities.amax(1).mean()))
    return {
        "fights_by_group": float(np.mean(accuracies)),
        "worst_shuffle": min(accuracies),
        "best_shuffle": max(accuracies),
        "mean_confidence": float(np.mean(confidences)),
        "clips": len(labels),
    }


def described_fights(build: Path) -> tuple[Samples, torch.Tensor]:
    samples = Samples(build, "train", fights_build(build))
    backbone = make_backbone("pretrained")
    cache = FeatureCache(FEATURES, lambda: backbone, " ".join(PINNED), World())
    return samples, cache.features(samples, Progress(lambda _: None))


def run() -> dict[str, float | None]:
    with TemporaryDirectory() as scratch:
        return cross_validate(*described_fights(Path(scratch)))
