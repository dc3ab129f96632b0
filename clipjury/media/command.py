"""Running the bundled FFmpeg: safe inputs, progress, and failures in plain words."""

import errno
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ffmpeg
import imageio_ffmpeg

from clipjury.errors import ClipjuryError
from clipjury.media import recipe
from clipjury.processes import child

OnProgress = Callable[[float], None]
DISK_FULL = "The disk is full. Free some space and try again."


class FFmpegFailed(ClipjuryError):
    """FFmpeg gave up on this input."""


def read(source: Path, **options: Any) -> ffmpeg.Stream:
    return ffmpeg.input(f"file:{source.absolute()}", **recipe.INPUT_OPTIONS, **options)


def write(target: Path, *streams: ffmpeg.Stream, **options: Any) -> ffmpeg.Stream:
    # Metadata can name the place and the person who filmed.
    return ffmpeg.output(
        *streams, f"file:{target.absolute()}", map_metadata=-1, map_chapters=-1, **options
    )


@contextmanager
def running(outputs: ffmpeg.Stream, *options: str) -> Iterator[subprocess.Popen]:
    """FFmpeg at work, its standard output piped. Leaving the block waits for it to succeed."""
    args = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-y", "-v", "error", *options]
    with (
        tempfile.TemporaryFile() as log,
        child([*args, *outputs.get_args()], stdout=subprocess.PIPE, stderr=log) as process,
    ):
        yield process
        if process.wait():
            log.seek(0)
            raise _failure(process.returncode, log.read(4096).decode(errors="replace"))


def run(outputs: ffmpeg.Stream, duration_ms: int, on_progress: OnProgress) -> None:
    on_progress(0.0)
    with running(outputs, "-progress", "pipe:1") as process:
        while True:
            try:
                process.communicate(timeout=0.5)
                break
            except subprocess.TimeoutExpired as waiting:
                times_us = re.findall(rb"out_time_us=(\d+)\n", (waiting.output or b"")[-2000:])
                done_ms = int(times_us[-1]) / 1000 if times_us else 0
                on_progress(min(done_ms / duration_ms, 1.0))


def _failure(status: int, log: str) -> ClipjuryError:
    if status in (256 - errno.ENOSPC, 256 - errno.EDQUOT) or "No space left" in log:
        return ClipjuryError(DISK_FULL)
    if status < 0:
        return ClipjuryError(f"FFmpeg was killed by signal {-status}. Check memory and try again.")
    cause = re.sub(r"\[.*?\] |file:\S+", "", log).partition("\n")[0].strip(" .")
    return FFmpegFailed(
        f"FFmpeg could not convert the video ({cause}). If it plays elsewhere, export it as MP4."
    )
