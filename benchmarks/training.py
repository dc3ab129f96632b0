"""How fast samples load, the quick model retrains and classifies, and a GPU trains.

The 720p source is the recording in `long`, scaled to 1280×720 H.264 at 30 frames a second with
x264's default spacing of key frames.

- `loader_speedup`: 120 samples in random order, in one thread. The baseline opens the source with
  PyAV, seeks to the key frame before the sample, decodes, and scales the frames that it needs.
- `retrain_speedup`: `python -m training train` on all of `fights` with an empty feature cache,
  over the same command after one label has changed. The weights are already downloaded.
- `classify_realtime`: the source's length over the time of `python -m training classify`, from
  the start of the process to its end. `classify_realtime_avx2` is the same with PyTorch, oneDNN
  and MKL held to AVX2.
- `gpu_speedup`: 40 steps of Swin-T at batch 16 after 10 to warm up, through the same loader, in
  eager float32 over mixed precision with torch.compile. Null without a GPU.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import imageio_ffmpeg
import numpy as np
import torch
from av.video.reformatter import VideoReformatter

from benchmarks import DATA
from benchmarks.accuracy import CLASSES, fights_build, whole_video
from clipjury.algorithms.windows import Sampling
from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.run import WEIGHTS, RunConfig
from training.dataset import Samples
from training.models import make_model
from training.quick.pretrained import make_backbone
from training.recipe import plan_epoch
from training.stepper import Stepper
from training.world import World

SOURCE_FPS = 30
LOADED = 120
WARM_STEPS, TIMED_STEPS = 10, 40
AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def run() -> dict[str, float | None]:
    make_backbone("pretrained")  # so that no download is timed
    with TemporaryDirectory() as name:
        scratch = Path(name)
        source = _source_720p(scratch / "source.mp4")
        video = whole_video(source, scratch, "long", 0)
        manifest = Manifest(classes=CLASSES, sampling=Sampling(), videos=[video])
        samples = Samples(scratch, "train", manifest)
        first_s, again_s = _train_twice(scratch / "fights", scratch / "run")
        classify = ["classify", scratch / "run" / WEIGHTS, source]
        length_s = video.instances[0].end_ms / 1000
        return {
            "loader_speedup": _loader_speedup(samples, source),
            "retrain_speedup": first_s / again_s,
            "first_run_seconds": first_s,
            "retrain_seconds": again_s,
            "classify_realtime": length_s / _seconds(classify),
            "classify_realtime_avx2": length_s / _seconds(classify, **AVX2_ONLY),
            "gpu_speedup": _gpu_speedup(samples) if torch.cuda.is_available() else None,
        }


def _source_720p(path: Path) -> Path:
    recording = next((DATA / "long").glob("*.mp4"))
    options = ["-an", "-vf", f"scale=1280:720,fps={SOURCE_FPS}", "-preset", "veryfast"]
    ffmpeg = imageio_ffmpeg.get_ffmpeg_exe()
    subprocess.run([ffmpeg, "-v", "error", "-i", recording, *options, path], check=True)
    return path


def _seconds(arguments: list, **environment: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "training", *arguments],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - began


def _train_twice(build: Path, run: Path) -> tuple[float, float]:
    manifest = fights_build(build)
    train = ["train", build, run, "--cache", run / "cache"]
    first_s = _seconds(train)
    manifest.videos[0].instances[0].class_index ^= 1
    (build / MANIFEST).write_text(manifest.model_dump_json())
    return first_s, _seconds(train)


def _loader_speedup(samples: Samples, source: Path) -> float:
    indices = np.random.default_rng(0).permutation(len(samples))[:LOADED]
    # Once each beforehand, so that neither pays for loading code.
    _ = samples[0], _seek(source, 0, samples.sampling)
    began = time.perf_counter()
    ours = [samples[index][0] for index in indices]
    middle = time.perf_counter()
    theirs = [_seek(source, samples.first_frames[index], samples.sampling) for index in indices]
    ended = time.perf_counter()
    assert np.abs(np.stack(ours).astype(np.int16) - np.stack(theirs)).mean() < 5, "other frames"
    return (ended - middle) / (middle - began)


def _seek(source: Path, first_frame: int, sampling: Sampling) -> np.ndarray:
    frames = range(first_frame, first_frame + sampling.sample_frames, sampling.frame_step)
    wanted, pictures = [frame * SOURCE_FPS // sampling.fps for frame in frames], []
    scaler, side = VideoReformatter(), sampling.size
    with av.open(source) as container:
        container.streams.video[0].codec_context.thread_count = 1
        container.seek(wanted[0] * av.time_base // SOURCE_FPS)
        for frame in container.decode(video=0):
            if round(frame.time * SOURCE_FPS) in wanted:
                small = scaler.reformat(frame, side, side, "rgb24", interpolation="BICUBIC")
                pictures.append(small.to_ndarray())
                if len(pictures) == len(wanted):
                    break
    return np.stack(pictures)


def _gpu_speedup(samples: Samples) -> float:
    eager = _step_seconds(samples, RunConfig(model="swin3d_t", mixed_precision=False))
    return eager / _step_seconds(samples, RunConfig(model="swin3d_t", compile=True))


def _step_seconds(samples: Samples, config: RunConfig) -> float:
    world, model = World(), make_model(config.model, len(CLASSES), "none")
    stepper = Stepper(model, config, samples.sampling, torch.ones(len(CLASSES)), world)
    count = (WARM_STEPS + TIMED_STEPS) * config.batch_size
    steps = plan_epoch(count, 1, config, stepper.micro_batch_size, world)
    batches = world.load(
        samples, [[index % len(samples) for index in p.indices] for parts in steps for p in parts]
    )
    ends = []
    for parts in steps:
        stepper.step(parts, batches)  # reading the loss waits for the GPU
        ends.append(time.perf_counter())
    return ends[-1] - ends[WARM_STEPS - 1]
