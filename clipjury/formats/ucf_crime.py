"""UCF-Crime's temporal annotations: a file's name, its class, and pairs of frames, -1 for none.

The dataset's own evaluation counts frames from 1, includes the last, and takes 30 a second.
"""

import re
from fractions import Fraction

from clipjury.formats.converted import Converted
from clipjury.formats.options import ReadOptions
from clipjury.formats.sheet import MAX_ROWS, Sheet, too_large
from clipjury.formats.times import frame_ms
from clipjury.formats.video_names import VideoNames

TITLE = "UCF-Crime"
FPS = Fraction(30)

_FIRST_LINE = re.compile(r"\s*[^\s,;]+\.\w{2,4}[ \t]+[^\W\d]\w*(?:[ \t]+-?\d+){4}\s")
_FRAME = re.compile(r"-1|\d{1,9}", re.ASCII)


def recognises(text: str) -> bool:
    return _FIRST_LINE.match(text[:1000] + "\n") is not None


def read(text: str, name: str, options: ReadOptions) -> Sheet:
    if text.count("\n") > MAX_ROWS:
        raise too_large(name, f"{MAX_ROWS:,} rows")
    out, names = Converted(name, TITLE, by_labeller=False), VideoNames(options.videos)
    out.sheet.offers["fps"] = [str(FPS)]
    fps = options.fps or FPS
    for line, words in enumerate(map(str.split, text.splitlines()), start=1):
        if not words:
            continue
        place = f"line {line}"
        if len(words) < 4 or len(words) % 2 or not all(map(_FRAME.fullmatch, words[2:])):
            out.problem(place, "Expected a file's name, a class, and pairs of frame numbers.")
            continue
        video, label, frames = words[0], words[1], [int(word) for word in words[2:]]
        pairs = [pair for pair in zip(frames[::2], frames[1::2], strict=True) if pair != (-1, -1)]
        for first, last in pairs:
            if min(first, last) < 0:
                out.problem(place, f"The frames {first} and {last} are only half of a pair.")
            else:
                out.add(
                    place, video, (frame_ms(max(first - 1, 0), fps), frame_ms(last, fps), label)
                )
        if not pairs and (duration_ms := names.duration_ms(video)):
            out.add(place, video, (0, duration_ms, label))
        elif not pairs:
            out.left_out["videos with no event, until their footage gives their length"] += 1
    return out.done()
