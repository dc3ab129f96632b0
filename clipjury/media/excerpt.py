"""A part of a video as a file of its own, whose clock starts at 0 like any other's."""

from pathlib import Path

import numpy as np

from clipjury.media import command, recipe
from clipjury.media.command import OnProgress
from clipjury.media.probe import probe


def make_excerpt(
    playable: Path,
    frame_times: Path,
    start_ms: int,
    end_ms: int,
    target: Path,
    on_progress: OnProgress,
) -> int:
    """Every frame of a browser copy that is on screen in [start_ms, end_ms), at its own spacing.

    Gives the first one's time: add it to a time in the excerpt to get that in the whole.
    """
    times_ms = np.fromfile(frame_times, "<u4")
    first = int(np.searchsorted(times_ms, start_ms, "right")) - 1
    count = int(np.searchsorted(times_ms, end_ms)) - first
    offset_ms = int(times_ms[first])
    # Frame times are rounded up, so the frame lies within the millisecond before its own.
    opened = command.read(playable, ss=f"{max(0, offset_ms - 0.999) / 1000:.6f}")
    pictures = opened["v:0"].filter("trim", end_frame=count).filter("setpts", "PTS-STARTPTS")
    streams = [pictures]
    if probe(playable).has_audio:
        streams.append(opened["a:0"].filter("atrim", end=(end_ms - offset_ms) / 1000))
    output = command.write(target, *streams, **recipe.BROWSER_ENCODING, crf=18)
    command.run(output, end_ms - offset_ms, on_progress)
    return offset_ms
