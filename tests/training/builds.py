"""Tiny builds whose classes are plain to see: a square crosses a scene in the class's colour."""

import hashlib
import json

import av
import numpy as np
import torch

from clipjury.algorithms.windows import Sampling, first_frames
from clipjury.formats.build import MANIFEST, BuildInstance, BuildVideo, Manifest
from clipjury.formats.run import RunConfig
from clipjury.media.prepare import make_frames
from clipjury.media.probe import probe
from training import runs
from training.__main__ import main
from training.models import make_model
from training.world import World

TINY = Sampling(fps=10, sample_ms=400, stride_frames=2, frame_step=2, size=32)
RATES = {"backbone_rate": 3e-4, "head_rate": 3e-3}  # that suit random weights
COLOURS = {"red": (230, 30, 30), "green": (30, 230, 30), "blue": (30, 30, 230)}


def draw(path, colour, seed, duration_ms):
    random = np.random.default_rng(seed)
    scene = (random.integers(20, size=(4, 4, 3)) + COLOURS[colour]).astype(np.uint8)
    scene = scene.repeat(16, 0).repeat(16, 1)
    top, left = random.integers(0, 24, 2)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast"})
        stream.width = stream.height = 64
        for frame in range(duration_ms // 100):
            picture, x = scene.copy(), (left + 2 * frame) % 28
            picture[top : top + 12, x : x + 12] = 128
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())


def make_build(folder, videos, classes=("red", "blue"), sampling=TINY, duration_ms=1000):
    """`videos` is (class, side) for each. Video i is `v{i}/v{i}.mp4`, alone in group `g{i}`."""
    entries = []
    for index, (colour, side) in enumerate(videos):
        source = folder / f"v{index}" / f"v{index}.mp4"
        source.parent.mkdir(parents=True)
        draw(source, colour, index, duration_ms)
        shape = sampling.fps, sampling.size
        made = make_frames(
            source, probe(source), duration_ms, source.parent, *shape, False, lambda _: None
        )
        instance = BuildInstance(
            start_ms=0,
            end_ms=duration_ms,
            class_index=classes.index(colour),
            first_frames=first_frames(0, duration_ms, sampling),
        )
        entries.append(
            BuildVideo(
                name=source.stem,
                group=f"g{index}",
                side=side,
                source_hash=hashlib.sha256(source.read_bytes()).hexdigest(),
                store=made.store.relative_to(folder).as_posix(),
                instances=[instance],
            )
        )
    manifest = Manifest(classes=list(classes), sampling=sampling, videos=entries)
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    return folder


def edited(build, folder, edit):
    """Another build of the same stores, after `edit(manifest)`."""
    manifest = Manifest.read(build / MANIFEST)
    for video in manifest.videos:
        video.store = str(build / video.store)
    edit(manifest)
    folder.mkdir()
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    return folder


def from_scratch(**settings):
    """Settings with which one of the paper's models takes a few steps, from random weights."""
    defaults = {"model": "r3d_18", "weights": "none", "epochs": 1, "batch_size": 8}
    return RunConfig(**defaults | settings)


def steady_start(model, folder):
    """Random weights whose residual branches start at zero, without which a ResNet is erratic."""
    torch.manual_seed(0)
    state = make_model(model, 2, "none").state_dict()
    for key, value in state.items():
        if key.endswith("conv2.1.weight"):
            value.zero_()
    torch.save(state, folder / "start.pth")
    return str(folder / "start.pth")


def train(build, run, config, cache=None, emit=lambda event: None, world=None):
    return runs.train(build, run, config, cache or run / "cache", world or World(), emit)


def command(capsys, *arguments):
    """The exit status, the lines of standard output, and standard error."""
    status = main([str(argument) for argument in arguments])
    out, err = capsys.readouterr()
    return status, [json.loads(line) for line in out.splitlines()], err


def probabilities(result):
    return np.concatenate([prediction.probabilities for prediction in result.predictions])


def accuracy(result):
    labels = [p.class_index for p in result.predictions for _ in p.probabilities]
    return np.mean(probabilities(result).argmax(1) == labels)
