"""What is made from a source: the browser's copy, then the frame store and the filmstrip."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from pathlib import Path

import ffmpeg
import numpy as np
from PIL import Image

from clipjury.errors import ClipjuryError
from clipjury.media import command, pictures, recipe
from clipjury.media.clock import Clock, read_clock
from clipjury.media.command import OnProgress
from clipjury.media.frames import STORE_ENCODING, FrameStore
from clipjury.media.probe import MAX_GAP_S, Probe, check_duration

_TRANSCODED_LONG_SIDE = 1280
_TILE_HEIGHT = 72
_MAX_TILES = 600
_MAX_COLUMNS = 25


@dataclass(frozen=True)
class Playable:
    video: Path | None  # None: serve the original, as video/mp4
    frame_times: Path  # little-endian uint32: each displayed frame's time in ms, rounded up
    duration_ms: int  # the end of the last frame


@dataclass(frozen=True)
class Filmstrip:
    """One JPEG sheet, filled row by row. Tile i shows the time i × interval_ms."""

    path: Path
    interval_ms: int
    count: int
    columns: int
    tile_width: int
    tile_height: int


@dataclass(frozen=True)
class Frames:
    store: Path
    frame_count: int
    filmstrip: Filmstrip | None


@contextmanager
def _plain_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ClipjuryError(command.DISK_FULL) from error


@_plain_full_disk()
def make_playable(source: Path, info: Probe, folder: Path, on_progress: OnProgress) -> Playable:
    """An MP4 that every browser plays with its first frame at 0, by the cheapest way there is."""
    on_progress(0.0)
    video: Path | None = None
    clock = _clock_if_copyable(source, info, on_progress)
    if not (clock and info.plain_mp4 and info.browsers_play_audio and clock.suits_browsers):
        video = folder / "playable.mp4"
        if not (clock and _remux(source, info, clock, video, on_progress)):
            _transcode(source, info, video, on_progress)
            clock = read_clock(video, 0, lambda: on_progress(1.0))
    check_duration(clock.duration_ms)
    frame_times = folder / "frame-times.bin"
    frame_times.write_bytes(clock.times_ms.astype("<u4").tobytes())
    on_progress(1.0)
    return Playable(video, frame_times, clock.duration_ms)


def _clock_if_copyable(source: Path, info: Probe, on_progress: OnProgress) -> Clock | None:
    """The source's clock, if a browser given its packets would show each one at its time."""
    # The other containers keep no display times, or not for every frame.
    if not info.browsers_play_video or info.container not in ("mov", "matroska", "flv", "mpegts"):
        return None
    clock = read_clock(source, info.video_index, lambda: on_progress(0.0))
    if not clock.shows_all or clock.first_frame_s != info.first_frame_s:
        return None
    return None if info.clock_may_jump and clock.longest_gap_s > MAX_GAP_S else clock


def _remux(source: Path, info: Probe, clock: Clock, target: Path, on_progress: OnProgress) -> bool:
    """Copy the packets into an MP4, and say whether they all kept their times."""
    shifted = command.read(source, copyts=None, itsoffset=f"{float(-info.first_frame_s):.6f}")
    streams = [shifted[str(i)] for i in (info.video_index, info.audio_index) if i is not None]
    sound = {"c:a": "copy"} if info.browsers_play_audio else {"c:a": "aac", "ac": 2}
    output = command.write(target, *streams, movflags="+faststart", **{"c:v": "copy"}, **sound)
    try:
        command.run(output, clock.duration_ms, on_progress)
    except command.FFmpegFailed:
        return False
    copy = read_clock(target, 0, lambda: on_progress(1.0))
    return copy.suits_browsers and np.array_equal(copy.times_ms, clock.times_ms)


def _transcode(source: Path, info: Probe, target: Path, on_progress: OnProgress) -> None:
    shrink = min(1, _TRANSCODED_LONG_SIDE / max(info.width, info.height))
    upright = pictures.on_our_clock(source, info)
    streams = [
        pictures.scaled(upright, info, _even(info.width * shrink), _even(info.height * shrink))
    ]
    if info.has_audio:
        # Opened apart, or FFmpeg would mend a jump in the pictures' clock by the sound's, and so
        # otherwise than for the frame store.
        sound = command.read(source)[str(info.audio_index)]
        sound = sound.filter("asetpts", f"PTS-({float(info.audio_lead_s):.6f})/TB")
        streams.append(sound.filter("aresample", 48000, **{"async": 1}).filter("atrim", start=0))
    longest_s = recipe.MAX_DURATION_MS // 1000 + 1  # the header may have understated the length
    output = command.write(target, *streams, **recipe.BROWSER_ENCODING, crf=22, ac=2, t=longest_s)
    command.run(output, info.duration_ms, on_progress)


@_plain_full_disk()
def make_frames(
    source: Path,
    info: Probe,
    duration_ms: int,
    folder: Path,
    fps: int,
    size: int,
    filmstrip: bool,
    on_progress: OnProgress,
    threads: int = 0,
) -> Frames:
    """The frame store, and the filmstrip if asked for, from one decode.

    `threads` limits FFmpeg, which otherwise takes every core. It changes no pixel.
    """
    store, tiles = folder / "frames.mp4", folder / "tiles.rgb"
    frame_count = -(-duration_ms * fps // 1000)
    strip = _plan_filmstrip(folder / "filmstrip.jpg", info, duration_ms) if filmstrip else None
    upright = pictures.on_our_clock(source, info, threads).split()
    squares = pictures.scaled(pictures.at_rate(upright[0], fps, frame_count), info, size, size)
    outputs = [command.write(store, squares, **STORE_ENCODING)]
    if strip:
        timed = pictures.at_rate(upright[1], Fraction(1000, strip.interval_ms), strip.count)
        small = pictures.scaled(timed, info, strip.tile_width, strip.tile_height)
        # Raw tiles, not FFmpeg's own sheet: it reports no progress until every output has begun.
        outputs.append(
            command.write(tiles, small, f="rawvideo", pix_fmt="rgb24", fps_mode="passthrough")
        )
    both = ffmpeg.merge_outputs(*outputs).global_args("-filter_complex_threads", str(threads))
    command.run(both, duration_ms, on_progress)
    with FrameStore(store) as made:
        if len(made) != frame_count:
            raise ClipjuryError(
                f"The video is damaged: only {len(made) / fps:.0f} of its "
                f"{duration_ms / 1000:.0f} seconds can be decoded. Copy or download it again."
            )
    if strip:
        _write_sheet(tiles, strip)
        tiles.unlink()
    on_progress(1.0)
    return Frames(store, frame_count, strip)


def _plan_filmstrip(path: Path, info: Probe, duration_ms: int) -> Filmstrip:
    if duration_ms <= 20_000:
        interval_ms = 200 if duration_ms <= 5000 else 500
    else:
        interval_ms = 1000 * ceil(duration_ms / (1000 * _MAX_TILES))
    count = ceil(duration_ms / interval_ms)
    width = _even(_TILE_HEIGHT * min(info.width / info.height, 4))
    return Filmstrip(path, interval_ms, count, min(count, _MAX_COLUMNS), width, _TILE_HEIGHT)


def _write_sheet(tiles: Path, strip: Filmstrip) -> None:
    width, height = strip.tile_width, strip.tile_height
    sheet = Image.new("RGB", (strip.columns * width, ceil(strip.count / strip.columns) * height))
    for index, tile in enumerate(np.fromfile(tiles, np.uint8).reshape(-1, height, width, 3)):
        row, column = divmod(index, strip.columns)
        sheet.paste(Image.fromarray(tile), (column * width, row * height))
    sheet.save(strip.path, quality=75)


def _even(length: float) -> int:
    return max(2, 2 * round(length / 2))
