"""A run's folder as the trainer leaves it, with scripted predictions and no real weights."""

import json

import numpy as np
from safetensors.numpy import save_file

from clipjury.formats.run import CARD, RESULT, WEIGHTS, InstancePrediction, RunConfig, RunResult


def always_right(video, actual, sample):
    return actual, 0.9


def write_run(folder, manifest, guess=always_right, **fields):
    """`guess(video's name, true class, index in its instance)` gives a class and a probability."""
    classes = manifest.classes

    def row(name, probability):
        rest = (1 - probability) / (len(classes) - 1)
        return [probability if each == name else rest for each in classes]

    predictions = [
        InstancePrediction(
            video=video.name,
            group=video.group,
            side=video.side,
            probabilities=[
                row(*guess(video.name, classes[instance.class_index], sample))
                for sample in range(len(instance.first_frames))
            ],
            **instance.model_dump(),
        )
        for video in manifest.videos
        for instance in video.instances
        if video.side != "train"
    ]
    result = RunResult(
        **{
            "build_hash": manifest.content_hash(),
            "classes": classes,
            "config": RunConfig(),
            "device": "CPU",
            "versions": {"torch": "scripted"},
            "seconds": 10,
            "epochs": [],
            "best_epoch": None,
            "predictions": predictions,
            **fields,
        }
    )
    folder.mkdir(exist_ok=True)
    (folder / RESULT).write_text(result.model_dump_json())
    (folder / CARD).write_text("# Scripted")
    about = json.dumps({"model": result.config.model, "classes": classes})
    save_file({"head.bias": np.zeros(len(classes))}, folder / WEIGHTS, {"clipjury": about})
    return folder
