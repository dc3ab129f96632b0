"""Scores for any stretches of any videos, each from a model that did not train on its group.

A video that the run never saw gets the run's own scores. The others get those of a quick model
fitted without their fold, whatever the run's model, since fine-tuning five more would take hours.
"""

from functools import cache
from pathlib import Path

import numpy as np

from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.progress import Started
from clipjury.formats.run import RESULT, SURVEY, WEIGHTS, RunResult, Survey
from training.dataset import Samples
from training.files import write_whole
from training.predict import feature_cache, logits_of, predictions_of
from training.progress import Emit, Progress
from training.quick import pretrained
from training.quick.features import FeatureCache
from training.quick.head import held_out_logits
from training.weights import Weights
from training.world import World


def survey(
    build: Path, stretches: Path, trained: Path, cache_folder: Path, world: World, emit: Emit
) -> Survey:
    """`stretches` is laid out as a build, whose sides and classes of instances are ignored."""
    emit(Started(device=world.describe()))
    weights, config = Weights.read(trained / WEIGHTS), RunResult.read(trained / RESULT).config
    training, wanted = Samples(build), Manifest.read(stretches / MANIFEST)

    # Groups may have been renamed or joined since the build.
    by_hash = {video.source_hash: video.group for video in training.videos}
    built_as = {group: group for group in by_hash.values()}
    built_as |= {v.group: by_hash[v.source_hash] for v in wanted.videos if v.source_hash in by_hash}
    for video in wanted.videos:
        video.side = "train" if video.group in built_as else "val"
    seen, unseen = (Samples(stretches, side, wanted) for side in ("train", "val"))

    progress = Progress(emit)
    progress.expect(len(unseen) + len(seen) + (len(training) if len(seen) else 0))
    progress.begin("Scoring videos that the run never saw")
    sides, logits = [unseen], logits_of(weights, [unseen], cache_folder, world, progress)
    groups = np.array([video.group for video in training.videos])[training.video_indices]
    if len(seen) and len(set(groups)) > 1:
        progress.begin("Scoring its training videos, fold by fold")
        features = _quick_features(weights, cache_folder, world)
        own = [by_hash.get(video.source_hash) or built_as[video.group] for video in seen.videos]
        sides.append(seen)
        logits.append(
            held_out_logits(
                features.features(training, progress),
                training.labels,
                groups,
                training.loss_weights(config.balance_classes),
                features.features(seen, progress),
                np.array(own)[seen.video_indices],
            )
        )
    result = Survey(predictions=predictions_of(sides, [side.softmax(1) for side in logits]))
    if world.leads:
        write_whole(stretches / SURVEY, result.model_dump_json().encode())
    return result


def _quick_features(weights: Weights, cache_folder: Path, world: World) -> FeatureCache:
    if weights.description.model == "quick":
        return feature_cache(weights, cache_folder, world)
    about = weights.description.model_copy(update={"hub_backbone": pretrained.PINNED})
    backbone = cache(lambda: pretrained.make_backbone("pretrained"))
    return FeatureCache(cache_folder, backbone, Weights(about, {}).backbone_id(), world)
