"""From videos to a trainable dataset, against cutting each sample with an FFmpeg call of its own.

The footage is 120 real clips of `fights`, joined into 8 videos of 720p30 H.264. Each has one
scripted instance from end to end, which gives nearly a sample a second. That is our best case: our
time goes with the footage, and the baseline's with the samples. `cold_speedup_paper_density` scales
the baseline to the paper's 80,758 samples in 30 hours of instances; unlabelled footage lowers it
further.

The baseline seeks to each sample, and writes it at 10 fps and 224×224 with the frame store's own
encoder settings, as many calls at once as there are cores. It starts over after any change.

Cold is all that `add`, `import` and `build` do, browser copies and filmstrips included, up to a
folder that the trainer reads. The rebuild is the median of five, each after one new ruling and up
to the same folder. Times are wall-clock, in a process that has started, as a worker has.

`paper_rebuild_s` is the same for 1,400 videos with four scripted ballots each, up to the finished
build. They have rows but no files, since a rebuild opens none.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.media import write_footage
from benchmarks.tools.apart import start_django
from clipjury.formats.build import MANIFEST, Manifest
from clipjury.media import command
from clipjury.media.frames import STORE_ENCODING

VIDEOS, CLIPS_A_VIDEO = 8, 15
PAPER_SAMPLES_A_SECOND = 80_758 / (30 * 3600)


def run() -> dict[str, float | None]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        sources = [folder / f"video-{number}.mp4" for number in range(VIDEOS)]
        for number, source in enumerate(sources):
            write_footage(source, slice(number * CLIPS_A_VIDEO, (number + 1) * CLIPS_A_VIDEO))
        # A process of its own, since Django takes its data folder once.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            ours = process.submit(_ours, folder, sources).result()
        manifest = Manifest.read(folder / "cold" / MANIFEST)
        baseline_s = seconds(lambda: _cut_each_sample(folder, manifest))
    cold_speedup = baseline_s / ours["cold_s"]
    density = ours["samples"] / ours["video_s"]
    return {
        "cold_speedup": cold_speedup,
        "cold_speedup_paper_density": cold_speedup * PAPER_SAMPLES_A_SECOND / density,
        "rebuild_speedup": baseline_s / ours["rebuild_s"],
        "baseline_s": baseline_s,
        **ours,
    }


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _cut_each_sample(folder: Path, manifest: Manifest) -> None:
    sampling = manifest.sampling

    def cut(sample: tuple[str, int]) -> None:
        video, first_frame = sample
        window = {"ss": first_frame / sampling.fps, "t": sampling.sample_ms / 1000}
        timed = command.read(folder / f"{video}.mp4", **window).video.filter("fps", sampling.fps)
        small = timed.filter("scale", sampling.size, sampling.size, flags="bicubic")
        target = folder / f"{video}-{first_frame}.mp4"
        with command.running(command.write(target, small, **STORE_ENCODING)):
            pass

    videos = manifest.videos
    samples = [
        (v.name, first) for v in videos for each in v.instances for first in each.first_frames
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(cut, samples))


def _ours(folder: Path, sources: list[Path]) -> dict[str, float]:
    start_django(folder / "home")
    from benchmarks.tools.building import measure

    return measure(folder, sources)
