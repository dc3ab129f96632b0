"""What preparing a video costs, over decoding it once.

The footage is the first 40 real clips of `fights`, joined and scaled to 720p30 H.264 with AAC
(x264 veryfast, CRF 23). Preparing is the probe, the browser copy, a 10 fps 224×224 frame store and
the filmstrip. The baseline is the same FFmpeg decoding the picture alone into nothing. Both are
CPU seconds of this process and its children, taken in turn five times; the figure is the median
of the five ratios, since CPU time too drifts with the machine's load.
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import ffmpeg

from benchmarks import DATA
from clipjury.algorithms.windows import Sampling
from clipjury.media import command
from clipjury.media.prepare import make_frames, make_playable
from clipjury.media.probe import probe


def run() -> dict[str, float | None]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "720p.mp4"
        write_footage(source, slice(40))
        jobs = (partial(_decode, source), partial(_prepare, source))
        rounds = [[_cpu_seconds(job) for job in jobs] for _ in range(5)]
        decode_s, prepare_s = map(median, zip(*rounds, strict=True))
        return {
            "prepare_over_decode": median(prepare / decode for decode, prepare in rounds),
            "prepare_cpu_s": prepare_s,
            "decode_cpu_s": decode_s,
            "video_s": probe(source).duration_ms / 1000,
        }


def write_footage(target: Path, clips: slice) -> None:
    # Clip by clip: one command over all of them holds gigabytes of frames.
    parts = []
    for index, clip in enumerate(sorted((DATA / "fights" / "clips").iterdir())[clips]):
        scaled = command.read(clip).video.filter("scale", 1280, 720).filter("setsar", 1)
        part = target.with_name(f"{index}.mp4")
        _finish(command.write(part, scaled, r=30, vcodec="libx264", preset="veryfast"))
        parts.append(f"file {part.name}\n")
    playlist = target.with_suffix(".txt")
    playlist.write_text("".join(parts))
    inputs = ffmpeg.input(str(playlist), f="concat"), ffmpeg.input("sine", f="lavfi")
    _finish(command.write(target, *inputs, shortest=None, vcodec="copy"))


def _finish(output: ffmpeg.Stream) -> None:
    with command.running(output):
        pass


def _decode(source: Path) -> None:
    _finish(command.read(source).video.output("-", f="null"))


def _prepare(source: Path) -> None:
    info, folder, paper = probe(source), source.parent, Sampling()
    duration_ms = make_playable(source, info, folder, lambda _: None).duration_ms
    make_frames(source, info, duration_ms, folder, paper.fps, paper.size, True, lambda _: None)


def _cpu_seconds(job: Callable[[], None]) -> float:
    before = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - before
