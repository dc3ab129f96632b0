"""Re-uploads of real footage, made the ways that YouTube's are, and their frame stores."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import ffmpeg

from clipjury.algorithms.windows import Sampling
from clipjury.media import command
from clipjury.media.prepare import make_frames
from clipjury.media.probe import probe


class Original(NamedTuple):
    path: Path
    recording: str
    length_s: float


class Change(NamedTuple):
    """FFmpeg's filters, the share of the length that is kept, and the encoder's options."""

    filters: str = "null"
    kept: float = 1
    encoding: dict[str, str | int] = {"crf": 26}


def _boxed(width: int, height: int) -> str:
    fit = "force_original_aspect_ratio=decrease:force_divisible_by=2"
    return f"scale={width}:{height}:{fit},pad={width}:{height}:-1:-1,setsar=1"


# The thresholds were chosen on these.
SEEN = {
    "reencoded": Change(encoding={"crf": 34}),
    "rescaled": Change("scale=-2:144"),
    "trimmed": Change(kept=0.7),
    "letterboxed": Change(_boxed(400, 400)),
    "mirrored": Change("hflip"),
}
UNSEEN = {
    "mpeg4_at_15_fps": Change("fps=15", encoding={"vcodec": "mpeg4", "q:v": 12}),
    "stretched_and_trimmed": Change("scale=426:180,setsar=1", 0.6, {"crf": 31}),
    "pillarboxed_and_trimmed": Change(_boxed(640, 240), 0.8, {"crf": 29}),
    "regraded": Change("eq=brightness=0.06:contrast=1.15:gamma=1.1:saturation=0.4"),
}
# Harder than what is promised, and measured to say where the method ends.
BEYOND = {
    "logo": Change("drawbox=iw*0.8:ih*0.05:iw*0.15:ih*0.1:white@0.8:fill"),
    "cropped_4_percent": Change("crop=iw*0.96:ih*0.96"),
    "cropped_20_percent": Change("crop=iw*0.8:ih*0.8"),
}
_EVEN = "scale=trunc(iw/2)*2:trunc(ih/2)*2"
_QUICK = {"vcodec": "libx264", "preset": "veryfast", "pix_fmt": "yuv420p", "threads": 1}


def _part(original: Original, kept_s: float, chance: random.Random) -> ffmpeg.Stream:
    start_s = chance.uniform(0, original.length_s - kept_s)
    return command.read(original.path, ss=f"{start_s:.3f}", t=f"{kept_s:.3f}").video


def write_copy(original: Original, change: Change, target: Path, chance: random.Random) -> None:
    part = _part(original, original.length_s * change.kept, chance)
    _write(target, part, vf=f"{change.filters},{_EVEN}", **(_QUICK | change.encoding))


def write_compilation(
    parts: Sequence[Original], kept_s: Callable[[float], float], target: Path, chance: random.Random
) -> None:
    """An excerpt of each part, fitted into one 16:9 picture at 30 fps."""
    fit = {"force_original_aspect_ratio": "decrease", "force_divisible_by": 2}
    fitted = [
        _part(part, kept_s(part.length_s), chance)
        .filter("scale", 480, 270, **fit)
        .filter("pad", 480, 270, -1, -1)
        .filter("setsar", 1)
        .filter("fps", 30)
        for part in parts
    ]
    _write(target, ffmpeg.concat(*fitted), crf=28, **_QUICK)


def _write(target: Path, pictures: ffmpeg.Stream, **options: object) -> None:
    with command.running(command.write(target, pictures, **options)):
        pass


def write_store(source: Path, folder: Path) -> Path:
    info, paper = probe(source), Sampling()
    return make_frames(
        source, info, info.duration_ms, folder, paper.fps, paper.size, False, lambda _: None
    ).store
