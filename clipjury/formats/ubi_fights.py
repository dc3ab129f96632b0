"""UBI-Fights: a file for each video, named after it, with a 0 or a 1 for each frame."""

import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import PurePosixPath

from clipjury.formats.converted import Converted
from clipjury.formats.options import ReadOptions
from clipjury.formats.sheet import MAX_ROWS, Sheet, decoded, too_large
from clipjury.formats.times import frame_ms

TITLE = "UBI-Fights"
FPS = Fraction(30)
CLASSES = {"0": "Normal", "1": "Fighting"}

_FRAMES = re.compile(r'[\s,;]*+(?:"?[01](?:[.]0+)?"?(?:[\s,;]++|\Z))*+')


def recognises(text: str) -> bool:
    """By its first ten frames, or all that it has."""
    sound = text[: _sound_until(text[:1000])]
    frames = sound.count("0") + sound.count("1")
    return frames >= 10 or (frames > 0 and len(sound) == len(text))


def _sound_until(text: str) -> int:
    return sound.end() if (sound := _FRAMES.match(text)) else 0


def read(files: Iterable[tuple[str, bytes]], name: str, options: ReadOptions) -> Sheet:
    out = Converted(name, TITLE, by_labeller=False)
    out.sheet.offers["fps"] = [str(FPS)]
    fps = options.fps or FPS
    for file, data in files:
        text = decoded(data, file)
        if (until := _sound_until(text)) < len(text):
            line = text.count("\n", 0, until) + 1
            out.problem(f"{file}, line {line}", "Expected a 0 or a 1 for each frame.")
            continue
        frames = re.sub(r"[.]0+|[^01.]+", "", text)
        if frames.count("01") + frames.count("10") > MAX_ROWS:
            raise too_large(file, f"{MAX_ROWS:,} labels")
        video = f"{PurePosixPath(file).with_suffix('')}.mp4"
        for run in re.finditer("0+|1+", frames):
            stretch = frame_ms(run.start(), fps), frame_ms(run.end(), fps), CLASSES[run[0][0]]
            out.add(f"{file}, frame {run.start() + 1}", video, stretch, frame_ms(len(frames), fps))
    return out.done()
